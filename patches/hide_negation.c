/* Keeps LLVM's `fneg` out of kernels with barriers. The optimiser also makes it from x * -1, -0 - x and a
 * flip of the sign bit, so those constants get multiplied by a 1 that it cannot know. Every bit stays as it
 * was. */
#include "engine/source/survey.h"
#include "patches/hiding/constants.h"
#include "patches/pass.h"

#include <spirv/unified1/OpenCL.std.h>

/* Work-group functions and copies have barriers inside. So may the modules that this one is linked with. */
static bool may_meet_barrier(const struct spv_module *module)
{
    for (uint32_t opcode = SpvOpGroupAsyncCopy; opcode <= SpvOpGroupSMax; opcode++)
        if (spv_has_opcode(module, opcode))
            return true;
    if (spv_has_opcode(module, SpvOpControlBarrier) || !spv_has_opcode(module, SpvOpEntryPoint))
        return true;

    /* Imported functions come first, and have no body. */
    spv_for_each_in (inst, spv_functions(module), spv_end(module))
        if (spv_opcode(inst) == SpvOpLabel || spv_opcode(inst) == SpvOpFunctionEnd)
            return spv_opcode(inst) == SpvOpFunctionEnd;
    return false;
}

static bool applies(const struct spv_module *module)
{
    return module->is_kernel && spv_has_opcode(module, SpvOpTypeFloat) && may_meet_barrier(module);
}

static bool has_token(const struct survey *survey, bool (*is_sought)(const struct token *token))
{
    list_for_each (file, survey->files)
        list_for_each (token, (*file)->tokens)
            if (is_sought(token))
                return true;
    return false;
}

static bool is_fraction(const struct token *token)
{
    return token->kind == TOKEN_NUMBER && memchr(token->text.start, '.', token->text.length);
}

static bool is_minus_or_xor(const struct token *token)
{
    return token_is(token, "-") || token_is(token, "-=") || token_is(token, "^") || token_is(token, "^=");
}

static bool source_has_floats(const struct survey *survey)
{
    return has_token(survey, is_fraction) || survey->pasting.count || survey_spells_part(survey, "float") ||
           survey_spells_part(survey, "double") || survey_spells_part(survey, "half") ||
           survey_spells_part(survey, "image");
}

/* A sign bit can also be added to a float's bits. */
static bool source_may_negate(const struct survey *survey)
{
    return has_token(survey, is_minus_or_xor) || survey_may_use_prefix(survey, span_of("as_")) ||
           survey_may_use(survey, span_of("union"));
}

static bool source_can_need(const struct survey *survey, bool is_unit)
{
    bool may_wait = is_unit;
    for_each_word (prefix, "barrier work_group_ sub_group_ async_work_group_ wait_group_events", " ")
        may_wait = may_wait || survey_may_use_prefix(survey, prefix);
    return may_wait && source_has_floats(survey) && source_may_negate(survey);
}

static bool is_float_wide(struct spv_shape shape)
{
    return shape.bits == 16 || shape.bits == 32 || shape.bits == 64;
}

static uint64_t sign_bit(struct spv_shape shape)
{
    return UINT64_C(1) << (shape.bits - 1);
}

/* The sign bit alone, which is also -0.0, or -1.0. */
static bool is_negating_splat(struct spv_builder *b, spv_id value)
{
    uint64_t bits;
    struct spv_shape shape = spv_shape_of(b, spv_type_of(b, value));
    if (!is_float_wide(shape) || !spv_is_splat(b, value, &bits))
        return false;
    /* C widens a half's bits to int before it works on them. */
    if (shape.kind == SPV_INT && bits == 0x8000 && spv_declares(b, SpvCapabilityFloat16))
        return true;
    uint64_t minus_one = shape.bits == 16 ? 0xbc00 : shape.bits == 32 ? 0xbf800000 : 0xbff0000000000000;
    return bits == sign_bit(shape) || (shape.kind == SPV_FLOAT && bits == minus_one);
}

static bool can_negate(struct spv_builder *b, struct spv_inst user, uint32_t index)
{
    spv_id value = spv_arg(user, index);
    struct spv_inst def = spv_def(b, value);
    struct spv_shape shape = spv_shape_of(b, spv_result_type(def));
    if (!is_float_wide(shape))
        return false;
    /* With fast math, 0 - x is a negation too. */
    if (spv_opcode(user) == SpvOpFSub && index == 0 && spv_is_splat_of(b, value, 0))
        return true;
    /* As in `int sign = -1`, which is converted later. */
    uint32_t use = spv_opcode(user);
    if ((use == SpvOpStore || use == SpvOpFunctionCall || use == SpvOpConvertSToF || use == SpvOpSConvert) &&
        spv_has_opcode(b->module, SpvOpConvertSToF) && shape.kind == SPV_INT &&
        spv_is_splat_of(b, value, spv_low_bits(UINT64_MAX, shape.bits)))
        return true;
    for (uint32_t i = 0; spv_opcode(def) == SpvOpConstantComposite && i < spv_arg_count(def); i++)
        if (i < SPV_MAX_LANES && is_negating_splat(b, spv_arg(def, i)))
            return true;
    return spv_opcode(def) == SpvOpConstant && is_negating_splat(b, value);
}

static spv_id emit_hidden(struct hider *h, spv_id constant)
{
    struct spv_builder *b = h->b;
    spv_id type = spv_type_of(b, constant);
    struct spv_shape shape = spv_shape_of(b, type);
    spv_id one = emit_unknown_one(h, shape), integer = integer_type_like(b, shape);
    if (shape.kind == SPV_INT)
        return spv_emit(b, SpvOpIMul, type, constant, one);
    spv_id bits = spv_emit(b, SpvOpBitcast, integer, constant);
    spv_id hidden = spv_emit(b, SpvOpIMul, integer, bits, one);
    return spv_emit(b, SpvOpBitcast, type, hidden);
}

static void flip_hidden_sign(struct hider *h, struct spv_inst negate)
{
    struct spv_builder *b = h->b;
    struct spv_shape shape = spv_shape_of(b, spv_result_type(negate));
    if (!is_float_wide(shape))
        return;
    b->cursor = spv_before(b, negate);
    spv_id integer = integer_type_like(b, shape);
    spv_id sign = emit_hidden(h, spv_splat(b, integer, sign_bit(shape)));
    spv_id bits = spv_emit(b, SpvOpBitcast, integer, spv_arg(negate, 0));
    spv_id flipped = spv_emit(b, SpvOpBitwiseXor, integer, bits, sign);
    spv_undecorate(b, spv_result(negate), SpvDecorationFPFastMathMode);
    spv_replace(b, negate, SpvOpBitcast, flipped);
}

static spv_id disguise(struct hider *h, struct spv_inst user, uint32_t index)
{
    return can_negate(h->b, user, index) ? emit_hidden(h, spv_arg(user, index)) : 0;
}

static bool takes_a_sign_or_factor(struct spv_builder *b, struct spv_inst call)
{
    uint32_t which = spv_arg(call, 1);
    return (which == OpenCLstd_Copysign || which == OpenCLstd_Fma || which == OpenCLstd_Mad) &&
           spv_set_of(b, call) == SPV_SET_OPENCL;
}

static void hide_in(struct hider *h, struct spv_inst inst)
{
    switch (spv_opcode(inst)) {
    case SpvOpFNegate:
        flip_hidden_sign(h, inst);
        break;
    case SpvOpExtInst:
        if (takes_a_sign_or_factor(h->b, inst))
            hide_constants(h, inst, 2, 4);
        break;
    case SpvOpFSub:
    case SpvOpFMul:
    case SpvOpFDiv:
    case SpvOpVectorTimesScalar:
    case SpvOpIAdd:
    case SpvOpISub:
    case SpvOpBitwiseOr:
    case SpvOpBitwiseXor:
    /* Through these, a constant reaches its use once the driver has optimised. */
    case SpvOpStore:
    case SpvOpConvertSToF:
    case SpvOpSConvert:
    case SpvOpFConvert:
    case SpvOpCompositeInsert:
        hide_constants(h, inst, 0, 2);
        break;
    case SpvOpSelect:
    case SpvOpCompositeConstruct:
        hide_constants(h, inst, 0, UINT32_MAX);
        break;
    case SpvOpFunctionCall:
        hide_call_constants(h, inst);
        break;
    default:
        break;
    }
}

static void hide_negation(struct spv_builder *b)
{
    struct hider h = {.b = b, .disguise = disguise};
    spv_for_each_in (inst, spv_functions(b->module), spv_end(b->module))
        hide_in(&h, inst);
}

const struct pass pass_hide_negation = {
    .summary = "Hide float negations from the optimiser, in kernels with barriers",
    .applies = applies,
    .source_can_need = source_can_need,
    .run = hide_negation,
};
