/* Which rules are worth matching against an instruction. Most instructions must be turned away at a glance.
 */
#pragma once

#include "engine/rules/syntax.h"

enum {
    CANDIDATE_BUCKETS = 512
};

/* One alternative of one rule's pattern. */
struct candidate {
    uint32_t key;
    uint16_t results;       /* the scalar types that its result can have, as bits */
    uint16_t later_results; /* those of this candidate and the rest of its bucket */
    /* The pattern's first constant operand. */
    bool has_constant;
    uint8_t constant_arg;
    uint8_t low_byte; /* if it is an integer */
    const struct rule *rule;
    struct rule_use *use;
    const struct candidate *next; /* in its bucket, in the order of the files */
};

struct candidates {
    struct candidate *items;
    uint16_t buckets[CANDIDATE_BUCKETS]; /* an index into `items`, plus 1 */
};

bool rule_may_match(const struct rule *rule, const struct spv_module *module);
/* Lists all the rules, and marks the opcodes that the module has work for. `candidates` starts zeroed. */
bool candidates_list(struct spv_builder *b, struct rule_use *uses, size_t count,
                     struct candidates *candidates, struct spv_opcodes *opcodes);
/* The first after `previous`, which may be NULL, that passes the quick tests. */
const struct candidate *candidates_next(struct spv_builder *b, const struct candidates *candidates,
                                        const struct candidate *previous, struct spv_inst inst, uint32_t key);
