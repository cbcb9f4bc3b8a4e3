/* Control flow: the blocks of every function, their edges, and post-dominators. */
#pragma once

#include "engine/spirv/builder.h"

struct spv_block {
    struct spv_inst label;
    struct spv_inst merge; /* OpLoopMerge, OpSelectionMerge or SPV_NO_INST */
    struct spv_inst terminator;
};

/* Reads the block that starts at `label`. */
struct spv_block spv_block_at(const struct spv_builder *b, struct spv_inst label);

/* How many labels a terminator names; one label may count twice. */
uint32_t spv_target_count(struct spv_builder *b, struct spv_inst terminator);
/* The argument that holds target `index`. */
uint32_t spv_target_arg(struct spv_builder *b, struct spv_inst terminator, uint32_t index);
/* The literal of a switch's target `index`, from 1. */
uint64_t spv_case_value(struct spv_builder *b, struct spv_inst branch, uint32_t index);
/* Emits the test of whether `selector` has that value. */
spv_id spv_emit_is_case(struct spv_builder *b, struct spv_inst branch, spv_id selector, uint32_t index);

/* A new Function variable, declared at the top of `function`. */
spv_id spv_local_variable(struct spv_builder *b, struct spv_inst function, spv_id type);
/* The function's first OpLabel; SPV_NO_INST for one that is only declared. */
struct spv_inst spv_entry_label(const struct spv_builder *b, struct spv_inst function);
/* After the function's variables, and before whatever else is added to its first block. */
spv_cursor spv_function_start(struct spv_builder *b, struct spv_inst function);

/* Edges in compressed rows: node n's lead to targets[starts[n]] up to targets[starts[n + 1]]. */
struct spv_graph {
    uint32_t node_count;
    uint32_t *starts;
    uint32_t *targets;
};

struct spv_edge {
    uint32_t from, to;
};

bool spv_graph_build(struct spv_builder *b, struct spv_graph *graph, uint32_t node_count,
                     const struct spv_edge *edges, size_t edge_count, bool reversed);

/* One graph for the whole module. Node 0 is the exit of all functions, and has no block. */
struct spv_flow {
    struct spv_block *blocks;
    uint32_t *block_of_slot; /* for labels */
    struct spv_graph successors, predecessors;
    /* The nearest block that every path from this one to the exit passes. 0 too for a block in an endless
     * loop. */
    uint32_t *post_dominator;
    uint32_t *depth; /* in the tree of post-dominators */
};

bool spv_flow_build(struct spv_builder *b, struct spv_flow *flow);
