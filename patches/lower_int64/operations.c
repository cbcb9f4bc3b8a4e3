/* Instructions that work on each component. Each function here gives one component of the result, or 0 for
 * an instruction that it does not know. */
#include "patches/lower_int64/lowering.h"

#include <spirv/unified1/GLSL.std.450.h>

/* One lane of an instruction. */
struct lane {
    struct lowering *l;
    struct spv_inst inst;
    unsigned index;
};

static struct pair operand(struct lane at, uint32_t arg)
{
    return i64_pair(at.l, spv_arg(at.inst, arg), at.index);
}

static spv_id result(struct lane at, struct pair x)
{
    return i64_as_component(at.l, x, spv_result_type(at.inst));
}

static unsigned operand_bits(struct lane at, uint32_t arg)
{
    return spv_shape_of(at.l->b, spv_type_of(at.l->b, spv_arg(at.inst, arg))).bits;
}

static spv_id negation(struct lowering *l, spv_id condition)
{
    return i64_emit(l, SpvOpLogicalNot, l->boolean, condition);
}

static spv_id comparison(struct lane at)
{
    struct lowering *l = at.l;
    uint32_t opcode = spv_opcode(at.inst);
    bool is_signed = opcode == SpvOpSLessThan || opcode == SpvOpSGreaterThan ||
                     opcode == SpvOpSLessThanEqual || opcode == SpvOpSGreaterThanEqual;
    struct pair x = operand(at, 0);
    struct pair y = operand(at, 1);
    switch (opcode) {
    case SpvOpIEqual:
        return i64_equal(l, x, y);
    case SpvOpINotEqual:
        return negation(l, i64_equal(l, x, y));
    case SpvOpULessThan:
    case SpvOpSLessThan:
        return i64_less(l, x, y, is_signed);
    case SpvOpUGreaterThan:
    case SpvOpSGreaterThan:
        return i64_less(l, y, x, is_signed);
    case SpvOpULessThanEqual:
    case SpvOpSLessThanEqual:
        return negation(l, i64_less(l, y, x, is_signed));
    default:
        return negation(l, i64_less(l, x, y, is_signed));
    }
}

static struct pair binary(struct lane at)
{
    uint32_t opcode = spv_opcode(at.inst);
    struct pair x = operand(at, 0);
    struct pair y = operand(at, 1);
    switch (opcode) {
    case SpvOpBitwiseAnd:
    case SpvOpBitwiseOr:
    case SpvOpBitwiseXor:
        return i64_bitwise(at.l, opcode, x, y);
    case SpvOpIAdd:
        return i64_add(at.l, x, y);
    case SpvOpISub:
        return i64_subtract(at.l, x, y);
    case SpvOpIMul:
        return i64_multiply(at.l, x, y);
    default:
        return i64_divide(at.l, opcode, x, y);
    }
}

static spv_id shift(struct lane at)
{
    struct lowering *l = at.l;
    uint32_t opcode = spv_opcode(at.inst);
    spv_id amount = operand(at, 1).low;
    if (operand_bits(at, 0) != 64) {
        spv_id base = i64_component(l, spv_arg(at.inst, 0), at.index);
        return i64_emit(l, opcode, i64_component_type(l, spv_result_type(at.inst)), base, amount);
    }
    struct pair x = operand(at, 0);
    return result(at, opcode == SpvOpShiftLeftLogical
                          ? i64_shift_left(l, x, amount)
                          : i64_shift_right(l, x, amount, opcode == SpvOpShiftRightArithmetic));
}

static struct pair sign_extended(struct lane at)
{
    struct lowering *l = at.l;
    if (operand_bits(at, 0) == 64)
        return operand(at, 0);
    spv_id low = operand_bits(at, 0) == 32
                     ? operand(at, 0).low
                     : i64_emit(l, SpvOpSConvert, l->word, i64_component(l, spv_arg(at.inst, 0), at.index));
    return (struct pair){low, i64_sign_word(l, low)};
}

static struct pair on_each_word(struct lowering *l, uint32_t opcode, struct pair x)
{
    spv_id low = i64_emit(l, opcode, l->word, x.low);
    return (struct pair){low, i64_emit(l, opcode, l->word, x.high)};
}

static struct pair unary(struct lane at)
{
    struct lowering *l = at.l;
    uint32_t opcode = spv_opcode(at.inst);
    if (opcode == SpvOpSNegate)
        return i64_subtract(l, i64_constant(l, 0), operand(at, 0));
    struct pair words = on_each_word(l, opcode, operand(at, 0));
    if (opcode == SpvOpBitCount)
        return (struct pair){i64_emit(l, SpvOpIAdd, l->word, words.low, words.high), i64_word(l, 0)};
    return opcode == SpvOpBitReverse ? (struct pair){words.high, words.low} : words;
}

static spv_id selection(struct lane at)
{
    spv_id condition = i64_component(at.l, spv_arg(at.inst, 0), at.index);
    struct pair if_true = operand(at, 1);
    return result(at, i64_select(at.l, condition, if_true, operand(at, 2)));
}

/* The same subgroup instruction on one word of the value, which is argument `arg`. */
static spv_id across_lanes(struct lane at, uint32_t arg, spv_id word, spv_id type)
{
    uint32_t args[4], count = spv_arg_count(at.inst);
    if (count > COUNT_OF(args))
        return 0;
    for (uint32_t i = 0; i < count; i++) {
        bool is_literal = spv_operand_kind(spv_op_by_code(SPV_SET_CORE, spv_opcode(at.inst)), i) == 'l';
        bool is_wide_index = i != arg && !is_literal && operand_bits(at, i) == 64;
        args[i] = i == arg ? word : is_wide_index ? operand(at, i).low : spv_arg(at.inst, i);
    }
    return spv_insert(at.l->b, at.l->b->cursor, spv_opcode(at.inst), type, 0, args, count);
}

/* Subgroup instructions in which no bit affects another. */
static spv_id subgroup(struct lane at, uint32_t arg)
{
    if (operand_bits(at, arg) != 64 || !i64_lanes(at.l, spv_result_type(at.inst)))
        return 0;
    struct pair x = operand(at, arg);
    spv_id low = across_lanes(at, arg, x.low, at.l->word);
    return low ? result(at, (struct pair){low, across_lanes(at, arg, x.high, at.l->word)}) : 0;
}

/* The result is one bool, even for a vector. */
static spv_id all_equal(struct lane at)
{
    struct lowering *l = at.l;
    spv_id type = l->boolean, all = spv_splat(l->b, type, true);
    for (; at.index < i64_lanes(l, spv_type_of(l->b, spv_arg(at.inst, 1))); at.index++) {
        struct pair x = operand(at, 1);
        all = i64_emit(l, SpvOpLogicalAnd, type, all, across_lanes(at, 1, x.low, type));
        all = i64_emit(l, SpvOpLogicalAnd, type, all, across_lanes(at, 1, x.high, type));
    }
    return at.index ? all : 0;
}

/* The index of the lowest or highest set bit, or -1. */
static struct pair find_bit(struct lowering *l, uint32_t instruction, struct pair x)
{
    struct spv_builder *b = l->b;
    spv_id low = i64_glsl(l, instruction, l->word, x.low);
    spv_id high =
        i64_emit(l, SpvOpBitwiseOr, l->word, i64_glsl(l, instruction, l->word, x.high), i64_word(l, 32));
    /* -1 is the largest unsigned number and the smallest signed one here, so it loses either way. */
    spv_id index = i64_emit(l, SpvOpExtInst, l->word, spv_import(b, SPV_SET_GLSL),
                            instruction == GLSLstd450FindILsb ? GLSLstd450UMin : GLSLstd450SMax, low, high);
    return (struct pair){index, i64_sign_word(l, index)};
}

static struct pair without_sign(struct lowering *l, struct pair x)
{
    spv_id sign = i64_sign_word(l, x.high);
    return i64_bitwise(l, SpvOpBitwiseXor, x, (struct pair){sign, sign});
}

static struct pair sign_of(struct lowering *l, struct pair x)
{
    spv_id is_zero = i64_equal(l, x, i64_constant(l, 0));
    struct pair unit = i64_select(l, i64_is_negative(l, x), i64_constant(l, UINT64_MAX), i64_constant(l, 1));
    return i64_select(l, is_zero, x, unit);
}

static struct pair minimum(struct lowering *l, struct pair x, struct pair y, bool is_signed)
{
    return i64_select(l, i64_less(l, x, y, is_signed), x, y);
}

static struct pair maximum(struct lowering *l, struct pair x, struct pair y, bool is_signed)
{
    return i64_select(l, i64_less(l, x, y, is_signed), y, x);
}

static spv_id extended(struct lane at)
{
    struct lowering *l = at.l;
    if (spv_set_of(l->b, at.inst) != SPV_SET_GLSL || !i64_lanes(l, spv_type_of(l->b, spv_arg(at.inst, 2))))
        return 0;
    uint32_t instruction = spv_arg(at.inst, 1);
    struct pair x = operand(at, 2);
    switch (instruction) {
    case GLSLstd450FindILsb:
    case GLSLstd450FindUMsb:
        return result(at, find_bit(l, instruction, x));
    case GLSLstd450FindSMsb:
        return result(at, find_bit(l, GLSLstd450FindUMsb, without_sign(l, x)));
    case GLSLstd450SAbs:
        return result(at, i64_negate_if(l, i64_is_negative(l, x), x));
    case GLSLstd450SSign:
        return result(at, sign_of(l, x));
    case GLSLstd450UMin:
    case GLSLstd450SMin:
        return result(at, minimum(l, x, operand(at, 3), instruction == GLSLstd450SMin));
    case GLSLstd450UMax:
    case GLSLstd450SMax:
        return result(at, maximum(l, x, operand(at, 3), instruction == GLSLstd450SMax));
    case GLSLstd450UClamp:
    case GLSLstd450SClamp:
        x = maximum(l, x, operand(at, 3), instruction == GLSLstd450SClamp);
        return result(at, minimum(l, x, operand(at, 4), instruction == GLSLstd450SClamp));
    default:
        return 0;
    }
}

static spv_id conversion(struct lane at)
{
    struct lowering *l = at.l;
    uint32_t opcode = spv_opcode(at.inst);
    switch (opcode) {
    case SpvOpUConvert:
        return result(at, operand(at, 0));
    case SpvOpSConvert:
        return result(at, sign_extended(at));
    case SpvOpConvertUToF:
    case SpvOpConvertSToF:
        return i64_to_float(l, operand(at, 0), opcode == SpvOpConvertSToF,
                            i64_component_type(l, spv_result_type(at.inst)));
    case SpvOpConvertFToU:
    case SpvOpConvertFToS:
        return result(at, i64_from_float(l, i64_component(l, spv_arg(at.inst, 0), at.index),
                                         opcode == SpvOpConvertFToS));
    default:
        return 0;
    }
}

static spv_id component(struct lane at)
{
    uint32_t opcode = spv_opcode(at.inst);
    if (opcode >= SpvOpIEqual && opcode <= SpvOpSLessThanEqual)
        return comparison(at);
    switch (opcode) {
    case SpvOpBitwiseAnd:
    case SpvOpBitwiseOr:
    case SpvOpBitwiseXor:
    case SpvOpIAdd:
    case SpvOpISub:
    case SpvOpIMul:
    case SpvOpUDiv:
    case SpvOpUMod:
    case SpvOpSDiv:
    case SpvOpSRem:
    case SpvOpSMod:
        return result(at, binary(at));
    case SpvOpNot:
    case SpvOpSNegate:
    case SpvOpBitCount:
    case SpvOpBitReverse:
        return result(at, unary(at));
    case SpvOpShiftLeftLogical:
    case SpvOpShiftRightLogical:
    case SpvOpShiftRightArithmetic:
        return shift(at);
    case SpvOpSelect:
        return selection(at);
    case SpvOpExtInst:
        return extended(at);
    case SpvOpSubgroupFirstInvocationKHR:
    case SpvOpSubgroupReadInvocationKHR:
        return subgroup(at, 0);
    case SpvOpGroupNonUniformBroadcast:
    case SpvOpGroupNonUniformBroadcastFirst:
    case SpvOpGroupNonUniformQuadBroadcast:
    case SpvOpGroupNonUniformQuadSwap:
    case SpvOpGroupNonUniformRotateKHR:
    case SpvOpGroupNonUniformShuffle:
    case SpvOpGroupNonUniformShuffleDown:
    case SpvOpGroupNonUniformShuffleUp:
    case SpvOpGroupNonUniformShuffleXor:
        return subgroup(at, 1);
    case SpvOpGroupNonUniformBitwiseAnd:
    case SpvOpGroupNonUniformBitwiseOr:
    case SpvOpGroupNonUniformBitwiseXor:
        return subgroup(at, 2);
    case SpvOpGroupNonUniformAllEqual:
        return all_equal(at);
    default:
        return conversion(at);
    }
}

bool i64_lower_operation(struct lowering *l, struct spv_inst inst)
{
    unsigned lanes = spv_shape_of(l->b, spv_result_type(inst)).lanes;
    spv_id parts[SPV_MAX_LANES];
    for (unsigned i = 0; i < lanes; i++) {
        parts[i] = component((struct lane){l, inst, i});
        if (!parts[i])
            return false;
    }
    if (lanes)
        i64_replace_by_components(l, inst, parts, lanes);
    return lanes;
}
