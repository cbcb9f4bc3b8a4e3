#include "cli/hunt/code/source_terms.h"

#include "cli/hunt/code/print.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static struct spv_shape component_of(struct spv_shape type)
{
    type.lanes = 1;
    return type;
}

static void print_float(struct text *out, unsigned width, uint64_t bits)
{
    struct spv_shape type = {SPV_FLOAT, (uint8_t)width, 1, false};
    double value = float_value(bits, width);
    if (isnan(value)) {
        text_printf(out, "as_%s(%s0x%" PRIx64 "%s)", type_text(type), width == 16 ? "(ushort)" : "", bits,
                    width == 64 ? "UL" : "u");
        return;
    }
    text_printf(out, "%s%s",
                width == 16                   ? "(half)"
                : width == 64 && isinf(value) ? "(double)"
                                              : "",
                signbit(value) ? "(-" : "");
    size_t start = out->length;
    type.bits = width == 64 ? 64 : 32;
    if (isinf(value)) {
        text_add(out, "INFINITY");
    } else {
        add_value_text(out, type, float_bits(fabs(value), type.bits));
        text_printf(out, "%s%s", strpbrk(text_string(out) + start, ".e") ? "" : ".0", width == 64 ? "" : "f");
    }
    text_add(out, signbit(value) ? ")" : "");
}

static void print_scalar(struct text *out, struct spv_shape type, uint64_t bits)
{
    int64_t value = spv_sign_extend(bits, type.bits);
    const char *ending = type.bits == 64 ? "L" : "";
    if (type.kind == SPV_FLOAT)
        print_float(out, type.bits, bits);
    else if (type.bits < 32)
        text_printf(out, "(%s)%" PRId64, type_text(type), type.is_signed ? value : (int64_t)bits);
    else if (!type.is_signed)
        text_printf(out, bits > 0xffff ? "0x%" PRIx64 "u%s" : "%" PRIu64 "u%s", bits, ending);
    else if (bits == UINT64_C(1) << (type.bits - 1))
        text_add(out, type.bits == 64 ? "LONG_MIN" : "INT_MIN");
    else
        text_printf(out, value < 0 ? "(%" PRId64 "%s)" : "%" PRId64 "%s", value, ending);
}

static void print_constant(struct text *out, const struct term *term)
{
    unsigned count = 1;
    for (unsigned lane = 1; lane < term->type.lanes; lane++)
        count = term->bits[lane] == term->bits[0] ? count : term->type.lanes;
    if (term->type.lanes > 1)
        text_printf(out, "(%s)(", type_text(term->type));
    for (unsigned lane = 0; lane < count; lane++) {
        text_add(out, lane ? ", " : "");
        print_scalar(out, component_of(term->type), term->bits[lane]);
    }
    text_add(out, term->type.lanes > 1 ? ")" : "");
}

static void print_pointer(struct printer *p, const struct term *place, struct spv_shape type)
{
    if (place->space != SPACE_GLOBAL)
        text_printf(p->out, "(local %s *)l", type_text(type));
    else
        text_printf(p->out, place->number ? "(global %s *)(w + %u)" : "(global %s *)w", type_text(type),
                    place->number / 4);
}

static void print_index(struct printer *p, const struct term *place, bool is_operand)
{
    if (place->count)
        print_source_term(p, place->args[0], is_operand);
    else
        text_add(p->out, "0");
}

static void print_place(struct printer *p, const struct term *place)
{
    bool is_word = memcmp(&place->type, &WORD, sizeof(WORD)) == 0;
    if (place->space == SPACE_WILD) {
        text_add(p->out, "*(global uint *)(size_t)");
        print_index(p, place, true);
        return;
    }
    if (is_word && place->space == SPACE_GLOBAL && !place->count) {
        text_printf(p->out, "w[%u]", place->number / 4);
        return;
    }
    if (is_word) {
        text_printf(p->out, place->number ? "%c[%u + " : "%c[", "wlgp"[place->space], place -> number / 4);
    } else {
        text_add(p->out, "(");
        print_pointer(p, place, place->type);
        text_add(p->out, ")[");
    }
    print_index(p, place, is_word && place->number);
    text_add(p->out, "]");
}

static void print_load(struct printer *p, const struct term *place)
{
    if (!place->name) {
        print_place(p, place);
        return;
    }
    if (!(p->named >> (place->name - 'a') & 1)) {
        struct printer first = {.out = &p->declarations};
        text_printf(first.out, "%s %c = ", type_text(place->type), place->name);
        print_place(&first, place);
        text_add(first.out, "; ");
    }
    p->named |= 1u << (place->name - 'a');
    text_add_bytes(p->out, &place->name, 1);
}

/* The arguments of vload and vstore that say where. */
static void print_address(struct printer *p, const struct term *place)
{
    print_index(p, place, false);
    text_add(p->out, ", ");
    print_pointer(p, place, component_of(place->type));
}

/* Terms pass integers on with no regard to sign, as SPIR-V does. */
static void print_as(struct printer *p, const struct term *term, struct spv_shape type, bool is_operand)
{
    bool differs =
        p->dialect == DIALECT_SOURCE && type.kind == SPV_INT && term->type.is_signed != type.is_signed;
    if (differs)
        text_printf(p->out, "as_%s(", type_text(type));
    print_source_term(p, term, is_operand && !differs);
    text_add(p->out, differs ? ")" : "");
}

static void print_operator(struct printer *p, const struct term *term, bool is_operand)
{
    /* C computes with int, and what a cast makes of a signed value that does not fit is left open. */
    struct spv_shape type = term->type, bits = {SPV_INT, type.bits, 1, false};
    bool is_promoted = type.kind == SPV_INT && type.lanes == 1 && type.bits < 32;
    if (is_promoted && type.is_signed)
        text_printf(p->out, "as_%s(", type_text(type));
    if (is_promoted)
        text_printf(p->out, "(%s)", type_text(bits));
    text_add(p->out, is_promoted || is_operand ? "(" : "");
    if (is_promoted && !type.is_signed && term->call.instruction->meaning == MULTIPLY)
        text_add(p->out, "(uint)");
    for (const char *c = term->call.instruction->source; *c; c++) {
        if (c[0] == '%' && c[1] != ' ') {
            int i = *++c - '0';
            print_as(p, term->args[i], term->call.operands[i], true);
        } else {
            text_add_bytes(p->out, c, 1);
        }
    }
    text_printf(p->out, "%s%s", is_promoted || is_operand ? ")" : "",
                is_promoted && type.is_signed ? ")" : "");
}

static void print_call(struct printer *p, const struct term *term, bool is_operand)
{
    const struct instruction *instruction = term->call.instruction;
    const char *other = p->dialect == DIALECT_SOURCE ? strchr(instruction->signature, '/') : NULL;
    if (instruction->meaning == TRUTH) {
        print_source_term(p, term->args[0], is_operand);
        return;
    }
    if (p->dialect == DIALECT_SOURCE && strchr(instruction->source, '%')) {
        print_operator(p, term, is_operand);
        return;
    }
    if (term->is_cast) {
        text_printf(p->out, "(%s)", type_text(term->type));
        print_as(p, term->args[0], term->call.operands[0], true);
        return;
    }
    bool is_second = other && instruction->flags & SECOND;
    if (other)
        text_printf(&p->declarations, "%s second; ",
                    type_text(is_second ? term->type : type_of_letter(other[1], term->main, term->main)));
    text_add(p->out, is_second ? "(" : "");
    add_term_name(p->out, term, p->dialect);
    text_add(p->out, "(");
    for (unsigned i = 0; i < term->count; i++) {
        text_add(p->out, i ? ", " : "");
        if (instruction->flags & LOADS && term->args[i]->kind == TERM_MEMORY)
            print_address(p, term->args[i]);
        else
            print_as(p, term->args[i], term->call.operands[i], false);
    }
    text_add(p->out, is_second ? ", &second), second)" : other ? ", &second)" : ")");
}

static void print_function_like(struct printer *p, const struct term *term)
{
    bool is_vote = term->kind == TERM_GROUP && term->form >= GROUP_ALL;
    text_add(p->out, is_vote ? "(uint)(" : "");
    if (term->kind == TERM_FUNCTION)
        text_add(p->out, "f");
    else
        add_term_name(p->out, term, DIALECT_SOURCE);
    text_add(p->out, term->kind == TERM_FUNCTION ? "(w, l, " : "(");
    if (term->is_explicit)
        text_printf(p->out, "(%s atomic_%s *)", term->space == SPACE_LOCAL ? "local" : "global",
                    type_text(term->type));
    text_add(p->out, term->kind == TERM_ATOMIC ? "&" : "");
    for (unsigned i = 0; i < term->count; i++) {
        text_add(p->out, i ? ", " : "");
        print_as(p, term->args[i],
                 term->kind == TERM_GROUP && i ? WORD
                 : is_vote                     ? SIGNED_WORD
                                               : term->type,
                 false);
    }
    text_add(p->out, is_vote             ? ") != 0)"
                     : term->is_explicit ? ", memory_order_relaxed, memory_scope_work_group)"
                                         : ")");
}

void print_source_term(struct printer *p, const struct term *term, bool is_operand)
{
    static const char *const IDS[ID_COUNT] = {"gid",
                                              "id",
                                              "(uint)get_group_id(0)",
                                              "get_sub_group_local_id()",
                                              "(uint)(get_sub_group_local_id() == 0)",
                                              "get_sub_group_size()",
                                              "get_num_sub_groups()"};
    if (term->kind == TERM_CONSTANT)
        print_constant(p->out, term);
    else if (term->kind == TERM_OPERAND)
        text_printf(p->out, "%c", 'a' + term->number);
    else if (term->kind == TERM_VARIABLE || term->kind == TERM_ID)
        text_add(p->out, (term->kind == TERM_ID ? IDS : VARIABLE_NAMES)[term->number]);
    else if (term->kind == TERM_MEMORY)
        print_load(p, term);
    else if (term->kind == TERM_CALL)
        print_call(p, term, is_operand);
    else
        print_function_like(p, term);
}

void print_assignment(struct printer *outer, const struct action *action)
{
    AUTO_TEXT struct text line = {0};
    struct printer p = {.out = &line};
    const struct term *value = action->value;
    if (value->kind == TERM_CALL && value->call.instruction->flags & STORES) {
        add_term_name(&line, value, DIALECT_SOURCE);
        text_add(&line, "(");
        print_source_term(&p, value->args[0], false);
        text_add(&line, ", ");
        print_address(&p, action->target);
        text_add(&line, ")");
    } else if (action->target) {
        print_source_term(&p, action->target, false);
        text_add(&line, " = ");
        print_as(&p, value, action->target->type, false);
    } else {
        print_source_term(&p, value, false);
    }
    text_printf(outer->out, p.declarations.length && !outer->is_alone ? "{ %s%s; }" : "%s%s;",
                text_string(&p.declarations), text_string(&line));
    outer->out->failed |= line.failed || p.declarations.failed;
    text_free(&p.declarations);
}

void print_formula(struct text *text, const struct term *formula, enum dialect dialect)
{
    struct printer p = {.out = text, .dialect = dialect};
    print_source_term(&p, formula, false);
    text_free(&p.declarations);
}
