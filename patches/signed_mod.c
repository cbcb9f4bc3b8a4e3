/* signed-mod.rule mends the remainders in functions. This mends those among the specialization constants,
 * where only what is declared earlier can be used: so it needs no bool, and brings its one constant along. */
#include "patches/pass.h"

static bool is_remainder(struct spv_inst inst)
{
    return spv_opcode(inst) == SpvOpSpecConstantOp && spv_arg_count(inst) == 3 &&
           (spv_arg(inst, 0) == SpvOpSMod || spv_arg(inst, 0) == SpvOpSRem);
}

/* A kernel's remainders are defined for every sign. */
static bool has_operations(const struct spv_module *module)
{
    return !module->is_kernel && spv_has_opcode(module, SpvOpSpecConstantOp);
}

static spv_id declare_top_bit_index(struct spv_builder *b, spv_id type, struct spv_shape shape)
{
    spv_id scalar = shape.lanes == 1 ? type : spv_arg(spv_def(b, type), 0);
    const uint32_t value[] = {shape.bits - 1u, 0};
    spv_id index = spv_insert(b, b->cursor, SpvOpConstant, scalar, 0, value, shape.bits > 32 ? 2 : 1);
    if (shape.lanes == 1)
        return index;

    uint32_t components[SPV_MAX_LANES];
    for (unsigned i = 0; i < shape.lanes; i++)
        components[i] = index;
    return spv_insert(b, b->cursor, SpvOpConstantComposite, type, 0, components, shape.lanes);
}

/* All ones where `rest` is not 0 and its sign differs from the divisor's. */
static spv_id declare_sign_mismatch(struct spv_builder *b, spv_id type, spv_id rest, spv_id divisor,
                                    spv_id top)
{
    spv_id negated = spv_emit(b, SpvOpSpecConstantOp, type, SpvOpSNegate, rest);
    spv_id is_left = spv_emit(b, SpvOpSpecConstantOp, type, SpvOpBitwiseOr, rest, negated);
    spv_id differs = spv_emit(b, SpvOpSpecConstantOp, type, SpvOpBitwiseXor, rest, divisor);
    spv_id both = spv_emit(b, SpvOpSpecConstantOp, type, SpvOpBitwiseAnd, is_left, differs);
    return spv_emit(b, SpvOpSpecConstantOp, type, SpvOpShiftRightArithmetic, both, top);
}

static spv_id declare_magnitude(struct spv_builder *b, spv_id type, spv_id value, spv_id top)
{
    spv_id sign = spv_emit(b, SpvOpSpecConstantOp, type, SpvOpShiftRightArithmetic, value, top);
    spv_id flipped = spv_emit(b, SpvOpSpecConstantOp, type, SpvOpBitwiseXor, value, sign);
    return spv_emit(b, SpvOpSpecConstantOp, type, SpvOpISub, flipped, sign);
}

static void replace_remainder(struct spv_builder *b, struct spv_inst inst)
{
    spv_id type = spv_result_type(inst), dividend = spv_arg(inst, 1), divisor = spv_arg(inst, 2);
    b->cursor = spv_before(b, inst);
    spv_id top = declare_top_bit_index(b, type, spv_shape_of(b, type));
    /* Dividing by -1 could overflow, and that traps in a driver's constant folder. */
    spv_id magnitude = declare_magnitude(b, type, divisor, top);
    spv_id quotient = spv_emit(b, SpvOpSpecConstantOp, type, SpvOpSDiv, dividend, magnitude);
    spv_id whole = spv_emit(b, SpvOpSpecConstantOp, type, SpvOpIMul, quotient, magnitude);
    if (spv_arg(inst, 0) == SpvOpSRem) {
        spv_replace(b, inst, SpvOpSpecConstantOp, SpvOpISub, dividend, whole);
        return;
    }
    spv_id rest = spv_emit(b, SpvOpSpecConstantOp, type, SpvOpISub, dividend, whole);
    spv_id mismatch = declare_sign_mismatch(b, type, rest, divisor, top);
    spv_id correction = spv_emit(b, SpvOpSpecConstantOp, type, SpvOpBitwiseAnd, divisor, mismatch);
    spv_replace(b, inst, SpvOpSpecConstantOp, SpvOpIAdd, rest, correction);
}

static void replace_remainders(struct spv_builder *b)
{
    spv_for_each_in (inst, spv_begin(b->module), spv_functions(b->module))
        if (is_remainder(inst) && spv_shape_of(b, spv_result_type(inst)).kind == SPV_INT)
            replace_remainder(b, inst);
}

const struct pass pass_signed_mod = {
    .summary = "Give signed remainders of negative operands their mathematical value",
    .applies = has_operations,
    .run = replace_remainders,
};
