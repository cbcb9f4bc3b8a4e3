/* Takes the input's values apart into words, and puts results together. */
#include "patches/lower_int64/lowering.h"

struct pair i64_constant(struct lowering *l, uint64_t value)
{
    return (struct pair){i64_word(l, (uint32_t)value), i64_word(l, (uint32_t)(value >> 32))};
}

spv_id i64_component_type(struct lowering *l, spv_id type)
{
    struct spv_inst def = spv_def(l->b, type);
    return i64_type(l, spv_opcode(def) == SpvOpTypeVector ? spv_arg(def, 0) : type);
}

spv_id i64_component(struct lowering *l, spv_id value, unsigned lane)
{
    spv_id type = spv_type_of(l->b, value);
    if (!type)
        spv_fail(l->b, "%%%u meets a 64-bit integer, and its own type is unknown", value);
    if (spv_shape_of(l->b, type).lanes <= 1)
        return value;
    return i64_emit(l, SpvOpCompositeExtract, i64_component_type(l, type), value, lane);
}

struct pair i64_split(struct lowering *l, spv_id uvec2)
{
    struct spv_inst def = spv_def(l->b, uvec2);
    if (spv_opcode(def) == SpvOpConstant)
        return i64_constant(l, (uint64_t)spv_arg(def, 1) << 32 | spv_arg(def, 0));
    spv_id low = i64_emit(l, SpvOpCompositeExtract, l->word, uvec2, 0);
    return (struct pair){low, i64_emit(l, SpvOpCompositeExtract, l->word, uvec2, 1)};
}

spv_id i64_join(struct lowering *l, struct pair x)
{
    return i64_emit(l, SpvOpCompositeConstruct, l->pair, x.low, x.high);
}

struct pair i64_pair(struct lowering *l, spv_id value, unsigned lane)
{
    struct spv_shape shape = spv_shape_of(l->b, spv_type_of(l->b, value));
    spv_id component = i64_component(l, value, lane);
    if (shape.bits == 64)
        return i64_split(l, component);
    if (shape.bits != 32 || shape.is_signed)
        component = i64_emit(l, shape.bits == 32 ? SpvOpBitcast : SpvOpUConvert, l->word, component);
    return (struct pair){component, i64_word(l, 0)};
}

spv_id i64_low_word(struct lowering *l, spv_id value, unsigned lane)
{
    return i64_pair(l, value, lane).low;
}

spv_id i64_as_component(struct lowering *l, struct pair x, spv_id type)
{
    struct spv_shape shape = spv_shape_of(l->b, type);
    if (shape.bits == 64)
        return i64_join(l, x);
    if (shape.bits == 32 && !shape.is_signed)
        return x.low;
    /* Both conversions cut alike, but OpUConvert cannot give a signed type. */
    return i64_emit(l, shape.bits == 32 ? SpvOpBitcast : SpvOpSConvert, i64_component_type(l, type), x.low);
}

void i64_replace(struct lowering *l, struct spv_inst inst, uint32_t opcode, const uint32_t *args,
                 uint32_t count)
{
    i64_insert(l, opcode, i64_type(l, spv_result_type(inst)), spv_result(inst), args, count);
    i64_remove(l, inst);
}

void i64_replace_by_components(struct lowering *l, struct spv_inst inst, const spv_id *components,
                               unsigned count)
{
    i64_replace(l, inst, count == 1 ? SpvOpCopyObject : SpvOpCompositeConstruct, components, count);
}
