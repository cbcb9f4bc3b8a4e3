/* Rules as OpenCL C. Each overload of a built-in is made into a small SPIR-V module, the rules run on that,
 * and what they leave is printed. So the two routes cannot drift apart. The text needs engine/mend's SPVMEND_
 * macros. */
#pragma once

#include "engine/rules/rules.h"

struct rule_printing {
    struct rule_use *uses;
    size_t use_count;
    uint32_t features;
    bool has_vectors, has_conversions; /* false leaves out the overloads for them */

    bool (*may_use)(void *context, const char *name);
    /* Optional. Adds " && CONDITION" for each reason why the program may have a function of its own in this
     * one's place. `types` are as in "float4, *". */
    void (*add_conditions)(void *context, const char *name, const char *types, struct text *condition);
    void *context;

    struct text names; /* of the built-ins that got overloads, as words */
    struct text code;
};

void rules_print(struct rule_printing *printing);

/* Whether some rule starts with an instruction that a built-in stands for. Quick, as it tries no rule. */
bool rules_concern_builtins(const struct rule_set *set);
bool rules_mend_builtin(const struct rule_set *set, struct span name);
/* Adds the names of the built-ins that the set mends in OpenCL C, as words. */
void rules_list_builtins(const struct rule_set *set, struct text *names);

/* Declares each overload of the wanted built-ins, for a compiler that forgets them once another is declared.
 */
void declare_builtins(bool (*is_wanted)(void *context, const char *name), void *context, uint32_t features,
                      struct text *code);
bool is_known_builtin(struct span name);
