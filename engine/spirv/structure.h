/* A shader's structured control flow. Blocks are numbered from 1, so that a construct is the range from its
 * header up to its merge block, a loop's continue construct comes last in it, and only back edges lead
 * backwards. */
#pragma once

#include "engine/spirv/flow.h"

struct spv_placed_block {
    struct spv_block block;
    uint32_t parent; /* the header of the innermost construct around it, which is never itself; or 0 */
    uint32_t merge;  /* of a header; else 0 */
    uint32_t function;
};

struct spv_placed_function {
    struct spv_inst start, end;
    /* Its blocks. Those from `first_dead` on are named by no branch or merge that the entry leads to. */
    uint32_t first, first_dead, past_last;
};

struct spv_structure {
    struct spv_placed_block *blocks;
    struct spv_placed_function *functions;
    uint32_t block_count, function_count; /* block 0 counts */
    uint32_t *number_of_slot;             /* for labels and functions */
};

/* In the builder's memory. Fails if constructs overlap. A kernel has none, and gets only the order. */
bool spv_structure_build(struct spv_builder *b, struct spv_structure *structure);
/* Only the functions. */
bool spv_structure_list(struct spv_builder *b, struct spv_structure *structure);
/* Call this after you have moved a function's blocks. */
void spv_structure_number(struct spv_builder *b, struct spv_structure *structure, uint32_t function);
/* 0 for what is not a label. */
uint32_t spv_block_number(struct spv_builder *b, const struct spv_structure *structure, spv_id label);
/* The block that a terminator's target `index` is. */
uint32_t spv_target_block(struct spv_builder *b, const struct spv_structure *structure,
                          struct spv_inst terminator, uint32_t index);
/* `function_count` for what is not a function. */
uint32_t spv_function_number(struct spv_builder *b, const struct spv_structure *structure, spv_id function);

static inline bool spv_is_loop(const struct spv_placed_block *placed)
{
    return spv_opcode(placed->block.merge) == SpvOpLoopMerge;
}
