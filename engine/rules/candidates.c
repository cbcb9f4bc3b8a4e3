#include "engine/rules/candidates.h"

#include "engine/rules/match.h"
#include "engine/rules/signature.h"

/* The low bits are those of RULE_SCALARS. */
enum {
    RESULT_IS_BOOL = 1,
    RESULT_IS_OTHER = 1 << RULE_SCALAR_COUNT,
    RESULT_IS_ANY = 2 * RESULT_IS_OTHER - 1,
};

/* Widths are powers of two, so a set of them is a mask too. */
static unsigned results_with(uint32_t int_widths, uint32_t float_widths)
{
    return (int_widths & (8 | 16 | 32 | 64)) >> 2 | (float_widths & (16 | 32 | 64)) << 1;
}

static unsigned result_of(struct spv_builder *b, struct spv_inst inst)
{
    struct spv_shape shape = spv_shape_of(b, spv_result_type(inst));
    return shape.kind == SPV_INT     ? results_with(shape.bits, 0)
           : shape.kind == SPV_FLOAT ? results_with(0, shape.bits)
           : shape.kind == SPV_BOOL  ? RESULT_IS_BOOL
                                     : RESULT_IS_OTHER;
}

static uint16_t possible_results(const struct node *pattern, const struct operation *operation)
{
    if (pattern->type.kind == TYPE_SCALARS && operation->signature->result != RESULT_PAIR)
        return pattern->type.scalars;
    char first = operation->signature->operands[0];
    bool is_like_first = operation->signature->result == RESULT_MAIN && operation->info->operands[0] == 'i' &&
                         (first == OPERAND_INT || first == OPERAND_FLOAT);
    return is_like_first && pattern->arg_count && pattern->args[0]->type.kind == TYPE_SCALARS
               ? pattern->args[0]->type.scalars
               : RESULT_IS_ANY;
}

static bool may_hold(const struct spv_module *module, const struct node *pattern,
                     const struct operation *operation)
{
    const struct spv_op_info *info = operation->info;
    bool has_instruction = info->set == SPV_SET_CORE
                               ? spv_has_opcode(module, info->opcode)
                               : module->has_extended[info->opcode % SPV_EXTENDED_SLOTS];
    if (!has_instruction)
        return false;
    unsigned types =
        results_with(module->int_widths, module->float_widths) | RESULT_IS_BOOL | RESULT_IS_OTHER;
    for (unsigned i = 0; i < pattern->arg_count; i++)
        if (pattern->args[i]->type.kind == TYPE_SCALARS && !(pattern->args[i]->type.scalars & types))
            return false;
    return possible_results(pattern, operation) & types;
}

bool rule_may_match(const struct rule *rule, const struct spv_module *module)
{
    for (unsigned i = 0; i < rule->pattern->operation_count; i++)
        if (may_hold(module, rule->pattern, &rule->pattern->operations[i]))
            return true;
    return false;
}

bool rules_may_match(const struct rule_set *set, const struct spv_module *module)
{
    const struct rule *rule = set->first;
    while (rule && !rule_may_match(rule, module))
        rule = rule->next;
    return rule;
}

static uint32_t bucket_of(uint32_t key)
{
    return (key + (key >> 16) * 200) % CANDIDATE_BUCKETS;
}

static struct candidate make_candidate(const struct rule *rule, const struct operation *operation,
                                       struct rule_use *use)
{
    const struct spv_op_info *info = operation->info;
    const struct node *pattern = rule->pattern;
    struct candidate c = {.key = operation_key(info->set, info->opcode),
                          .results = possible_results(pattern, operation),
                          .rule = rule,
                          .use = use};
    for (unsigned i = 0; i < pattern->arg_count && !c.has_constant; i++) {
        c.has_constant = pattern->args[i]->kind == NODE_NUMBER && spv_operand_kind(info, i) != 'l';
        c.constant_arg = (uint8_t)(info->set == SPV_SET_CORE ? i : i + 2);
        c.low_byte = (uint8_t)pattern->args[i]->number.integer;
    }
    return c;
}

static size_t count_candidates(const struct rule_use *uses, size_t use_count)
{
    size_t count = 0;
    for (size_t use = 0; use < use_count; use++)
        for (const struct rule *rule = uses[use].set->first; rule; rule = rule->next)
            count += rule->pattern->operation_count;
    return count;
}

bool candidates_list(struct spv_builder *b, struct rule_use *uses, size_t count,
                     struct candidates *candidates, struct spv_opcodes *opcodes)
{
    size_t total = count_candidates(uses, count);
    if (total >= UINT16_MAX)
        spv_fail(b, "more than the limit of %d rules are on", UINT16_MAX - 1);
    struct candidate *next = candidates->items = spv_alloc(b, total, sizeof(*next));
    if (!next)
        return false;

    for (struct rule_use *use = uses; use < uses + count; use++) {
        for (const struct rule *rule = use->set->first; rule; rule = rule->next) {
            for (unsigned i = 0; i < rule->pattern->operation_count; i++) {
                const struct operation *operation = &rule->pattern->operations[i];
                *next++ = make_candidate(rule, operation, use);
                uint32_t opcode =
                    operation->info->set == SPV_SET_CORE ? operation->info->opcode : SpvOpExtInst;
                opcodes->has[spv_opcode_slot(opcode)] |= may_hold(b->module, rule->pattern, operation);
            }
        }
    }
    for (size_t i = total; i-- > 0;) {
        struct candidate *c = &candidates->items[i];
        uint16_t *first = &candidates->buckets[bucket_of(c->key)];
        c->next = *first ? &candidates->items[*first - 1] : NULL;
        c->later_results = c->results | (c->next ? c->next->later_results : 0);
        *first = (uint16_t)(i + 1);
    }
    return true;
}

static bool may_have_constant(struct spv_builder *b, const struct candidate *c, struct spv_inst inst)
{
    struct spv_inst operand = spv_def(b, spv_arg(inst, c->constant_arg));
    if (spv_opcode(operand) != SpvOpConstant)
        return (spv_opcode(operand) >= SpvOpConstantTrue && spv_opcode(operand) <= SpvOpConstantNull) ||
               spv_opcode(operand) == SpvOpCompositeConstruct;
    return (uint8_t)spv_word(operand, 3) == c->low_byte ||
           spv_shape_of(b, spv_word(operand, 1)).kind != SPV_INT;
}

const struct candidate *candidates_next(struct spv_builder *b, const struct candidates *candidates,
                                        const struct candidate *previous, struct spv_inst inst, uint32_t key)
{
    uint16_t first = candidates->buckets[bucket_of(key)];
    if (!first)
        return NULL;
    unsigned result = result_of(b, inst);
    for (const struct candidate *c = previous ? previous->next : &candidates->items[first - 1];
         c && c->later_results & result; c = c->next)
        if (c->key == key && c->results & result && (!c->has_constant || may_have_constant(b, c, inst)))
            return c;
    return NULL;
}
