/* Hides a kernel's constants from the optimiser, behind a 1 that it cannot know. Every bit stays as it was.
 *
 * The 1 comes from the number of dimensions, which is free to hoist out of a loop. A volatile 1, as a rule
 * would make it, doubles the time of a small loop. */
#pragma once

#include "engine/spirv/types.h"

struct hider {
    struct spv_builder *b;
    /* The value that is to stand for argument `index` of `user`: a new one, or 0 to leave it. */
    spv_id (*disguise)(struct hider *h, struct spv_inst user, uint32_t index);
    spv_id dimensions; /* the built-in variable; 0 until it is needed */
};

spv_id integer_type_like(struct spv_builder *b, struct spv_shape shape);
/* Integers of this width and size. */
spv_id emit_unknown_one(struct hider *h, struct spv_shape shape);
spv_id emit_unknown_zero(struct hider *h, struct spv_shape shape);
/* Asks `disguise` about the arguments from `first` to before `end`, with the cursor before `inst`. */
void hide_constants(struct hider *h, struct spv_inst inst, uint32_t first, uint32_t end);
/* The same for a call's arguments, unless it goes to an import. That may be one of the driver's own
 * functions, which can demand a constant. */
void hide_call_constants(struct hider *h, struct spv_inst call);
