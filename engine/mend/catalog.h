/* Finds a patch by name, in all its forms: a pass in C, a rule file and a prelude. */
#pragma once

#include "engine/mend/prelude.h"
#include "engine/ptx/rules.h"
#include "engine/rules/rules.h"
#include "patches/pass.h"

struct patch {
    const char *name;
    const char *summary;
    bool changes_results;
    const struct pass *pass;
    const struct rule_set *rules;
    const struct prelude *prelude;
    const struct ptx_rules *ptx;
    uint64_t hash; /* of its files */
};

/* The folders that hold database files, weakest first. A patch's or probe's file is in one of them, or in its
 * `patches` or `probes` folder. */
struct folders {
    const char **items;
    size_t count, capacity;
};

/* Sets `path` to the strongest file called `name` plus `ending`. */
bool find_data_file(const struct folders *folders, const char *subfolder, struct span name,
                    const char *ending, struct text *path);

/* Reads no file. */
bool patch_exists(const struct folders *folders, struct span name);
/* The patch lives in `arena`. NULL if it does not exist, or after a reported error. */
const struct patch *patch_load(struct arena *arena, const struct folders *folders, struct span name,
                               struct reporter *reporter);

static inline bool patch_takes_spirv(const struct patch *patch)
{
    return patch->rules || (patch->pass && (patch->pass->visit || patch->pass->run));
}

static inline bool patch_edits_tokens(const struct patch *patch)
{
    return (patch->pass && patch->pass->edit) || (patch->prelude && patch->prelude->respellings.count);
}
