/* Intel's CPU driver makes one `trunc` of a conversion to an integer and back, which keeps the sign of a
 * zero. Only an integer that may be a plain copy of such a conversion is hidden, as each hidden value can
 * wake a fault of that driver's vectoriser. */
#include "engine/source/statements.h"
#include "engine/spirv/uniformity.h"
#include "patches/hiding/constants.h"
#include "patches/pass.h"

static const char INTEGER_TYPES[] = "char uchar short ushort int uint long ulong unsigned signed";
static const char FLOAT_TYPES[] = "half float double";

enum {
    /* The slot that stands for arguments, results of calls, and all memory but a function's variables. */
    ELSEWHERE = 0,
    /* Each carries a value back past one more use. */
    MOST_ROUNDS = 8,
};

static bool converts_to_integers(const struct spv_module *module)
{
    return module->is_kernel &&
           (spv_has_opcode(module, SpvOpConvertFToS) || spv_has_opcode(module, SpvOpConvertFToU));
}

static bool starts_with(struct span text, struct span start)
{
    return text.length >= start.length && memcmp(text.start, start.start, start.length) == 0;
}

static bool is_convert_call(const struct token *token, const char *types)
{
    struct span prefix = span_of("convert_");
    for_each_word (type, starts_with(token->text, prefix) ? types : NULL, " ")
        if (starts_with((struct span){token->text.start + prefix.length, token->text.length - prefix.length},
                        type))
            return true;
    return false;
}

/* A work-item's number is the commonest operand of a cast, and is no float. */
static bool is_cast_of_a_variable(const struct token *type, const char *types)
{
    const struct token *operand = type + 2;
    return token_is(type + 1, ")") && token_is_among(type, types) && operand->kind != TOKEN_NUMBER &&
           (operand->kind == TOKEN_NAME || token_is_among(operand, "( - + *")) &&
           !starts_with(operand->text, span_of("get_"));
}

static bool spells_conversion_to(const struct survey *survey, const char *types)
{
    for (size_t i = 0; i + 2 < survey->code.count; i++)
        if (is_convert_call(&survey->code.items[i], types) ||
            is_cast_of_a_variable(&survey->code.items[i], types))
            return true;
    return false;
}

/* To catch implicit conversions too, nearly every program would have to be lifted. */
static bool source_can_need(const struct survey *survey, bool is_unit)
{
    (void)is_unit;
    return spells_conversion_to(survey, INTEGER_TYPES) && spells_conversion_to(survey, FLOAT_TYPES);
}

struct search {
    struct hider hider;
    bool *was_float; /* for each slot; of a variable, what it holds */
    bool has_grown;
};

static uint32_t slot_behind(struct spv_builder *b, spv_id pointer)
{
    return spv_slot(b, spv_variable_behind(b, pointer));
}

static void mark(struct search *s, uint32_t slot)
{
    s->has_grown |= !s->was_float[slot];
    s->was_float[slot] = true;
}

static void pass_on(struct search *s, uint32_t from, uint32_t to)
{
    if (s->was_float[from])
        mark(s, to);
}

static void pass_on_arguments(struct search *s, struct spv_inst inst, uint32_t to)
{
    const struct spv_op_info *op = spv_op_by_code(SPV_SET_CORE, spv_opcode(inst));
    for (uint32_t i = 0; i < spv_arg_count(inst); i++) {
        bool is_id = spv_opcode(inst) == SpvOpPhi || spv_operand_kind(op, i) == 'i';
        uint32_t slot = is_id ? spv_slot(s->hider.b, spv_arg(inst, i)) : 0;
        if (slot)
            pass_on(s, slot, to);
    }
}

static void follow_call(struct search *s, struct spv_inst call, uint32_t result)
{
    for (uint32_t i = 1; i < spv_arg_count(call); i++) {
        uint32_t variable = slot_behind(s->hider.b, spv_arg(call, i));
        pass_on(s, variable ? variable : spv_slot(s->hider.b, spv_arg(call, i)), ELSEWHERE);
        pass_on(s, ELSEWHERE, variable);
    }
    pass_on(s, ELSEWHERE, result);
}

static void follow(struct search *s, struct spv_inst inst)
{
    struct spv_builder *b = s->hider.b;
    uint32_t result = spv_slot(b, spv_result(inst));
    switch (spv_opcode(inst)) {
    case SpvOpConvertFToS:
    case SpvOpConvertFToU:
        /* Saturating ones go through the driver's library, which is right. */
        if (!spv_is_decorated(b, spv_result(inst), SpvDecorationSaturatedConversion))
            mark(s, result);
        break;
    case SpvOpLoad:
        pass_on(s, slot_behind(b, spv_arg(inst, 0)), result);
        break;
    case SpvOpStore:
        pass_on(s, spv_slot(b, spv_arg(inst, 1)), slot_behind(b, spv_arg(inst, 0)));
        break;
    case SpvOpCopyMemory:
    case SpvOpCopyMemorySized:
        pass_on(s, slot_behind(b, spv_arg(inst, 1)), slot_behind(b, spv_arg(inst, 0)));
        break;
    case SpvOpFunctionCall:
        follow_call(s, inst, result);
        break;
    case SpvOpFunctionParameter:
        pass_on(s, ELSEWHERE, result);
        break;
    case SpvOpReturnValue:
        pass_on_arguments(s, inst, ELSEWHERE);
        break;
    case SpvOpPhi:
    case SpvOpSelect:
    case SpvOpCopyObject:
    case SpvOpBitcast:
    case SpvOpSConvert:
    case SpvOpUConvert:
    case SpvOpCompositeConstruct:
    case SpvOpCompositeInsert:
    case SpvOpCompositeExtract:
    case SpvOpVectorShuffle:
        pass_on_arguments(s, inst, result);
        break;
    default:
        break;
    }
}

static void find_former_floats(struct search *s, struct spv_builder *b)
{
    s->hider.b = b;
    s->was_float = spv_alloc(b, spv_slot_count(b), sizeof(bool));
    s->has_grown = true;
    for (int round = 0; s->was_float && s->has_grown && round < MOST_ROUNDS; round++) {
        s->has_grown = false;
        spv_for_each_in (inst, spv_functions(b->module), spv_end(b->module))
            follow(s, inst);
    }
}

static bool hide_operand(struct spv_builder *b, struct spv_inst inst, void *state)
{
    struct search *s = state;
    if (!s->was_float)
        find_former_floats(s, b);
    spv_id integer = spv_arg(inst, 0), type = spv_type_of(b, integer);
    if (!s->was_float || !s->was_float[spv_slot(b, integer)] || spv_shape_of(b, type).kind != SPV_INT)
        return false;
    b->cursor = spv_before(b, inst);
    spv_id zero = emit_unknown_zero(&s->hider, spv_shape_of(b, type));
    spv_id hidden = spv_emit(b, SpvOpBitwiseXor, type, integer, zero);
    spv_replace(b, inst, spv_opcode(inst), hidden);
    return true;
}

const struct pass pass_hide_float_to_int = {
    .summary = "Hide from the optimiser that an integer was a float, where a kernel converts it back",
    .applies = converts_to_integers,
    .source_can_need = source_can_need,
    .opcodes = (const uint16_t[]){SpvOpConvertSToF, SpvOpConvertUToF, 0},
    .state_size = sizeof(struct search),
    .visit = hide_operand,
};
