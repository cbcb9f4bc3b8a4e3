/* Long division. It needs a loop, so it is a function of its own, and callers' blocks stay whole. */
#include "patches/lower_int64/lowering.h"

struct division {
    struct pair quotient, remainder;
};

static struct division split_division(struct lowering *l, spv_id uvec4)
{
    spv_id words[4];
    for (uint32_t i = 0; i < COUNT_OF(words); i++)
        words[i] = i64_emit(l, SpvOpCompositeExtract, l->word, uvec4, i);
    return (struct division){{words[0], words[1]}, {words[2], words[3]}};
}

static struct division call_divide(struct lowering *l, struct pair x, struct pair y)
{
    l->divide = l->divide ? l->divide : spv_new_id(l->b);
    return split_division(l,
                          i64_emit(l, SpvOpFunctionCall, l->quad, l->divide, x.low, x.high, y.low, y.high));
}

struct pair i64_divide(struct lowering *l, uint32_t opcode, struct pair x, struct pair y)
{
    if (opcode == SpvOpUDiv || opcode == SpvOpUMod) {
        struct division result = call_divide(l, x, y);
        return opcode == SpvOpUDiv ? result.quotient : result.remainder;
    }
    spv_id x_is_negative = i64_is_negative(l, x);
    spv_id y_is_negative = i64_is_negative(l, y);
    spv_id signs_differ = i64_emit(l, SpvOpLogicalNotEqual, l->boolean, x_is_negative, y_is_negative);
    struct pair dividend = i64_negate_if(l, x_is_negative, x);
    struct division result = call_divide(l, dividend, i64_negate_if(l, y_is_negative, y));
    if (opcode == SpvOpSDiv)
        return i64_negate_if(l, signs_differ, result.quotient);

    struct pair remainder = i64_negate_if(l, x_is_negative, result.remainder);
    if (opcode == SpvOpSRem)
        return remainder;
    /* OpSMod takes the divisor's sign. */
    struct pair wrapped = i64_select(l, signs_differ, i64_add(l, remainder, y), remainder);
    return i64_select(l, i64_equal(l, remainder, i64_constant(l, 0)), remainder, wrapped);
}

/* The dividend leaves `quotient` at the top, a bit at a time, as the quotient comes in at the bottom. */
static struct division divide_step(struct lowering *l, struct division state, struct pair divisor)
{
    spv_id top = i64_emit(l, SpvOpShiftRightLogical, l->word, state.quotient.high, i64_word(l, 31));
    struct pair remainder = i64_add(l, state.remainder, state.remainder);
    remainder.low = i64_emit(l, SpvOpBitwiseOr, l->word, remainder.low, top);

    spv_id is_short = i64_less(l, remainder, divisor, false);
    spv_id bit = i64_emit(l, SpvOpSelect, l->word, is_short, i64_word(l, 0), i64_word(l, 1));
    struct pair quotient = i64_add(l, state.quotient, state.quotient);
    quotient.low = i64_emit(l, SpvOpBitwiseOr, l->word, quotient.low, bit);
    return (struct division){quotient,
                             i64_select(l, is_short, remainder, i64_subtract(l, remainder, divisor))};
}

/* A loop of one block, which is entered from `entry`. Returns the uvec4 of quotient and remainder. */
static spv_id emit_loop(struct lowering *l, spv_id entry, struct pair dividend, struct pair divisor)
{
    struct spv_builder *b = l->b;
    spv_id loop = spv_new_id(b), done = spv_new_id(b), next_state = spv_new_id(b), next_count = spv_new_id(b);
    spv_id zero = i64_word(l, 0);
    spv_id first_state =
        i64_emit(l, SpvOpCompositeConstruct, l->quad, dividend.low, dividend.high, zero, zero);
    i64_emit(l, SpvOpBranch, 0, loop);

    spv_emit_label(b, loop);
    spv_id state = i64_emit(l, SpvOpPhi, l->quad, first_state, entry, next_state, loop);
    spv_id count = i64_emit(l, SpvOpPhi, l->word, zero, entry, next_count, loop);
    struct division next = divide_step(l, split_division(l, state), divisor);
    spv_emit_as(b, next_state, SpvOpCompositeConstruct, l->quad, next.quotient.low, next.quotient.high,
                next.remainder.low, next.remainder.high);
    spv_emit_as(b, next_count, SpvOpIAdd, l->word, count, i64_word(l, 1));
    spv_id goes_on = i64_emit(l, SpvOpULessThan, l->boolean, next_count, i64_word(l, 64));
    i64_emit(l, SpvOpLoopMerge, 0, done, loop, SpvLoopControlMaskNone);
    i64_emit(l, SpvOpBranchConditional, 0, goes_on, loop, done);

    spv_emit_label(b, done);
    return next_state;
}

void i64_define_divide(struct lowering *l)
{
    struct spv_builder *b = l->b;
    spv_id type = spv_intern(b, SpvOpTypeFunction, 0, SPV_WORDS(l->quad, l->word, l->word, l->word, l->word));
    spv_emit_as(b, l->divide, SpvOpFunction, l->quad, SpvFunctionControlMaskNone, type);
    spv_id words[4];
    for (size_t i = 0; i < COUNT_OF(words); i++)
        words[i] = spv_insert(b, b->cursor, SpvOpFunctionParameter, l->word, 0, NULL, 0);
    spv_id entry = spv_new_id(b);
    spv_emit_label(b, entry);
    spv_id both = emit_loop(l, entry, (struct pair){words[0], words[1]}, (struct pair){words[2], words[3]});
    i64_emit(l, SpvOpReturnValue, 0, both);
    spv_insert(b, b->cursor, SpvOpFunctionEnd, 0, 0, NULL, 0);
}
