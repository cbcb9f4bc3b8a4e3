/* Runs patches over an OpenCL C program, as it is about to be built. */
#pragma once

#include "engine/mend/pipeline.h"
#include "engine/source/survey.h"

/* Whether the patch has a form for source: a prelude, a pass over tokens, or a rule on a built-in. */
bool patch_takes_source(const struct patch *patch);

/* Returns the mended text, to free, or NULL if the program needs none of the patches. It is built with the
 * program's own options and headers. A job that has `changed` is in the text. One that has a `problem` left
 * something that it should have mended. `features` are the device's (enum spv_feature). */
char *source_route_run(struct survey *survey, uint32_t features, struct job *jobs, size_t count,
                       size_t *size);

/* Whether this is a text that source_route_run gave, as when the layer and the preload are both in a process.
 */
bool source_is_mended(struct span source);
/* Adds the names of the kernels, as words. */
void survey_add_kernels(struct survey *survey, struct text *kernels);
/* Whether the patch changes this source, when it is built with no options. */
bool source_may_need(struct span source, const struct patch *patch);
