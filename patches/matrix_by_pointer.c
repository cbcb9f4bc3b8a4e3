/* A function that takes a cooperative matrix, or an array or struct that holds one, gets a pointer to a copy.
 */
#include "patches/pass.h"

enum {
    OP_TYPE_MATRIX_KHR = 4456 /* newer than Debian 12's headers */
};

static bool is_matrix_type(uint32_t opcode)
{
    return opcode == OP_TYPE_MATRIX_KHR || opcode == SpvOpTypeCooperativeMatrixNV;
}

/* For each slot. */
static const bool *find_holders(struct spv_builder *b)
{
    bool *holds = spv_alloc(b, spv_slot_count(b), sizeof(bool));
    spv_for_each_in (inst, spv_after_modes(b->module), spv_functions(b->module)) {
        uint32_t opcode = spv_opcode(inst), slot = spv_slot(b, spv_word(inst, 1));
        bool has_parts = opcode == SpvOpTypeArray || opcode == SpvOpTypeStruct;
        if (!holds || !slot || !(has_parts || is_matrix_type(opcode)))
            continue;
        holds[slot] = !has_parts;
        for (uint32_t i = 0; has_parts && i < spv_arg_count(inst); i++)
            holds[slot] |= holds[spv_slot(b, spv_arg(inst, i))];
    }
    return holds;
}

/* The function's type, if a parameter holds a matrix; else SPV_NO_INST. */
static struct spv_inst signature_to_change(struct spv_builder *b, const bool *holds, struct spv_inst function)
{
    struct spv_inst signature = spv_def(b, spv_arg(function, 1));
    for (uint32_t i = 1; spv_opcode(function) == SpvOpFunction && i < spv_arg_count(signature); i++)
        if (holds[spv_slot(b, spv_arg(signature, i))])
            return signature;
    return SPV_NO_INST;
}

static void change_signature(struct spv_builder *b, const bool *holds, struct spv_inst function)
{
    struct spv_inst signature = signature_to_change(b, holds, function);
    uint32_t count = spv_arg_count(signature), *types = count ? spv_alloc(b, count, sizeof(spv_id)) : NULL;
    if (!types)
        return;
    for (uint32_t i = 0; i < count; i++) {
        spv_id type = spv_arg(signature, i);
        types[i] = i && holds[spv_slot(b, type)] ? spv_pointer_type(b, SpvStorageClassFunction, type) : type;
    }
    spv_replace(b, function, SpvOpFunction, spv_arg(function, 0),
                spv_intern(b, SpvOpTypeFunction, 0, types, count));
}

static void change_parameter(struct spv_builder *b, struct spv_inst function, struct spv_inst parameter)
{
    spv_id type = spv_result_type(parameter),
           pointer_type = spv_pointer_type(b, SpvStorageClassFunction, type);
    spv_id pointer =
        spv_insert(b, spv_before(b, parameter), SpvOpFunctionParameter, pointer_type, 0, NULL, 0);
    spv_remove(b, parameter);
    spv_insert(b, spv_function_start(b, function), SpvOpLoad, type, spv_result(parameter), &pointer, 1);
}

static void change_call(struct spv_builder *b, const bool *holds, struct spv_inst function,
                        struct spv_inst call)
{
    struct spv_inst signature = signature_to_change(b, holds, spv_def(b, spv_arg(call, 0)));
    uint32_t count = spv_arg_count(call),
             *args = spv_exists(signature) ? spv_alloc(b, count, sizeof(spv_id)) : NULL;
    if (!args)
        return;
    for (uint32_t i = 0; i < count; i++) {
        args[i] = spv_arg(call, i);
        if (!i || !holds[spv_slot(b, spv_arg(signature, i))])
            continue;
        args[i] = spv_local_variable(b, function, spv_arg(signature, i));
        spv_insert(b, spv_before(b, call), SpvOpStore, 0, 0, SPV_WORDS(args[i], spv_arg(call, i)));
    }
    spv_replace_words(b, call, SpvOpFunctionCall, args, count);
}

static void matrix_by_pointer(struct spv_builder *b)
{
    const bool *holds = find_holders(b);
    if (!holds)
        return;
    /* The calls come first, as a function's new variables must stand before its new loads. */
    struct spv_inst function = SPV_NO_INST;
    spv_for_each_in (inst, spv_functions(b->module), spv_end(b->module)) {
        function = spv_opcode(inst) == SpvOpFunction ? inst : function;
        if (spv_opcode(inst) == SpvOpFunctionCall)
            change_call(b, holds, function, inst);
    }
    spv_for_each_in (inst, spv_functions(b->module), spv_end(b->module)) {
        if (spv_opcode(inst) == SpvOpFunction)
            change_signature(b, holds, function = inst);
        else if (spv_opcode(inst) == SpvOpFunctionParameter && holds[spv_slot(b, spv_result_type(inst))])
            change_parameter(b, function, inst);
    }
}

static bool applies(const struct spv_module *module)
{
    return (spv_has_opcode(module, OP_TYPE_MATRIX_KHR) ||
            spv_has_opcode(module, SpvOpTypeCooperativeMatrixNV)) &&
           spv_has_opcode(module, SpvOpFunctionParameter) &&
           !spv_has_capability(module, SpvCapabilityLinkage);
}

const struct pass pass_matrix_by_pointer = {
    .summary = "Pass a cooperative matrix to a function by a pointer to a copy",
    .applies = applies,
    .run = matrix_by_pointer,
};
