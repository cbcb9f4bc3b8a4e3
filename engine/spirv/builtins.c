#include "engine/spirv/builtins.h"

#include "engine/spirv/preamble.h"
#include "engine/spirv/types.h"

spv_id spv_builtin_variable(struct spv_builder *b, uint32_t builtin)
{
    spv_id variable = spv_find_builtin(b, builtin);
    if (variable)
        return variable;
    spv_id pointer = spv_pointer_type(b, SpvStorageClassInput, spv_uint_type(b, 1));
    variable = spv_insert(b, spv_section(b, SPV_SECTION_GLOBALS), SpvOpVariable, pointer, 0,
                          SPV_WORDS(SpvStorageClassInput));
    spv_decorate(b, variable, SpvDecorationBuiltIn, builtin);
    return variable;
}

void spv_list_builtins(struct spv_builder *b, spv_id *variables, uint32_t count)
{
    /* Old producers keep built-ins in other storage, which an interface may name only since SPIR-V 1.4. */
    uint32_t listed = 0;
    for (uint32_t i = 0; i < count; i++) {
        spv_id variable = variables[i];
        if (b->version >= SPV_VERSION_WORD(1, 4) || spv_storage_class(b, variable) == SpvStorageClassInput) {
            variables[i] = variables[listed];
            variables[listed++] = variable;
        }
    }
    spv_add_to_interfaces(b, variables, listed);
}

spv_id spv_load_builtin(struct spv_builder *b, spv_id variable)
{
    spv_id type = spv_pointee_type(b, variable), uint = spv_uint_type(b, 1);
    spv_id value = spv_emit(b, SpvOpLoad, type, variable);
    return spv_shape_of(b, type).bits == 32 ? value : spv_emit(b, SpvOpUConvert, uint, value);
}
