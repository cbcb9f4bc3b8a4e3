/* Inside spirv/: the "if this diverges, so does that" edges, along which uniformity.c spreads divergence.
 *
 * Each id is a node. For a value it says that lanes may disagree; for a variable, that its contents may; for
 * a label or a function, that only some lanes may enter. Each block has one more node for its terminator. A
 * value in a divergent block counts as divergent, which covers loops that lanes leave at different times. */
#pragma once

#include "engine/spirv/uniformity.h"

/* Slot 0 stands for every id that we know nothing about, so it is where divergence starts. */
enum {
    ALWAYS = 0
};

struct spv_uniformity {
    struct spv_builder *b;
    bool of_work_group;
    struct spv_flow flow;
    uint32_t slots;
    LIST(struct spv_edge) edges;
    bool *is_trusted;  /* functions whose callers are all in sight */
    bool *is_guard;    /* for each block */
    uint8_t *diverges; /* an enum spv_divergence for each node */
    uint8_t *varies;
    bool *is_counter; /* variables that a divergent block steps by 1 */
};

/* Fills `edges`. */
void spv_link_divergence(struct spv_uniformity *u);

static inline uint32_t node_of(const struct spv_uniformity *u, spv_id id)
{
    return spv_exists(spv_def(u->b, id)) ? spv_slot(u->b, id) : ALWAYS;
}

static inline uint32_t terminator_node(const struct spv_uniformity *u, uint32_t block)
{
    return u->slots + block;
}
