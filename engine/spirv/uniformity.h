/* Which blocks of a Kernel module all lanes of a subgroup reach together. What cannot be proved is divergent.
 */
#pragma once

#include "engine/spirv/builder.h"

struct spv_uniformity;

/* In the builder's memory; NULL after an error. */
const struct spv_uniformity *spv_analyse_uniformity(struct spv_builder *b);
bool spv_block_is_uniform(const struct spv_uniformity *uniformity, spv_id label);
