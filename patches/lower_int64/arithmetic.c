/* 64-bit arithmetic in 32-bit instructions, with no branches. */
#include "patches/lower_int64/lowering.h"

static spv_id on_words(struct lowering *l, uint32_t opcode, spv_id x, spv_id y)
{
    return i64_emit(l, opcode, l->word, x, y);
}

static spv_id test(struct lowering *l, uint32_t opcode, spv_id x, spv_id y)
{
    return i64_emit(l, opcode, l->boolean, x, y);
}

/* 1 if x < y, else 0. */
static spv_id below(struct lowering *l, spv_id x, spv_id y)
{
    spv_id is_below = test(l, SpvOpULessThan, x, y);
    return i64_emit(l, SpvOpSelect, l->word, is_below, i64_word(l, 1), i64_word(l, 0));
}

spv_id i64_glsl(struct lowering *l, uint32_t instruction, spv_id type, spv_id x)
{
    return i64_emit(l, SpvOpExtInst, type, spv_import(l->b, SPV_SET_GLSL), instruction, x);
}

struct pair i64_bitwise(struct lowering *l, uint32_t opcode, struct pair x, struct pair y)
{
    spv_id low = on_words(l, opcode, x.low, y.low);
    return (struct pair){low, on_words(l, opcode, x.high, y.high)};
}

struct pair i64_select(struct lowering *l, spv_id condition, struct pair x, struct pair y)
{
    spv_id low = i64_emit(l, SpvOpSelect, l->word, condition, x.low, y.low);
    return (struct pair){low, i64_emit(l, SpvOpSelect, l->word, condition, x.high, y.high)};
}

struct pair i64_add(struct lowering *l, struct pair x, struct pair y)
{
    struct pair sum = i64_bitwise(l, SpvOpIAdd, x, y);
    return (struct pair){sum.low, on_words(l, SpvOpIAdd, sum.high, below(l, sum.low, x.low))};
}

struct pair i64_subtract(struct lowering *l, struct pair x, struct pair y)
{
    struct pair difference = i64_bitwise(l, SpvOpISub, x, y);
    return (struct pair){difference.low, on_words(l, SpvOpISub, difference.high, below(l, x.low, y.low))};
}

static struct pair halves_of(struct lowering *l, spv_id word)
{
    spv_id low = on_words(l, SpvOpBitwiseAnd, word, i64_word(l, 0xffff));
    return (struct pair){low, on_words(l, SpvOpShiftRightLogical, word, i64_word(l, 16))};
}

/* A constant cannot come from OpUMulExtended, but products of 16-bit halves do as well. */
static struct pair multiply_halves(struct lowering *l, spv_id x, spv_id y)
{
    struct pair a = halves_of(l, x);
    struct pair b = halves_of(l, y);
    struct pair product = i64_bitwise(l, SpvOpIMul, a, b);
    struct pair crossed = i64_bitwise(l, SpvOpIMul, a, (struct pair){b.high, b.low});
    spv_id zero = i64_word(l, 0);
    struct pair middle = i64_add(l, (struct pair){crossed.low, zero}, (struct pair){crossed.high, zero});
    return i64_add(l, product, i64_shift_left(l, middle, i64_word(l, 16)));
}

static struct pair multiply_words(struct lowering *l, spv_id x, spv_id y)
{
    if (spv_exists(l->spec_op))
        return multiply_halves(l, x, y);
    spv_id two_words = spv_intern(l->b, SpvOpTypeStruct, 0, SPV_WORDS(l->word, l->word));
    return i64_split(l, i64_emit(l, SpvOpUMulExtended, two_words, x, y));
}

struct pair i64_multiply(struct lowering *l, struct pair x, struct pair y)
{
    struct pair product = multiply_words(l, x.low, y.low);
    struct pair crossed = i64_bitwise(l, SpvOpIMul, x, (struct pair){y.high, y.low});
    spv_id middle = on_words(l, SpvOpIAdd, crossed.low, crossed.high);
    return (struct pair){product.low, on_words(l, SpvOpIAdd, product.high, middle)};
}

struct pair i64_negate_if(struct lowering *l, spv_id condition, struct pair x)
{
    return i64_select(l, condition, i64_subtract(l, i64_constant(l, 0), x), x);
}

spv_id i64_sign_word(struct lowering *l, spv_id word)
{
    return on_words(l, SpvOpShiftRightArithmetic, word, i64_word(l, 31));
}

/* The bits that a shift by `amount` moves into the other word. `opcode` shifts the opposite way, by
 * 32 - amount in two steps, since a shift by 32 is undefined. */
static spv_id spilled(struct lowering *l, uint32_t opcode, spv_id word, spv_id amount)
{
    spv_id rest = on_words(l, SpvOpBitwiseXor, amount, i64_word(l, 31));
    return on_words(l, opcode, on_words(l, opcode, word, i64_word(l, 1)), rest);
}

static spv_id is_whole_word(struct lowering *l, spv_id amount)
{
    spv_id bit = on_words(l, SpvOpBitwiseAnd, amount, i64_word(l, 32));
    return test(l, SpvOpINotEqual, bit, i64_word(l, 0));
}

struct pair i64_shift_left(struct lowering *l, struct pair x, spv_id amount)
{
    spv_id part = on_words(l, SpvOpBitwiseAnd, amount, i64_word(l, 31));
    struct pair near = i64_bitwise(l, SpvOpShiftLeftLogical, x, (struct pair){part, part});
    near.high = on_words(l, SpvOpBitwiseOr, near.high, spilled(l, SpvOpShiftRightLogical, x.low, part));
    return i64_select(l, is_whole_word(l, amount), (struct pair){i64_word(l, 0), near.low}, near);
}

struct pair i64_shift_right(struct lowering *l, struct pair x, spv_id amount, bool is_signed)
{
    spv_id part = on_words(l, SpvOpBitwiseAnd, amount, i64_word(l, 31));
    spv_id high = on_words(l, is_signed ? SpvOpShiftRightArithmetic : SpvOpShiftRightLogical, x.high, part);
    spv_id low = on_words(l, SpvOpShiftRightLogical, x.low, part);
    low = on_words(l, SpvOpBitwiseOr, low, spilled(l, SpvOpShiftLeftLogical, x.high, part));
    spv_id fill = is_signed ? i64_sign_word(l, x.high) : i64_word(l, 0);
    return i64_select(l, is_whole_word(l, amount), (struct pair){high, fill}, (struct pair){low, high});
}

spv_id i64_is_negative(struct lowering *l, struct pair x)
{
    return test(l, SpvOpSLessThan, x.high, i64_word(l, 0));
}

spv_id i64_equal(struct lowering *l, struct pair x, struct pair y)
{
    spv_id low = test(l, SpvOpIEqual, x.low, y.low);
    return test(l, SpvOpLogicalAnd, low, test(l, SpvOpIEqual, x.high, y.high));
}

spv_id i64_less(struct lowering *l, struct pair x, struct pair y, bool is_signed)
{
    spv_id by_low = test(l, SpvOpULessThan, x.low, y.low);
    spv_id by_high = test(l, is_signed ? SpvOpSLessThan : SpvOpULessThan, x.high, y.high);
    spv_id is_tie = test(l, SpvOpIEqual, x.high, y.high);
    return i64_emit(l, SpvOpSelect, l->boolean, is_tie, by_low, by_high);
}
