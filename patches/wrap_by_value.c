/* A struct of one member has that member's size and alignment, so the host sets the argument as before. */
#include "patches/pass.h"

/* For each slot. */
struct wrapping {
    bool is_by_value, keeps_type;
    spv_id parameter; /* the new one */
};

/* Returns the parameter's type from now on. */
static spv_id wrap_parameter(struct spv_builder *b, struct spv_inst function, struct spv_inst parameter,
                             struct wrapping *ids)
{
    spv_id old = spv_result(parameter), pointee = spv_pointee_type(b, old);
    struct wrapping *own = &ids[spv_slot(b, old)];
    if (!own->is_by_value || !pointee || spv_opcode(spv_def(b, pointee)) == SpvOpTypeStruct)
        return spv_result_type(parameter);
    spv_id wrapper = spv_insert(b, spv_section(b, SPV_SECTION_GLOBALS), SpvOpTypeStruct, 0, 0, &pointee, 1);
    spv_id type = spv_pointer_type(b, spv_storage_class(b, old), wrapper);
    own->parameter = spv_insert(b, spv_before(b, parameter), SpvOpFunctionParameter, type, 0, NULL, 0);
    spv_remove(b, parameter);
    b->cursor = spv_function_start(b, function);
    spv_emit_as(b, old, SpvOpInBoundsAccessChain, spv_result_type(parameter), own->parameter, spv_uint(b, 0));
    return type;
}

static void wrap_parameters(struct spv_builder *b, struct spv_inst function, struct wrapping *ids)
{
    uint32_t most = spv_arg_count(spv_def(b, spv_arg(function, 1))), count = 1;
    spv_id *types = spv_alloc(b, most + 1, sizeof(spv_id));
    struct spv_inst label = spv_entry_label(b, function);
    if (!types || !spv_exists(label))
        return;
    bool has_changed = false;
    types[0] = spv_result_type(function);
    spv_for_each_in (inst, function, label) {
        if (spv_opcode(inst) == SpvOpFunctionParameter && count < most) {
            types[count] = wrap_parameter(b, function, inst, ids);
            has_changed |= types[count++] != spv_result_type(inst);
        }
    }
    if (has_changed)
        spv_replace(b, function, SpvOpFunction, spv_arg(function, 0),
                    spv_intern(b, SpvOpTypeFunction, 0, types, count));
}

static void move_target(struct spv_builder *b, struct spv_inst inst, const struct wrapping *ids)
{
    bool is_group = spv_opcode(inst) == SpvOpGroupDecorate;
    uint32_t *args = NULL;
    for (uint32_t i = is_group; i < spv_arg_count(inst) && (is_group || i == 0); i++) {
        spv_id parameter = ids[spv_slot(b, spv_arg(inst, i))].parameter;
        if (parameter && (args || (args = spv_modify(b, inst, 0))))
            args[i] = parameter;
    }
}

static void find_facts(struct spv_builder *b, struct wrapping *ids)
{
    spv_for_each (inst, b->module) {
        struct wrapping *first = &ids[spv_slot(b, spv_arg(inst, 0))];
        first->keeps_type |= spv_opcode(inst) == SpvOpFunctionCall;
        first->is_by_value |= spv_opcode(inst) == SpvOpDecorate &&
                              spv_arg(inst, 1) == SpvDecorationFuncParamAttr &&
                              spv_arg(inst, 2) == SpvFunctionParameterAttributeByVal;
        for (uint32_t i = 1; spv_opcode(inst) == SpvOpGroupDecorate && i < spv_arg_count(inst); i++)
            ids[spv_slot(b, spv_arg(inst, i))].is_by_value |= first->is_by_value;
    }
}

static void wrap_by_value(struct spv_builder *b)
{
    struct wrapping *ids = spv_alloc(b, spv_slot_count(b), sizeof(*ids));
    if (!ids)
        return;
    find_facts(b, ids);
    spv_for_each_in (inst, spv_begin(b->module), spv_functions(b->module)) {
        uint32_t opcode = spv_opcode(inst);
        struct spv_inst function = opcode == SpvOpEntryPoint ? spv_def(b, spv_arg(inst, 1)) : SPV_NO_INST;
        if (spv_opcode(function) == SpvOpFunction && !ids[spv_slot(b, spv_result(function))].keeps_type) {
            ids[spv_slot(b, spv_result(function))].keeps_type = true;
            wrap_parameters(b, function, ids);
        } else if (opcode == SpvOpDecorate || opcode == SpvOpGroupDecorate || opcode == SpvOpName) {
            move_target(b, inst, ids);
        }
    }
}

static bool is_kernel(const struct spv_module *module)
{
    return module->is_kernel;
}

const struct pass pass_wrap_by_value = {
    .summary = "Put a kernel's by-value argument into a struct, unless it is one",
    .applies = is_kernel,
    .run = wrap_by_value,
};
