/* A .ptxrule file: instructions to replace, and where. docs/nvidia.md describes the format. */
#pragma once

#include "engine/base/arena.h"
#include "engine/base/datafile.h"
#include "engine/ptx/module.h"

enum {
    PTX_RULE_NAME_LIMIT = 16, /* operands and registers together */
    PTX_RULE_CONDITION_LIMIT = 8,
};

struct ptx_condition {
    enum ptx_relation {
        PTX_FROM,
        PTX_FEEDS,
        PTX_WITH,
    } relation;
    const char *opcodes;
    const char *then; /* what that instruction must in turn come from, or feed; or NULL */
};

struct ptx_rule {
    const char *opcode;
    /* The operands come first. One of those may be a number, which then must be the same. */
    struct ptx_rule_name {
        struct span name;
        struct span type; /* of a register */
    } names[PTX_RULE_NAME_LIMIT];
    size_t operand_count, name_count;
    struct ptx_condition conditions[PTX_RULE_CONDITION_LIMIT];
    size_t condition_count;
    const char *replacement; /* instructions, with "$name" in them */
    const struct ptx_rule *next;
};

struct ptx_rules {
    const char *summary;
    bool changes_results;
    const struct ptx_rule *first;
};

/* Reports the first error, and then returns NULL. The rules live in `arena`. */
const struct ptx_rules *ptx_rules_parse(struct arena *arena, const char *path, const char *text,
                                        struct reporter *reporter);
/* Adds `*cursor` to `text` up to the next "$name", and moves past that. Its start is NULL at the end. */
struct span ptx_take_placeholder(const char **cursor, struct text *text);
/* The rule's name_count for an unknown name. */
size_t ptx_rule_find_name(const struct ptx_rule *rule, struct span name);

/* apply.c */

/* Replaces each instruction by the first rule that fits it, and adds the module's new text to `mended`.
 * False, with nothing added, if no rule fits. Sets mended->failed when memory runs out. It stops replacing
 * once the text is past the size limit, so open the result before you use it. */
bool ptx_rules_apply(const struct ptx_rules *rules, const struct ptx_module *module, struct text *mended);
