/* The program's buffers, and its allocations of shared memory. */
#pragma once

#include "cli/capture/calls.h"

#include <stdbool.h>

struct allocation {
    uint64_t start, size;
    cl_context context;
    bool is_usm; /* Intel's; else SVM */
};

/* Each returns what it is given, which may be NULL. */
cl_mem note_cl_mem(cl_mem memory);
void *note_allocation(cl_context context, void *pointer, size_t size, bool is_usm);
void forget_allocation(const void *pointer);

/* The allocation that `pointer` leads into, or else to the end of. */
bool find_allocation(uint64_t pointer, struct allocation *found);
/* No allocation lies outside these. `low` is above `high` if there is none. */
void allocation_bounds(uint64_t *low, uint64_t *high);
