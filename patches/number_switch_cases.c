/* Some compilers overflow when they subtract a switch's lowest case from its highest. */
#include "patches/pass.h"

#define WIDEST_RANGE (UINT64_C(1) << 30)

static uint64_t case_range(struct spv_builder *b, struct spv_inst branch, struct spv_shape shape)
{
    uint64_t lowest = UINT64_MAX, highest = 0, sign = (uint64_t)shape.is_signed << (shape.bits - 1);
    for (uint32_t i = 1; i < spv_target_count(b, branch); i++) {
        /* With its sign bit flipped, a signed number is in unsigned order. */
        uint64_t value = spv_low_bits(spv_case_value(b, branch, i), shape.bits) ^ sign;
        lowest = value < lowest ? value : lowest;
        highest = value > highest ? value : highest;
    }
    return highest > lowest ? highest - lowest : 0;
}

static bool number_cases(struct spv_builder *b, struct spv_inst branch, void *state)
{
    (void)state;
    struct spv_shape shape = spv_shape_of(b, spv_type_of(b, spv_arg(branch, 0)));
    if (shape.kind != SPV_INT || case_range(b, branch, shape) < WIDEST_RANGE)
        return false;
    uint32_t count = spv_target_count(b, branch), *args = spv_alloc(b, count, 2 * sizeof(uint32_t));
    if (!args)
        return false;

    b->cursor = spv_before(b, spv_opcode(b->previous) == SpvOpSelectionMerge ? b->previous : branch);
    args[0] = spv_uint(b, 0);
    args[1] = spv_arg(branch, 1);
    for (uint32_t i = 1, length = 2; i < count; i++) {
        spv_id is_case = spv_emit_is_case(b, branch, spv_arg(branch, 0), i);
        args[0] = spv_emit(b, SpvOpSelect, spv_uint_type(b, 1), is_case, spv_uint(b, i), args[0]);
        args[length++] = i;
        args[length++] = spv_arg(branch, spv_target_arg(b, branch, i));
    }
    spv_replace_words(b, branch, SpvOpSwitch, args, 2 * count);
    return true;
}

const struct pass pass_number_switch_cases = {
    .summary = "Switch on the case's number, found by comparisons, where cases lie 2^30 or more apart",
    .opcodes = (const uint16_t[]){SpvOpSwitch, 0},
    .visit = number_cases,
};
