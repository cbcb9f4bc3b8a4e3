#include "engine/rules/outline.h"

#include "engine/rules/match.h"
#include "engine/spirv/float_mode.h"

#include <string.h>

enum {
    LONG_WEIGHT = 24,
    /* Fewer copies build fast enough, and run faster in place. */
    FEWEST_CALLS = 8,
};

/* All that the function depends on. It has no padding, so that it can be compared as bytes. */
struct form {
    uint32_t key, result_type;
    uint32_t operands[RULE_MAX_ARGS]; /* a literal, or a value's type */
    uint32_t repeats[RULE_MAX_ARGS];  /* for a value, the first operand that has it */
    uint32_t decorations[RULE_MAX_DECORATIONS][2];
    uint32_t has_float_mode, float_mode;
};

struct outlined {
    const struct rule *rule;
    struct form form;
    spv_id function; /* 0: these stay in place */
};

bool rule_is_long(const struct rule *rule, unsigned lanes)
{
    return rule->is_self_contained &&
           (rule->has_when || rule->weight * (rule->for_each_component ? lanes : 1) >= LONG_WEIGHT);
}

/* Those after an extended instruction's set and number. */
static const uint32_t *operands_of(const struct evaluation *e, struct spv_inst inst)
{
    return spv_args(inst) + spv_arg_count(inst) - e->rule->pattern->arg_count;
}

static bool is_value(const struct evaluation *e, unsigned operand)
{
    return spv_operand_kind(e->matched->info, operand) != 'l';
}

static struct form form_of(const struct evaluation *e, struct spv_inst inst)
{
    struct form form = {.key = instruction_key(e->b, inst), .result_type = spv_result_type(inst)};
    const uint32_t *operands = operands_of(e, inst);
    const struct node *const *names = e->rule->pattern->args;
    for (unsigned i = 0; i < e->rule->pattern->arg_count; i++) {
        form.operands[i] = is_value(e, i) ? spv_type_of(e->b, operands[i]) : operands[i];
        while (names[form.repeats[i]]->name != names[i]->name)
            form.repeats[i]++;
    }
    for (unsigned i = 0; i < e->matched_decorations.count; i++) {
        form.decorations[i][0] = e->matched_decorations.items[i].kind;
        form.decorations[i][1] = e->matched_decorations.items[i].operand;
    }
    struct spv_float_mode mode = spv_float_mode_of(e->b, inst);
    form.has_float_mode = mode.is_stated;
    form.float_mode = mode.flags;
    return form;
}

static bool has_nested(const struct node *pattern, const struct spv_op_info *info)
{
    for (unsigned i = 0; i < pattern->arg_count; i++) {
        const struct node *arg = pattern->args[i];
        for (unsigned j = 0; j < arg->operation_count; j++)
            if (arg->operations[j].info == info)
                return true;
        if (has_nested(arg, info))
            return true;
    }
    return false;
}

static bool is_worth_a_function(const struct outliner *outliner, const struct evaluation *e,
                                const struct form *form)
{
    /* A pattern cannot look into a call. */
    for (size_t i = 0; i < outliner->use_count; i++)
        for (const struct rule *rule = outliner->uses[i].set->first; rule; rule = rule->next)
            if (has_nested(rule->pattern, e->matched->info))
                return false;

    unsigned alike = 0;
    spv_for_each_in (inst, spv_functions(e->b->module), spv_end(e->b->module))
        if (spv_result_type(inst) == form->result_type && instruction_key(e->b, inst) == form->key &&
            ++alike == FEWEST_CALLS)
            return true;
    return false;
}

/* Keeps, after `first`, those of `all` that stand for a parameter. Returns the length of `list`. */
static uint32_t list_parameters(const struct evaluation *e, const struct form *form, uint32_t first,
                                const uint32_t *all, uint32_t *list)
{
    uint32_t count = 0;
    list[count++] = first;
    for (unsigned i = 0; i < e->rule->pattern->arg_count; i++)
        if (is_value(e, i) && form->repeats[i] == i)
            list[count++] = all[i];
    return count;
}

static void decorate_like(const struct evaluation *e, const struct form *form, spv_id id)
{
    for (unsigned i = 0; i < e->matched_decorations.count; i++) {
        struct decoration decoration = e->matched_decorations.items[i];
        if (decoration.has_operand)
            spv_decorate(e->b, id, decoration.kind, decoration.operand);
        else
            spv_decorate(e->b, id, decoration.kind);
    }
    if (form->has_float_mode)
        spv_decorate(e->b, id, SpvDecorationFPFastMathMode, form->float_mode);
}

static spv_id write_function(const struct evaluation *e, const struct form *form, struct spv_inst inst)
{
    struct spv_builder *b = e->b;
    uint32_t types[RULE_MAX_ARGS + 1], args[RULE_MAX_ARGS + 2], count = e->rule->pattern->arg_count;
    spv_id type = spv_intern(b, SpvOpTypeFunction, 0, types,
                             list_parameters(e, form, form->result_type, form->operands, types));
    b->cursor = spv_before(b, spv_end(b->module));
    /* Left to itself, LLVM would inline every call. */
    spv_id function = spv_emit(b, SpvOpFunction, form->result_type, SpvFunctionControlDontInlineMask, type);

    memcpy(args, spv_args(inst), spv_arg_count(inst) * sizeof(uint32_t));
    uint32_t *operands = args + spv_arg_count(inst) - count;
    for (unsigned i = 0; i < count; i++)
        if (is_value(e, i))
            operands[i] = form->repeats[i] < i ? operands[form->repeats[i]]
                                               : spv_emit_bare(b, SpvOpFunctionParameter, form->operands[i]);
    spv_emit_label(b, spv_new_id(b));
    spv_id value =
        spv_insert(b, b->cursor, spv_opcode(inst), form->result_type, 0, args, spv_arg_count(inst));
    decorate_like(e, form, value);
    spv_emit(b, SpvOpReturnValue, 0, value);
    spv_emit_bare(b, SpvOpFunctionEnd, 0);
    return function;
}

static spv_id function_for(struct outliner *outliner, const struct evaluation *e, const struct form *form,
                           struct spv_inst inst)
{
    for (const struct outlined *each = outliner->functions;
         each && each < outliner->functions + outliner->count; each++)
        if (each->rule == e->rule && memcmp(&each->form, form, sizeof(*form)) == 0)
            return each->function;
    if (!outliner->functions)
        outliner->functions = spv_alloc(e->b, OUTLINE_MAX_FUNCTIONS, sizeof(*outliner->functions));
    if (!outliner->functions || outliner->count == OUTLINE_MAX_FUNCTIONS)
        return 0;
    spv_id function = is_worth_a_function(outliner, e, form) ? write_function(e, form, inst) : 0;
    outliner->functions[outliner->count++] = (struct outlined){e->rule, *form, function};
    return function;
}

void outline(struct outliner *outliner, const struct evaluation *e, struct spv_inst inst)
{
    if (e->result.kind != VALUE_TYPED || !rule_is_long(e->rule, e->result.shape.lanes))
        return;
    struct form form = form_of(e, inst);
    spv_id function = function_for(outliner, e, &form, inst);
    if (!function)
        return;
    uint32_t args[RULE_MAX_ARGS + 1];
    spv_replace_words(e->b, inst, SpvOpFunctionCall, args,
                      list_parameters(e, &form, function, operands_of(e, inst), args));
    remove_operation_decorations(e->b, spv_result(inst));
}
