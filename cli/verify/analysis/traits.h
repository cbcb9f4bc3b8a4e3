/* What a kernel does that lets correct drivers give different results. */
#pragma once

#include "cli/launch/launch.h"
#include "engine/base/arena.h"

struct traits {
    bool is_source; /* all of its code */

    /* Of the kernel, with the functions that it calls. */
    bool has_atomics;
    bool uses_atomic_result;
    bool has_subgroups;
    bool has_group_functions; /* reductions and scans, whose order is open */
    bool knows_its_group;     /* so the local size can matter */
    bool has_inexact;         /* built-ins */

    /* Of the whole program. */
    bool states_subgroup_size;
    bool has_floats, has_doubles, has_halves;

    const char **layouts; /* for each argument */
};

/* `types` are a launch_result's. The traits live in `arena`. */
struct traits traits_of(struct arena *arena, const struct launch *launch, const char *types);
/* "" if it has none. */
const char *first_kernel(const struct build *build);
bool is_spirv(struct span code);

/* For traits_of: each adds what one unit shows. */
void add_source_traits(struct traits *traits, struct arena *arena, const struct launch *launch,
                       const struct unit *unit, const char *types);
void add_module_traits(struct traits *traits, struct arena *arena, const struct launch *launch,
                       const struct unit *unit);
void add_built_in_call(struct traits *traits, struct span name, bool is_result_used);
