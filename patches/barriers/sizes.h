/* A Kernel module's size_t, and the built-in variables of that type. */
#pragma once

#include "engine/spirv/builder.h"

enum {
    GROUP_BARRIER_SEMANTICS =
        SpvMemorySemanticsSequentiallyConsistentMask | SpvMemorySemanticsWorkgroupMemoryMask,
};

spv_id spv_size_type(struct spv_builder *b, uint8_t lanes);
/* As spv_builtin_variable, for WorkgroupSize. */
spv_id spv_group_size_variable(struct spv_builder *b);
/* Emits a load of one of its three sides, as a size_t. */
spv_id spv_load_side(struct spv_builder *b, spv_id variable, uint32_t side);
