/* Where a kernel module's program-scope variables lie in the one buffer that takes their place. */
#pragma once

#include "engine/spirv/types.h"

/* For each slot. */
struct place {
    bool is_moved; /* such a variable, or a constant that holds the address of one */
    uint64_t offset;
    /* Of a type. Never less than the driver's; 0 if it is not known. */
    uint64_t size, alignment;
};

static inline bool is_program_variable(struct spv_inst inst)
{
    return spv_opcode(inst) == SpvOpVariable && spv_arg(inst, 0) == SpvStorageClassCrossWorkgroup;
}

/* Fills `places`, and returns the buffer's size. */
uint64_t place_variables(struct spv_builder *b, struct place *places);
/* Whether argument `index` of a composite constant or an OpSpecConstantOp is another constant. */
bool is_part_of_constant(struct spv_inst constant, uint32_t index);
