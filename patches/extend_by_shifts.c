/* Mesa 22.3 narrows a comparison of a sign-extended int with a constant, and gets the bounds wrong. Such
 * comparisons also come from its own remainders. In a kernel it also narrows a choice between a sign-extended
 * char and another value, to the wrong width. It does not know these shifts for an extension, and LLVM makes
 * one of them again. */
#include "engine/spirv/uniformity.h"
#include "patches/pass.h"

static bool has_widths(const struct spv_module *module)
{
    return module->int_widths & (module->is_kernel ? 64 | 8 : 64);
}

struct extender {
    bool *is_more_than_index; /* for each slot; NULL until it is needed */
};

/* Most extensions only make an index, which nothing compares or chooses. */
static bool is_more_than_index(struct spv_builder *b, struct extender *e, spv_id value)
{
    if (!e->is_more_than_index) {
        e->is_more_than_index = spv_alloc(b, spv_slot_count(b), sizeof(bool));
        if (!e->is_more_than_index)
            return false;
        spv_for_each_in (inst, spv_functions(b->module), spv_end(b->module))
            for (uint32_t i = 0; !spv_is_access_chain(inst) && i < spv_arg_count(inst); i++)
                e->is_more_than_index[spv_slot(b, spv_arg(inst, i))] = true;
    }
    return e->is_more_than_index[spv_slot(b, value)];
}

static bool shift_in_sign(struct spv_builder *b, struct spv_inst extension, void *state)
{
    spv_id narrow = spv_arg(extension, 0);
    struct spv_shape shape = spv_shape_of(b, spv_result_type(extension));
    unsigned from = shape.bits == 64 ? 32 : shape.bits == 32 && b->module->is_kernel ? 8 : 0;
    if (!from || spv_shape_of(b, spv_type_of(b, narrow)).bits != from ||
        !is_more_than_index(b, state, spv_result(extension)))
        return false;
    shape.is_signed = false;
    spv_id unsigned_type = spv_type(b, shape), count = spv_splat(b, unsigned_type, shape.bits - from);
    b->cursor = spv_before(b, extension);
    spv_id low = spv_emit(b, SpvOpUConvert, unsigned_type, narrow);
    spv_id high = spv_emit(b, SpvOpShiftLeftLogical, unsigned_type, low, count);
    spv_undecorate(b, spv_result(extension), SpvDecorationSaturatedConversion);
    spv_replace(b, extension, SpvOpShiftRightArithmetic, high, count);
    return true;
}

const struct pass pass_extend_by_shifts = {
    .summary = "Widen a signed int to 64 bits, and a kernel's char to 32, with two shifts, unless it only "
               "becomes an index",
    .applies = has_widths,
    .opcodes = (const uint16_t[]){SpvOpSConvert, 0},
    .state_size = sizeof(struct extender),
    .visit = shift_in_sign,
};
