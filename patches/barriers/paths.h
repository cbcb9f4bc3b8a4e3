/* One kernel's control flow as PoCL sees it, with every call inlined and every barrier a step of its own. */
#pragma once

#include "engine/spirv/uniformity.h"

enum {
    PATHS_STEP_LIMIT = 256 * 1024,
    PATHS_DEPTH_LIMIT = 256, /* of calls */
};

enum meeting {
    MEETS_NOBODY,
    MEETS_SUBGROUP, /* PoCL makes a work-group barrier of that too */
    MEETS_GROUP,
};

enum meeting meeting_of(struct spv_builder *b, struct spv_inst inst);
bool module_meets(struct spv_builder *b, enum meeting meeting);

struct step {
    uint8_t meeting;
    uint8_t divergence; /* with which work-items arrive: an enum spv_divergence */
    bool works;         /* it does more than pass control on */
    bool diverges;      /* work-items may part after it */
    bool varies;        /* so says its condition alone */
    bool reads_counter; /* of a loop that work-items have left at different times */
    bool is_reached, can_finish;
    uint32_t rank; /* in `order` */
};

/* Step 0 is both the start and the end. */
struct paths {
    struct spv_builder memory;
    LIST(struct step) steps;
    struct spv_graph next, previous;
    uint32_t *dominator, *depth, *post_dominator;
    uint32_t *order, reached; /* each step comes after those that lead to it, but for the ends of loops */
};

/* Each instruction that is read takes one from `budget`. False at a limit, or after an error in `b`. */
bool paths_make(struct paths *paths, struct spv_builder *b, const struct spv_uniformity *uniformity,
                spv_id kernel, int64_t *budget);
void paths_free(struct paths *paths);

static inline uint32_t edge_count(const struct spv_graph *graph, uint32_t node)
{
    return graph->starts[node + 1] - graph->starts[node];
}

// NOLINTBEGIN(bugprone-macro-parentheses): `other` is a name being declared
#define for_each_edge(other, graph, node)                                \
    for (const uint32_t *other = (graph).targets + (graph).starts[node]; \
         other < (graph).targets + (graph).starts[(node) + 1]; other++)
// NOLINTEND(bugprone-macro-parentheses)
