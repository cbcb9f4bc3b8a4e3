/* The built-in variables that tell the size of a launch. */
#pragma once

#include "engine/spirv/types.h"

enum {
    GROUP_BARRIER_SEMANTICS =
        SpvMemorySemanticsSequentiallyConsistentMask | SpvMemorySemanticsWorkgroupMemoryMask,
};

/* As spv_builtin_variable, for WorkgroupSize. */
spv_id spv_group_size_variable(struct spv_builder *b);
/* Emits a load of one of its three sides, as a size_t. */
spv_id spv_load_side(struct spv_builder *b, spv_id variable, uint32_t side);
/* Emits an xor of a scalar with a 0 that no optimiser knows, and that is free to hoist out of a loop.
 * `*dimensions` starts as 0, and keeps the built-in variable that gives it. */
spv_id spv_emit_hidden(struct spv_builder *b, spv_id *dimensions, spv_id integer);
