/* The parts of a build that change OpenCL C, or the SPIR-V that the driver's front end makes of it. */
#pragma once

#include "engine/core/build.h"
#include "engine/source/survey.h"

struct source_build {
    struct survey survey;
    struct span text; /* the program's own, or the user's override */
    uint32_t features;
    char *mended; /* NULL if no part that is on changes the text */
    size_t size;
    bool holds_all_parts;
};

/* Opens `program`, and adds a part for each patch that the source can need. A unit is yet to be linked. */
void build_add_source(struct build *build, struct source_build *source, struct program *program,
                      const struct plan_list *plans, struct source_input input, bool is_unit);
/* The text with the parts that are on. Valid until the next call. */
struct span build_source_text(struct build *build, struct source_build *source);
/* Runs the parts of STAGE_LIFTED that are on. Returns the mended module, to free, or NULL. */
void *build_mend_lifted(struct build *build, const struct source_build *source, const struct program *program,
                        const struct spv_module *module, size_t *size);
/* Dumps and logs the program with the text that the driver got. Nothing of `source` may be used after this.
 */
void build_record_source(struct source_build *source, struct program *program, const struct plan_list *plans,
                         struct span original);
void source_build_free(struct source_build *source);
