/* The fixes that are worth trying on the check's code, and the entries that apply them. */
#pragma once

#include "cli/bisect/programs.h"

/* What a fix costs the user, least first. */
enum cost {
    COST_PATCH,
    COST_VARIABLE,
    COST_OPTION,
    COST_CHANGED_RESULTS,
    COST_NO_OPTIMIZATION,
    COST_COUNT,
};

struct fix {
    const char *name; /* such as "patch volatile-local" */
    const char *stem; /* for an id */
    struct quirk effects;
    const struct patch *patch; /* NULL for an option or a variable */
    enum cost cost;
    const char *kernels; /* patterns that it has been narrowed to, or NULL */
};

struct fixes {
    struct fix *items;
    size_t count, capacity;
};

struct scene {
    struct seen_programs programs;
    struct device_list devices;
};

/* Cheapest first. Leaves out patches that change none of the programs. */
struct fixes find_fixes(const struct scene *scene);
bool fix_touches(const struct fix *fix, const struct seen_program *program);
/* Adds an entry for each device on which the fix does something. Trial entries' ids cannot be among the
 * user's. */
void add_fix_entries(struct text *file, const struct fix *fix, const struct scene *scene, bool is_trial);
