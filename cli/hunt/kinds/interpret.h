/* Runs a program on the host, all of a group's work-items in step. */
#pragma once

#include "cli/hunt/code/term.h"
#include "engine/base/list.h"

/* A value in the buffer. */
struct cell {
    uint32_t offset;
    struct spv_shape type;
    struct answer answer;
};

struct cells {
    struct cell *items;
    size_t count;
};

/* The whole buffer afterwards, in order. It is empty unless the program is well defined: it has no race, no
 * barrier that some work-item misses, no undefined value, and no result that depends on the subgroup's size.
 */
struct cells interpret(struct arena *arena, const struct kernel *kernel, struct span input);
/* For the first six combiners. */
struct answer combine(enum combiner combiner, enum dialect dialect, struct spv_shape type, struct answer a,
                      struct answer b);
struct answer identity_of(enum combiner combiner, struct spv_shape type);
