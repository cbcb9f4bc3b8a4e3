/* glslang turns an expression such as `1ul << SIZE`, on a specialisation constant, into OpSpecConstantOp.
 * That is lowered like the instruction that it names, with each step written as a constant again. */
#include "patches/lower_int64/lowering.h"

#include <string.h>

static bool is_constant_operation(uint32_t opcode)
{
    switch (opcode) {
    case SpvOpCompositeExtract:
    case SpvOpCompositeInsert:
    case SpvOpVectorShuffle:
    case SpvOpSConvert:
    case SpvOpUConvert:
    case SpvOpSNegate:
    case SpvOpIAdd:
    case SpvOpISub:
    case SpvOpIMul:
        return true;
    default:
        return (opcode >= SpvOpLogicalEqual && opcode <= SpvOpSLessThanEqual) ||
               (opcode >= SpvOpShiftRightLogical && opcode <= SpvOpNot);
    }
}

static spv_id insert_operation(struct lowering *l, uint32_t opcode, spv_id type, spv_id result,
                               const uint32_t *args, uint32_t count)
{
    uint32_t *words = spv_alloc(l->b, (size_t)count + 1, sizeof(uint32_t));
    if (!words)
        return 0;
    words[0] = opcode;
    memcpy(words + 1, args, count * sizeof(uint32_t));
    return spv_insert(l->b, l->b->cursor, SpvOpSpecConstantOp, type, result, words, count + 1);
}

static spv_id insert_constant(struct lowering *l, uint32_t opcode, spv_id type, spv_id result,
                              const uint32_t *args, uint32_t count)
{
    if (opcode == SpvOpCompositeConstruct)
        return spv_insert(l->b, l->b->cursor, SpvOpSpecConstantComposite, type, result, args, count);
    if (opcode != SpvOpCopyObject && opcode != SpvOpBitcast)
        return insert_operation(l, opcode, type, result, args, count);

    /* A shader's constants have no copy, and no cast between int and uint. */
    if (type == l->pair)
        return insert_operation(l, SpvOpVectorShuffle, type, result, SPV_WORDS(args[0], args[0], 0, 1));
    return insert_operation(l, type == l->boolean ? SpvOpLogicalOr : SpvOpBitwiseOr, type, result,
                            SPV_WORDS(args[0], args[0]));
}

spv_id i64_insert(struct lowering *l, uint32_t opcode, spv_id type, spv_id result, const uint32_t *args,
                  uint32_t count)
{
    return spv_exists(l->spec_op) ? insert_constant(l, opcode, type, result, args, count)
                                  : spv_insert(l->b, l->b->cursor, opcode, type, result, args, count);
}

void i64_remove(struct lowering *l, struct spv_inst inst)
{
    spv_remove(l->b, spv_exists(l->spec_op) ? l->spec_op : inst);
}

spv_id i64_word(struct lowering *l, uint32_t value)
{
    /* The builder adds its constants after all others, which is too late for another constant. */
    return spv_exists(l->spec_op) ? spv_emit(l->b, SpvOpConstant, l->word, value)
                                  : spv_intern(l->b, SpvOpConstant, l->word, &value, 1);
}

bool i64_lower_spec_op(struct lowering *l, struct spv_inst inst)
{
    if (spv_opcode(inst) != SpvOpSpecConstantOp || !is_constant_operation(spv_arg(inst, 0)))
        return false;
    uint32_t *words = spv_alloc(l->b, spv_length(inst), sizeof(uint32_t));
    if (!words)
        return false;
    words[0] = (spv_length(inst) - 1) << SpvWordCountShift | spv_arg(inst, 0);
    words[1] = spv_result_type(inst);
    words[2] = spv_result(inst);
    memcpy(words + 3, spv_args(inst) + 1, (spv_arg_count(inst) - 1) * sizeof(uint32_t));

    struct spv_inst named = {words};
    l->spec_op = inst;
    bool is_lowered = i64_lower_move(l, named) || i64_lower_operation(l, named);
    l->spec_op = SPV_NO_INST;
    return is_lowered;
}
