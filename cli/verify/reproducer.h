#pragma once

#include "cli/verify/blame.h"

/* A C program that needs only OpenCL, and the files that it reads. */
struct reproducer {
    const char *folder; /* inside verify's */
    struct text program;
    struct launch launch;
    struct strings data_files; /* those that are too large to stand in the program */
};

/* Writes the files too. What it gives lives in `arena`, or is to be freed with reproducer_free. */
struct reproducer write_reproducer(const struct folder *folder, const struct blame *blame,
                                   struct arena *arena);
void reproducer_free(struct reproducer *reproducer);
/* The name of a unit's file. */
const char *reproducer_unit_file(const struct build *build, size_t index);
