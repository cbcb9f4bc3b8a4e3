/* Runs the check on Oclgrind, which finds a program's own races and accesses out of bounds. */
#pragma once

#include "cli/bisect/fixes.h"

struct inspection {
    const char *fault; /* a sentence without its full stop, or NULL */
    const char *note;  /* without a fault: how far Oclgrind got, as a clause */
};

/* Only what it finds in the scene's kernels counts. */
struct inspection inspect_program(const struct check *check, const struct scene *scene);
