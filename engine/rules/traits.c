#include "engine/rules/traits.h"

enum {
    /* An extended instruction may stand for a library's function, which the compiler may inline. */
    EXTENDED_WEIGHT = 4,
};

static bool keeps_instruction(const struct rule *rule)
{
    const struct node *pattern = rule->pattern, *same = rule->replacement;
    if (same->kind != NODE_SAME || same->arg_count != pattern->arg_count || same->decorations.count ||
        (same->type.kind && same->type.kind != TYPE_RESULT) || rule->for_each_component)
        return false;
    for (const struct statement *each = rule->statements; each; each = each->next)
        if (each->kind != STATEMENT_WHERE)
            return false;
    for (unsigned i = 0; i < same->arg_count; i++)
        if (same->args[i]->kind != NODE_NAME || same->args[i]->name != pattern->args[i]->name)
            return false;
    return true;
}

static void weigh(struct rule *rule, const struct node *node)
{
    const struct node *named = node->kind == NODE_SAME ? rule->pattern : node;
    for (unsigned i = 0; i < named->operation_count; i++) {
        const struct spv_op_info *info = named->operations[i].info;
        rule->is_self_contained &= info->set != SPV_SET_CORE || spv_op_flags[info->opcode] & SPV_OP_PURE;
        if (i == 0)
            rule->weight += info->set == SPV_SET_CORE ? 1 : EXTENDED_WEIGHT;
    }
    rule->is_self_contained &= node->kind != NODE_CONSTANT && node->kind != NODE_VALUE;
    for (unsigned i = 0; i < node->arg_count; i++)
        weigh(rule, node->args[i]);
}

void rule_find_traits(struct rule *rule)
{
    rule->keeps_instruction = keeps_instruction(rule);
    rule->is_self_contained = true;
    for (unsigned i = 0; i < rule->pattern->arg_count; i++)
        rule->is_self_contained &= rule->pattern->args[i]->kind == NODE_NAME;
    weigh(rule, rule->pattern);
    rule->weight = rule->has_when ? rule->weight : 0;
    for (const struct statement *each = rule->statements; each; each = each->next)
        weigh(rule, each->value);
    weigh(rule, rule->replacement);
}
