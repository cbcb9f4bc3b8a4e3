#pragma once

#include "engine/spirv/flow.h"

/* Fills in each node's immediate dominator and its depth in their tree, with node 0 as the root. `forward`
 * holds the edges that lead away from the root. A node that the root does not reach hangs from the root. */
bool spv_find_dominators(struct spv_builder *b, const struct spv_graph *forward,
                         const struct spv_graph *backward, uint32_t *dominator, uint32_t *depth);
