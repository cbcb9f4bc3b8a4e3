/* Terms in SPIR-V. */
#include "cli/hunt/code/module.h"

#include <string.h>

static const char *const ROUNDINGS[] = {"", "RTE", "RTZ", "RTP", "RTN"};

/* Each with a space before it. */
static const char *emit_args(struct module *m, const struct term *term, unsigned first)
{
    const char *ids = "";
    for (unsigned i = first; i < term->count; i++)
        ids = make_text(&m->arena, "%s %s", ids, emit_term(m, term->args[i]));
    return ids;
}

static const char *emit_named(struct module *m, const char *name, const char *type, const char *args)
{
    const char *dot = strchr(name, '.');
    m->imports |= dot != NULL;
    return dot ? emit(m, "OpExtInst %s %%std %s%s", type, dot + 1, args)
               : emit(m, "Op%s %s%s", name, type, args);
}

/* OpenCL.std gives the second result through a pointer. The others give a struct. */
static const char *emit_two_results(struct module *m, const struct term *term, char other_letter)
{
    const struct instruction *instruction = term->call.instruction;
    bool is_second = instruction->flags & SECOND;
    const char *own = type_id(m, term->type),
               *other = type_id(m, type_of_letter(other_letter, term->main, WORD));
    const char *first = is_second ? other : own, *second = is_second ? own : other,
               *args = emit_args(m, term, 0);
    if (!has_prefix(instruction->spirv, "OpenCL.")) {
        const char *pair = declare(m, make_text(&m->arena, "%s_and_%s", first, second + 1),
                                   "OpTypeStruct %s %s", first, second);
        return emit(m, "OpCompositeExtract %s %s %d", own, emit_named(m, instruction->spirv, pair, args),
                    is_second);
    }
    const char *variable = new_id(m);
    text_printf(&m->variables, "%s = OpVariable %s Function\n", variable, pointer_id(m, "Function", second));
    const char *value =
        emit_named(m, instruction->spirv, first, make_text(&m->arena, "%s %s", args, variable));
    return is_second ? emit(m, "OpLoad %s %s", own, variable) : value;
}

const char *emit_call(struct module *m, const struct term *term, const struct term *target)
{
    const struct instruction *instruction = term->call.instruction;
    const char *name = instruction->spirv, *other = strchr(instruction->signature, '/');
    const char *rounding = ROUNDINGS[term->call.rounding];
    if (other)
        return emit_two_results(m, term, other[1]);
    if (instruction->flags & LOADS)
        return emit_named(m, name, type_id(m, term->type),
                          make_text(&m->arena, " %s %.0u", emit_address(m, term->args[0]),
                                    term->type.lanes > 1 ? term->type.lanes : 0u));
    const char *args = emit_args(m, term, 0);
    if (instruction->flags & STORES)
        return emit_named(m, make_text(&m->arena, "%s%s", name, *rounding ? "_r" : ""), "%void",
                          make_text(&m->arena, "%s %s %s", args, emit_address(m, target), rounding));

    const char *id = emit_named(m, name, type_id(m, term->type), args);
    if (*rounding)
        text_printf(&m->decorations, "OpDecorate %s FPRoundingMode %s\n", id, rounding);
    if (instruction->flags & CONVERTS && instruction->flags & SATURATES && !has_prefix(name, "Sat"))
        text_printf(&m->decorations, "OpDecorate %s SaturatedConversion\n", id);
    if (m->is_shader && m->kernel->is_strict && instruction->meaning == REAL && name[0] == 'F')
        text_printf(&m->decorations, "OpDecorate %s NoContraction\n", id);
    return id;
}

static const char *sort_of(const struct term *term)
{
    return term->type.kind == SPV_FLOAT    ? "F"
           : term->combiner == COMBINE_ADD ? "I"
           : term->type.is_signed          ? "S"
                                           : "U";
}

static const char *emit_group(struct module *m, const struct term *term)
{
    static const char *const FORMS[] = {
        "Reduce", "InclusiveScan", "ExclusiveScan", "Broadcast", "Shuffle", "All", "Any"};
    static const char *const CAPABILITIES[] = {"Arithmetic", "Arithmetic", "Arithmetic", "Ballot",
                                               "Shuffle",    "Vote",       "Vote"};
    static const char *const COMBINERS[] = {"Add", "Min", "Max", "And", "Or", "Xor"};
    const char *family = m->is_shader ? "GroupNonUniform" : "Group", *form = FORMS[term->form];
    need_capability(m,
                    m->is_shader ? make_text(&m->arena, "%s%s", family, CAPABILITIES[term->form]) : "Groups");
    const char *type = type_id(m, term->type), *value = emit_term(m, term->args[0]),
               *scope = word_id(m, term->is_in_subgroup ? SpvScopeSubgroup : SpvScopeWorkgroup);
    if (term->form < GROUP_BROADCAST)
        return emit(m, "Op%s%s%s %s %s %s %s", family,
                    term->combiner >= COMBINE_AND ? "Bitwise" : sort_of(term), COMBINERS[term->combiner],
                    type, scope, form, value);
    const char *source = term->form < GROUP_ALL ? emit_term(m, term->args[1]) : "";
    if (*source && !term->is_in_subgroup)
        source = emit(m, "OpUConvert %s %s", type_id(m, (struct spv_shape){SPV_INT, 64, 1, false}), source);
    if (*source && !term->is_cast)
        return emit(m, "Op%s%s %s %s %s %s", family, form, type, scope, value, source);
    const char *truth = type_id(m, (struct spv_shape){SPV_BOOL, 32, 1, false}), *zero = word_id(m, 0);
    const char *vote = emit(m, "Op%s%s %s %s %s %s", family, form, truth, scope,
                            emit(m, "OpINotEqual %s %s %s", truth, value, zero), source);
    return emit(m, "OpSelect %s %s %s %s", type, vote, word_id(m, 1), zero);
}

static const char *emit_atomic(struct module *m, const struct term *term)
{
    static const char *const NAMES[COMBINER_COUNT] = {
        "IAdd",           "Min", "Max", "And", "Or", "Xor", "ISub", "IIncrement", "IDecrement", "Exchange",
        "CompareExchange"};
    if (term->type.bits == 64)
        need_capability(m, "Int64Atomics");
    const char *pointer = emit_pointer(m, term->args[0]), *relaxed = word_id(m, 0),
               *type = type_id(m, term->type),
               *scope = word_id(m, term->args[0]->space == SPACE_GLOBAL ? SpvScopeDevice : SpvScopeWorkgroup);
    if (term->combiner == COMBINE_COMPARE_EXCHANGE) {
        const char *expected = emit_term(m, term->args[1]), *value = emit_term(m, term->args[2]);
        return emit(m, "OpAtomicCompareExchange %s %s %s %s %s %s %s", type, pointer, scope, relaxed, relaxed,
                    value, expected);
    }
    bool has_sort = term->combiner == COMBINE_MIN || term->combiner == COMBINE_MAX;
    return emit(m, "OpAtomic%s%s %s %s %s %s%s", has_sort ? sort_of(term) : "", NAMES[term->combiner], type,
                pointer, scope, relaxed, emit_args(m, term, 1));
}

const char *emit_term(struct module *m, const struct term *term)
{
    switch (term->kind) {
    case TERM_CONSTANT:
        return constant_id(m, term->type, term->bits);
    case TERM_CALL:
        return emit_call(m, term, NULL);
    case TERM_ID:
        return term->number < ID_LANE ? m->ids[term->number] : emit_id(m, term->number);
    case TERM_GROUP:
        return emit_group(m, term);
    case TERM_ATOMIC:
        return emit_atomic(m, term);
    case TERM_FUNCTION:
        return emit(m, "OpFunctionCall %%uint %%f %s%s", m->buffer, emit_args(m, term, 0));
    default:
        return emit_load(m, term);
    }
}
