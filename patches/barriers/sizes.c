#include "patches/barriers/sizes.h"

#include "engine/spirv/builtins.h"
#include "engine/spirv/preamble.h"
#include "engine/spirv/types.h"

spv_id spv_group_size_variable(struct spv_builder *b)
{
    spv_id variable = spv_find_builtin(b, SpvBuiltInWorkgroupSize);
    if (variable)
        return variable;
    spv_id pointer = spv_pointer_type(b, SpvStorageClassInput, spv_size_type(b, 3));
    variable = spv_insert(b, spv_section(b, SPV_SECTION_GLOBALS), SpvOpVariable, pointer, 0,
                          SPV_WORDS(SpvStorageClassInput));
    spv_decorate(b, variable, SpvDecorationBuiltIn, SpvBuiltInWorkgroupSize);
    return variable;
}

spv_id spv_load_side(struct spv_builder *b, spv_id variable, uint32_t side)
{
    spv_id sides = spv_emit(b, SpvOpLoad, spv_pointee_type(b, variable), variable);
    return spv_emit(b, SpvOpCompositeExtract, spv_size_type(b, 1), sides, side);
}

spv_id spv_emit_hidden(struct spv_builder *b, spv_id *dimensions, spv_id integer)
{
    if (!*dimensions) {
        *dimensions = spv_builtin_variable(b, SpvBuiltInWorkDim);
        spv_list_builtins(b, dimensions, 1);
    }
    spv_id type = spv_type_of(b, integer), uint = spv_uint_type(b, 1),
           one_to_three = spv_load_builtin(b, *dimensions);
    /* PoCL tells its optimiser the range, so a shift would fold. n * n * n - n is always a multiple of 3. */
    spv_id square = spv_emit(b, SpvOpIMul, uint, one_to_three, one_to_three);
    spv_id cube = spv_emit(b, SpvOpIMul, uint, square, one_to_three);
    spv_id multiple = spv_emit(b, SpvOpISub, uint, cube, one_to_three);
    spv_id zero = spv_emit(b, SpvOpUMod, uint, multiple, spv_uint(b, 3));
    if (spv_shape_of(b, type).bits != 32)
        zero = spv_emit(b, SpvOpUConvert, type, zero);
    return spv_emit(b, SpvOpBitwiseXor, type, integer, zero);
}
