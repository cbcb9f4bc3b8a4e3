/* A compiler's time grows with each copy of a long replacement. So before the rules run, the instructions
 * that would all get the same one become calls of one function, which holds the instruction once. */
#pragma once

#include "engine/rules/evaluate.h"

enum {
    OUTLINE_MAX_FUNCTIONS = 64
};

/* Starts zeroed, but for `uses`. */
struct outliner {
    const struct rule_use *uses;
    size_t use_count;
    struct outlined *functions;
    unsigned count;
};

/* For `each` with this many components. */
bool rule_is_long(const struct rule *rule, unsigned lanes);
/* `e` has matched `inst`, and its rule applies. Does nothing unless a call is worth while. */
void outline(struct outliner *outliner, const struct evaluation *e, struct spv_inst inst);
