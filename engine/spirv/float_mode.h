/* The liberties that a compiler may take with one float instruction. A module with SPV_KHR_float_controls2
 * says them with FPFastMathMode, and may not have NoContraction beside that. */
#pragma once

#include "engine/spirv/builder.h"

struct spv_float_mode {
    bool is_stated; /* by a decoration or by FPFastMathDefault; else the API decides */
    uint32_t flags;
};

bool spv_has_float_controls(const struct spv_builder *b);
bool spv_uses_floats(struct spv_builder *b, struct spv_inst inst);
/* Where entry points differ in their defaults, this is what all of them allow. */
struct spv_float_mode spv_float_mode_of(struct spv_builder *b, struct spv_inst inst);
/* Has a new instruction round where it is written, in the way that the module can say so. `allowed` holds the
 * fast-math flags that it would have otherwise. */
void spv_forbid_contraction(struct spv_builder *b, spv_id id, uint32_t allowed);
