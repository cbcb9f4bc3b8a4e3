/* What spirv-reduce needs around it. Its pass over struct members crashes on kernels, and it leaves that out
 * only when it is given one function. */
#pragma once

#include "engine/base/words.h"

/* Adds the module with only this kernel and what it calls; nothing if that cannot be made. */
void add_only_kernel(struct text *smaller, struct span code, const char *kernel);
/* The id of the function that is this far down by size; 0 past the last. */
uint32_t function_by_size(struct span code, size_t rank);
size_t count_undefined(struct span code);
