/* The rule language: expression rewrites as text. docs/rules.md describes it. */
#pragma once

#include "engine/base/datafile.h"
#include "engine/spirv/builder.h"

struct rule_set {
    const char *path;
    const char *summary;
    uint32_t format; /* 1 if the file does not say */
    bool changes_results;
    const struct rule *first;
};

/* Reports every error, and returns NULL if there was one. The set lives in `arena`. */
const struct rule_set *rules_parse(struct arena *arena, const char *path, const char *text,
                                   struct reporter *reporter);

/* Type-checks each rule at every width and vector size that it matches. */
void rules_check(const struct rule_set *set, struct reporter *reporter);

/* False if the module has no instruction that a pattern starts with, or none of its types. */
bool rules_may_match(const struct rule_set *set, const struct spv_module *module);

struct rule_use {
    const struct rule_set *set;
    unsigned changes;
    bool failed;       /* the builder's error came from this set */
    char skipped[200]; /* why an instruction that matched was left as it was */
};

/* Applies all the sets in one walk. What one set writes is offered to the others, and never to itself. */
void rules_apply(struct spv_builder *b, struct rule_use *uses, size_t count);
/* The same, for only these parts of the module, which are in order. */
void rules_apply_within(struct spv_builder *b, struct rule_use *uses, size_t count,
                        const struct spv_range *ranges, size_t range_count);
/* For a kernel, as a step before those: moves instructions that would all get the same long replacement into
 * one function. */
void rules_outline(struct spv_builder *b, struct rule_use *uses, size_t count);
