#include "patches/hiding/constants.h"

#include "engine/spirv/builtins.h"
#include "engine/spirv/flow.h"

spv_id integer_type_like(struct spv_builder *b, struct spv_shape shape)
{
    return spv_type(b, (struct spv_shape){SPV_INT, shape.bits, shape.lanes, false});
}

spv_id emit_unknown_one(struct hider *h, struct spv_shape shape)
{
    struct spv_builder *b = h->b;
    if (!h->dimensions) {
        h->dimensions = spv_builtin_variable(b, SpvBuiltInWorkDim);
        spv_list_builtins(b, &h->dimensions, 1);
    }
    spv_id uint = spv_uint_type(b, 1), dimensions = spv_load_builtin(b, h->dimensions);
    spv_id four_to_six = spv_emit(b, SpvOpIAdd, uint, dimensions, spv_uint(b, 3));
    spv_id one = spv_emit(b, SpvOpShiftRightLogical, uint, four_to_six, spv_uint(b, 2));
    if (shape.bits != 32)
        one = spv_emit(b, SpvOpUConvert, spv_type(b, (struct spv_shape){SPV_INT, shape.bits, 1, false}), one);
    if (shape.lanes == 1)
        return one;

    spv_id ones[SPV_MAX_LANES];
    for (size_t i = 0; i < COUNT_OF(ones); i++)
        ones[i] = one;
    return spv_insert(b, b->cursor, SpvOpCompositeConstruct, integer_type_like(b, shape), 0, ones,
                      shape.lanes);
}

spv_id emit_unknown_zero(struct hider *h, struct spv_shape shape)
{
    spv_id integer = integer_type_like(h->b, shape), one = emit_unknown_one(h, shape);
    return spv_emit(h->b, SpvOpISub, integer, one, spv_splat(h->b, integer, 1));
}

void hide_constants(struct hider *h, struct spv_inst inst, uint32_t first, uint32_t end)
{
    struct spv_builder *b = h->b;
    uint32_t count = spv_arg_count(inst), *args = NULL;
    b->cursor = spv_before(b, inst);
    for (uint32_t i = first; i < end && i < count; i++) {
        spv_id hidden = h->disguise(h, inst, i);
        if (!hidden)
            continue;
        if (!args && !(args = arena_copy(&b->arena, spv_args(inst), count * sizeof(uint32_t)))) {
            spv_fail_memory(b);
            return;
        }
        args[i] = hidden;
    }
    if (args)
        spv_replace_words(b, inst, spv_opcode(inst), args, count);
}

void hide_call_constants(struct hider *h, struct spv_inst call)
{
    struct spv_inst function = spv_def(h->b, spv_arg(call, 0));
    if (spv_opcode(function) == SpvOpFunction && spv_exists(spv_entry_label(h->b, function)))
        hide_constants(h, call, 1, UINT32_MAX);
}
