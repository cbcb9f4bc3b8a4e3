/* Runs patches over a SPIR-V module: first the visitors in one walk, then the rules in one walk, then each
 * pass that needs the module to itself. The rules also get what each such pass writes. */
#pragma once

#include "engine/mend/catalog.h"

struct job {
    const struct patch *patch;
    bool changed;
    bool failed;        /* nothing of this patch is in the output */
    char problem[200];  /* why it failed, or why it left an instruction that it should have changed */
    char suspects[256]; /* kernels, as words, that may be wrong and have no cure */
};

/* A quick look. False if the patch alone would leave the module as it is. */
bool pipeline_may_change(const struct patch *patch, const struct spv_module *module);
/* Returns the mended module, to free, or NULL if nothing changed. */
uint32_t *pipeline_run(const struct spv_module *module, uint32_t features, struct job *jobs, size_t count,
                       size_t *size);
