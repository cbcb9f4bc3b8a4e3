/* Which blocks of a Kernel module all lanes reach together. What cannot be proved is divergent. */
#pragma once

#include "engine/spirv/flow.h"

struct spv_uniformity;

enum spv_divergence {
    SPV_TOGETHER,
    /* Together, unless a guard parts them: a branch, before any loop, that leads to a work-group barrier on
     * one side alone. Lanes that go on to meet that barrier must all take the guard the same way. */
    SPV_BEHIND_GUARD,
    SPV_DIVERGENT,
};

bool spv_is_access_chain(struct spv_inst inst);
/* The Function variable that this pointer is, or is a cast or a part of; else 0. */
spv_id spv_variable_behind(struct spv_builder *b, spv_id pointer);

/* Among the lanes of a subgroup. In the builder's memory; NULL after an error. */
const struct spv_uniformity *spv_analyse_uniformity(struct spv_builder *b);
bool spv_block_is_uniform(const struct spv_uniformity *uniformity, spv_id label);

/* Among the work-items of a group. This one takes it that no other module calls the functions. */
const struct spv_uniformity *spv_analyse_work_group(struct spv_builder *b);
const struct spv_flow *spv_flow_of(const struct spv_uniformity *uniformity);
/* In the flow; 0 for a function without a body. */
uint32_t spv_entry_block(const struct spv_uniformity *uniformity, spv_id function);
enum spv_divergence spv_block_divergence(const struct spv_uniformity *uniformity, spv_id label);
/* Whether work-items may part at the end of this block of the flow. False for a guard. */
bool spv_branch_diverges(const struct spv_uniformity *uniformity, uint32_t block);
/* Whether the work-items that compute a value together may get different ones. A loop's counter does not vary
 * just because few of them run the loop. Only after spv_analyse_work_group. */
bool spv_value_varies(const struct spv_uniformity *uniformity, spv_id value);
/* The same, if all of them take each step such as `i++` equally often. */
bool spv_value_varies_unstepped(const struct spv_uniformity *uniformity, spv_id value);
/* Whether a divergent branch decides what this phi or variable holds. */
bool spv_value_is_chosen(const struct spv_uniformity *uniformity, spv_id value);
/* For a value in a block that is not divergent: whether it may tell when each work-item left a loop. */
bool spv_value_counts_rounds(const struct spv_uniformity *uniformity, spv_id value);
