/* Intel's CPU driver takes `-x >> 31` for `x > 0 ? -1 : 0`, though the lowest value is its own negation. A
 * negation has many spellings, so it is the count of every such shift that is hidden. */
#include "engine/source/statements.h"
#include "patches/hiding/constants.h"
#include "patches/pass.h"

/* C widens a narrow integer before it shifts it, so each of these can be a sign bit at any width. */
static const uint64_t SIGN_BITS[] = {7, 15, 31, 63};

static bool is_sign_bit(uint64_t count)
{
    for (size_t i = 0; i < COUNT_OF(SIGN_BITS); i++)
        if (count == SIGN_BITS[i])
            return true;
    return false;
}

static bool applies(const struct spv_module *module)
{
    return module->is_kernel;
}

static bool is_right_shift(const struct token *token)
{
    return token_is(token, ">>") || token_is(token, ">>=");
}

static bool may_be_sign_bit(const struct token *token)
{
    return token_is(token, "sizeof") || is_sign_bit(token_integer(token));
}

/* To catch a count that has a name, every program with a shift would have to be lifted. */
static bool source_can_need(const struct survey *survey, bool is_unit)
{
    (void)is_unit;
    bool is_in_count = false;
    list_for_each (token, survey->code) {
        if (is_in_count && may_be_sign_bit(token))
            return true;
        is_in_count = is_right_shift(token) || (is_in_count && !token_is_among(token, "; , & | ^ ]"));
    }
    return false;
}

static bool hide_count(struct spv_builder *b, struct spv_inst shift, void *state)
{
    struct hider *h = state;
    spv_id count = spv_arg(shift, 1), type = spv_type_of(b, count);
    uint64_t bits;
    if (!spv_is_splat(b, count, &bits) || !is_sign_bit(bits))
        return false;
    h->b = b;
    b->cursor = spv_before(b, shift);
    spv_id zero = emit_unknown_zero(h, spv_shape_of(b, type));
    spv_id hidden = spv_emit(b, SpvOpBitwiseXor, type, count, zero);
    spv_replace(b, shift, SpvOpShiftRightArithmetic, spv_arg(shift, 0), hidden);
    return true;
}

const struct pass pass_hide_sign_shift = {
    .summary = "Hide from the optimiser that a shift spreads a sign bit",
    .applies = applies,
    .source_can_need = source_can_need,
    .opcodes = (const uint16_t[]){SpvOpShiftRightArithmetic, 0},
    .state_size = sizeof(struct hider),
    .visit = hide_count,
};
