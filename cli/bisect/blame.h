#pragma once

#include "cli/bisect/fixes.h"

/* The check passes bare, and fails with `quirks`. Adds entries that turn off those at fault, as find_cure
 * does. */
void find_blame(struct check *check, const struct scene *scene, const char *quirks, struct text *file,
                struct text *trial, struct text *finding);
