#include "engine/spirv/builtins.h"
#include "patches/short_subgroups/subgroups.h"

spv_id emit_input(struct subgroups *s, enum subgroup_input input)
{
    static const uint32_t BUILTINS[INPUT_COUNT] = {
        [INPUT_MOST_LANES] = SpvBuiltInSubgroupMaxSize,
        [INPUT_SUBGROUP] = SpvBuiltInSubgroupId,
        [INPUT_LANE] = SpvBuiltInSubgroupLocalInvocationId,
    };
    struct spv_builder *b = s->b;
    if (!s->inputs[input])
        s->inputs[input] =
            input == INPUT_GROUP_SIZE ? spv_group_size_variable(b) : spv_builtin_variable(b, BUILTINS[input]);
    if (input != INPUT_GROUP_SIZE)
        return spv_load_builtin(b, s->inputs[input]);
    spv_id size_type = spv_size_type(b, 1), uint = spv_uint_type(b, 1),
           size = spv_load_side(b, s->inputs[input], 0);
    for (uint32_t i = 1; i < 3; i++) {
        spv_id side = spv_load_side(b, s->inputs[input], i);
        size = spv_emit(b, SpvOpIMul, size_type, size, side);
    }
    return size_type == uint ? size : spv_emit(b, SpvOpUConvert, uint, size);
}

spv_id emit_subgroup_count(struct subgroups *s)
{
    struct spv_builder *b = s->b;
    spv_id uint = spv_uint_type(b, 1), size = emit_input(s, INPUT_GROUP_SIZE),
           most = emit_input(s, INPUT_MOST_LANES);
    spv_id last_item = spv_emit(b, SpvOpISub, uint, size, spv_uint(b, 1));
    spv_id last_subgroup = spv_emit(b, SpvOpUDiv, uint, last_item, most);
    return spv_emit(b, SpvOpIAdd, uint, last_subgroup, spv_uint(b, 1));
}

spv_id emit_first_lane(struct subgroups *s)
{
    spv_id subgroup = emit_input(s, INPUT_SUBGROUP), most = emit_input(s, INPUT_MOST_LANES);
    return spv_emit(s->b, SpvOpIMul, spv_uint_type(s->b, 1), subgroup, most);
}

/* The test for a remainder lets the driver fold all of this where every subgroup is full. */
spv_id emit_lane_count(struct subgroups *s)
{
    struct spv_builder *b = s->b;
    spv_id uint = spv_uint_type(b, 1), truth = spv_bool_like(b, uint), first = emit_first_lane(s);
    spv_id size = emit_input(s, INPUT_GROUP_SIZE), most = emit_input(s, INPUT_MOST_LANES);
    spv_id left = spv_emit(b, SpvOpISub, uint, size, first);
    spv_id is_short = spv_emit(b, SpvOpULessThan, truth, left, most);
    spv_id count = spv_emit(b, SpvOpSelect, uint, is_short, left, most);
    spv_id remainder = spv_emit(b, SpvOpUMod, uint, size, most);
    spv_id all_are_full = spv_emit(b, SpvOpIEqual, truth, remainder, spv_uint(b, 0));
    return spv_emit(b, SpvOpSelect, uint, all_are_full, most, count);
}
