/* Every combination of types and instructions that a rule's pattern allows. */
#pragma once

#include "engine/rules/evaluate.h"

enum {
    RULE_MAX_TYPINGS = 200000,
    RULE_MAX_PATTERN_INSTRUCTIONS = 128,
};

struct typing {
    /* Ready for evaluate_rule. If it has an error, no valid module has these types. */
    struct evaluation e;
    /* The pattern's first instructions in pre-order, and their results' types. */
    const struct operation *operations[RULE_MAX_PATTERN_INSTRUCTIONS];
    struct value results[RULE_MAX_PATTERN_INSTRUCTIONS];
    unsigned count;
};

/* Goes on while `visit` returns true. False if there are more than RULE_MAX_TYPINGS. */
bool rule_for_each_typing(const struct rule *rule, bool (*visit)(void *context, struct typing *typing),
                          void *context);
