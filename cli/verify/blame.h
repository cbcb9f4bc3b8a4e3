/* What `reduce` and `report` need of a launch that differs. */
#pragma once

#include "cli/verify/folder.h"
#include "cli/verify/judge/judge.h"

struct blame {
    const char *name; /* of its files */
    struct saved_launch saved;
    struct launch_result wrong, right;
    struct symptom symptom;
    enum ruling ruling;
    bool needs_full_fences;
    const char *types, *reason, *example;
    const char *reference, *manifest; /* the device's title, and its manifest or "" */
    const char *cures;                /* their names, one on a line */
};

/* Stores the trial's launch, its two results and the judgement. Says why if it cannot. */
void blame_put(const struct folder *folder, const char *name, struct trial *trial,
               const struct judgement *judgement);
/* Exits if it is damaged. It lives in `arena`. */
struct blame blame_get(const struct folder *folder, const char *name, struct arena *arena);
/* One for each name of a kernel: with the worst verdict, then one that has been reduced, then the smallest.
 * Free the list with list_free. */
struct strings blame_names(const struct folder *folder);
/* The name for a blame's reduced form. */
const char *reduced_name(const char *name);
bool blame_exists(const struct folder *folder, const char *name);
/* The kernel's name, fit for a file, and the launch's. */
const char *blame_stem(const struct blame *blame);
