/* A fix in C, for what a rule cannot say. patches/some_name.c defines `pass_some_name`, and the build makes
 * that the patch "some-name". */
#pragma once

#include "engine/spirv/flow.h"
#include "engine/spirv/preamble.h"
#include "engine/spirv/types.h"

struct edits;
struct survey;

struct pass {
    const char *summary;
    bool changes_results;
    bool gives_aliases; /* to kernels: see engine/spirv/aliases.h */

    /* Optional: a quick look, so that most modules need no walk. */
    bool (*applies)(const struct spv_module *module);
    /* Optional, where OpenCL C can be lifted to SPIR-V: false for a source that cannot need the pass. A unit
     * is yet to be linked with others. */
    bool (*source_can_need)(const struct survey *survey, bool is_unit);

    /* Either `visit` gets each instruction in a function that has one of `opcodes`, which end with 0, and
     * returns whether it changed something. All such passes share one walk, and get one each if their edits
     * clash. `state` starts zeroed for each walk. */
    const uint16_t *opcodes;
    size_t state_size;
    bool (*visit)(struct spv_builder *b, struct spv_inst inst, void *state);

    /* Or `run` has the module to itself, after the visitors and the rules. */
    void (*run)(struct spv_builder *b);

    /* Optional: the same fix for OpenCL C, as changes to its tokens (engine/source/edits.h). */
    void (*edit)(struct edits *edits);
};

struct named_pass {
    const char *name;
    const struct pass *pass;
};

/* Ends with a NULL name. */
extern const struct named_pass PASSES[];
