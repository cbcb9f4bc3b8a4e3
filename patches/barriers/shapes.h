/* The shapes of control flow that PoCL gets wrong as it turns a kernel into loops over work-items.
 * docs/barriers.md has an example of each. */
#pragma once

#include "engine/spirv/uniformity.h"

enum {
    SHAPES_WORK_LIMIT = 32 * 1024 * 1024, /* instructions and edges looked at, for a whole module */
};

struct shapes {
    bool has_barrier;
    bool has_steered_barrier; /* in a branch or a loop */
    bool has_divergent_barrier_loop;
    bool is_tangled;      /* so is a kernel that is too large to tell */
    bool has_open_loop;   /* a loop with a barrier ends in a divergent branch */
    bool has_uneven_loop; /* some work-items may go round it more often, and pass its barriers by */
    bool has_divergent_subgroup_call;
};

struct shape_finder {
    struct spv_builder *b;
    const struct spv_uniformity *uniformity;
    int64_t budget;
    bool has_subgroup_calls;
};

/* False after an error. */
bool shape_finder_start(struct shape_finder *finder, struct spv_builder *b);
struct shapes shapes_of(struct shape_finder *finder, spv_id kernel);
/* True for one without a body. */
bool function_can_return(struct shape_finder *finder, spv_id function);
