/* A compiler that fuses two operations wrongly cannot do so if it does not see the value between them. */
#include "cli/hunt/trial/shrink.h"

static const char HEADER[] =
    "format  = 3\nsummary = Hide from the compiler a result that it fuses wrongly with its use\n\n";

static bool has_rule_name(const struct term *term)
{
    return term->kind == TERM_CALL && term->call.instruction->spirv &&
           !(term->call.instruction->flags & SECOND);
}

static void add_type(struct text *text, struct spv_shape type)
{
    if (type.kind == SPV_BOOL)
        text_add(text, ": bool");
    else
        text_printf(text, ": %s%u", type.kind == SPV_INT ? "int" : "float", type.bits);
}

/* The operands are named from `letter` on. The one at `nested` is a pattern itself. */
static void add_pattern(struct text *text, const struct term *call, char letter, unsigned nested)
{
    text_printf(text, "%s(", call->call.instruction->spirv);
    for (unsigned i = 0; i < call->count; i++) {
        text_printf(text, "%s%c%s", i ? ", " : "", letter + (int)i, i == nested ? " = " : "");
        if (i == nested)
            add_pattern(text, call->args[i], 'x', MAX_OPERANDS);
        else
            add_type(text, call->call.operands[i]);
    }
    text_add(text, ")");
    if (call->call.instruction->flags & CONVERTS || call->call.instruction->meaning == ONES)
        add_type(text, call->type);
}

static void add_same(struct text *rules, const struct term *call, unsigned hidden)
{
    for (unsigned i = 0; i < call->count; i++)
        text_printf(rules, i == hidden ? "%shidden" : "%s%c", i ? ", " : "same(", 'a' + i);
    text_add(rules, ")\n");
}

/* Hides one operand of the call, or with MAX_OPERANDS its result. Compilers see through volatile variables.
 */
static void add_rule(struct text *rules, const struct term *call, unsigned hidden, bool is_nested)
{
    bool is_result = hidden == MAX_OPERANDS;
    bool is_float = (is_result ? call->type : call->args[hidden]->type).kind == SPV_FLOAT;
    text_printf(rules, "%smatch      = ", HEADER);
    add_pattern(rules, call, 'a', is_nested ? hidden : MAX_OPERANDS);
    text_add(rules, "\nlet plain  = ");
    if (is_result)
        add_same(rules, call, MAX_OPERANDS);
    else
        text_printf(rules, "%c\n", 'a' + hidden);
    text_printf(rules,
                "let word   = %s\n"
                "# The square of an odd number is 1 modulo 8, which no compiler knows.\n"
                "let zero   = BitwiseAnd(BitwiseAnd(ShiftRightLogical(IMul(word, word), 2), word), 1)\n"
                "let hidden = %sBitwiseXor(word, SNegate(zero))%s\n"
                "replace    = ",
                is_float ? "Bitcast(plain): int" : "plain", is_float ? "Bitcast(" : "",
                is_float ? "): float" : "");
    if (is_result)
        text_add(rules, "hidden\n");
    else
        add_same(rules, call, hidden);
    text_add(rules, "\f");
}

void add_hiding_rules(struct text *rules, const struct term *expression)
{
    for (unsigned i = 0; i < expression->count; i++) {
        const struct term *inner = expression->args[i];
        bool may_hide = inner->kind == TERM_CALL && inner->type.kind != SPV_BOOL;
        /* The narrowest first. In OpenCL C, only a rule for one built-in can be applied. */
        if (may_hide && has_rule_name(expression) && has_rule_name(inner))
            add_rule(rules, expression, i, true);
        if (may_hide && has_rule_name(inner))
            add_rule(rules, inner, MAX_OPERANDS, false);
        if (may_hide && has_rule_name(expression))
            add_rule(rules, expression, i, false);
        add_hiding_rules(rules, inner);
    }
}
