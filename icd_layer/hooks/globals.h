/* The host's side of the patch globals-as-argument. A kernel keeps its arguments, and hands them to its
 * clones, so no launch needs a hook. */
#pragma once

#include "icd_layer/hooks/records.h"

/* Sets the last argument of a new kernel. The first of a unit's kernels gets the variables made. */
cl_int globals_give(struct record *record, cl_kernel kernel, const char *alias);
