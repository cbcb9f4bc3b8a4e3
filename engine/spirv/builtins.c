#include "engine/spirv/builtins.h"

#include "engine/spirv/preamble.h"
#include "engine/spirv/types.h"

static spv_id find_or_declare(struct spv_builder *b, uint32_t builtin, uint8_t lanes)
{
    spv_id variable = spv_find_builtin(b, builtin);
    if (variable)
        return variable;
    spv_id pointer = spv_pointer_type(b, SpvStorageClassInput, spv_uint_type(b, lanes));
    variable = spv_insert(b, spv_section(b, SPV_SECTION_GLOBALS), SpvOpVariable, pointer, 0,
                          SPV_WORDS(SpvStorageClassInput));
    spv_decorate(b, variable, SpvDecorationBuiltIn, builtin);
    return variable;
}

spv_id spv_builtin_variable(struct spv_builder *b, uint32_t builtin)
{
    return find_or_declare(b, builtin, 1);
}

spv_id spv_builtin_axes(struct spv_builder *b, uint32_t builtin)
{
    return find_or_declare(b, builtin, 3);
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

struct spv_inst spv_group_size_builtin(struct spv_builder *b)
{
    spv_for_each_in (inst, spv_after_modes(b->module), spv_functions(b->module))
        if (spv_opcode(inst) == SpvOpDecorate && spv_arg(inst, 1) == SpvDecorationBuiltIn &&
            spv_arg(inst, 2) == SpvBuiltInWorkgroupSize)
            return spv_def(b, spv_arg(inst, 0));
    return SPV_NO_INST;
}
