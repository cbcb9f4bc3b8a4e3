/* Intel's CPU driver makes one `trunc` of a conversion to an integer and back, which keeps the sign of a
 * zero. Variables and calls may lie between the two, so every conversion to an integer is hidden. */
#include "engine/source/statements.h"
#include "patches/hiding/constants.h"
#include "patches/pass.h"

static const char INTEGER_TYPES[] = "char uchar short ushort int uint long ulong unsigned signed";
static const char FLOAT_TYPES[] = "half float double";

static bool converts_back(const struct spv_module *module)
{
    return module->is_kernel &&
           (spv_has_opcode(module, SpvOpConvertSToF) || spv_has_opcode(module, SpvOpConvertUToF));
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

static bool hide_conversion(struct spv_builder *b, struct spv_inst inst, void *state)
{
    struct hider *h = state;
    spv_id type = spv_result_type(inst), result = spv_result(inst);
    /* These go through the driver's library, which is right. */
    if (spv_shape_of(b, type).kind != SPV_INT ||
        spv_is_decorated(b, result, SpvDecorationSaturatedConversion))
        return false;
    h->b = b;
    b->cursor = spv_before(b, inst);
    spv_id integer = spv_emit(b, spv_opcode(inst), type, spv_arg(inst, 0));
    struct spv_inst rounding = spv_decoration(b, result, SpvDecorationFPRoundingMode);
    if (spv_exists(rounding)) {
        spv_decorate(b, integer, SpvDecorationFPRoundingMode, spv_arg(rounding, 2));
        spv_undecorate(b, result, SpvDecorationFPRoundingMode);
    }
    spv_id zero = emit_unknown_zero(h, spv_shape_of(b, type));
    spv_replace(b, inst, SpvOpBitwiseXor, integer, zero);
    return true;
}

const struct pass pass_hide_float_to_int = {
    .summary = "Hide from the optimiser that an integer was a float, in kernels that also convert back",
    .applies = converts_back,
    .source_can_need = source_can_need,
    .opcodes = (const uint16_t[]){SpvOpConvertFToS, SpvOpConvertFToU, 0},
    .state_size = sizeof(struct hider),
    .visit = hide_conversion,
};
