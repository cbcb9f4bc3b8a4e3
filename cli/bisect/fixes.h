/* The cures that are worth trying on the check's code, and the entries that apply them. */
#pragma once

#include "cli/bisect/programs.h"
#include "cli/fixes/cures.h"

struct fix {
    struct cure cure;
    const char *kernels; /* patterns that it has been narrowed to, or NULL */
};

struct fixes {
    struct fix *items;
    size_t count, capacity;
};

struct scene {
    struct seen_programs programs;
    struct device_list devices;
    struct text kernels; /* words: those of the programs that the fixes which were found act on */
};

/* Cheapest first. Leaves out patches that change none of the programs. */
struct fixes find_fixes(const struct scene *scene);
bool fix_touches(const struct fix *fix, const struct scene *scene, const struct seen_program *program);
/* Adds an entry for each device on which the fix does something. Trial entries' ids cannot be among the
 * user's. */
void add_fix_entries(struct text *file, const struct fix *fix, const struct scene *scene, bool is_trial);
