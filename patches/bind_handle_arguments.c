/* A function that takes an image or a sampler is written anew for each set of variables that it is called
 * with, and names those variables itself. An element of an array stays an argument. */
#include "patches/pass.h"

#include <string.h>

enum {
    MOST_COPIES = 1024
};

struct copy {
    struct spv_inst function;
    spv_id id;
    spv_id *variables; /* for each parameter, from 1; 0 if it stays one */
};

/* An id of a function that takes a handle. */
struct local {
    bool is_gone;
    spv_id copy; /* the last one that was written; the rest is about that */
    spv_id name, variable;
};

struct binder {
    struct spv_builder *b;
    LIST(struct copy) copies;
    struct local *locals; /* for each slot */
};

static struct local *local_of(const struct binder *binder, spv_id id)
{
    return &binder->locals[spv_slot(binder->b, id)];
}

static spv_id name_of(const struct binder *binder, spv_id id)
{
    return local_of(binder, id)->name ? local_of(binder, id)->name : id;
}

static bool is_handle_or_pointer(struct spv_builder *b, spv_id type)
{
    struct spv_inst def = spv_def(b, type);
    return spv_is_handle_type(b, type) ||
           (spv_opcode(def) == SpvOpTypePointer && spv_arg(def, 0) == SpvStorageClassUniformConstant);
}

static bool takes_handle(struct spv_builder *b, struct spv_inst function)
{
    struct spv_inst signature = spv_def(b, spv_arg(function, 1));
    for (uint32_t i = 1; spv_opcode(function) == SpvOpFunction && i < spv_arg_count(signature); i++)
        if (is_handle_or_pointer(b, spv_arg(signature, i)))
            return true;
    return false;
}

static bool passes_handle(struct spv_builder *b, struct spv_inst inst)
{
    return spv_opcode(inst) == SpvOpFunctionCall && takes_handle(b, spv_def(b, spv_arg(inst, 0)));
}

/* The variable that `id` is, or was loaded from; else 0. */
static spv_id variable_behind(const struct binder *binder, spv_id id)
{
    struct spv_builder *b = binder->b;
    if (!is_handle_or_pointer(b, spv_type_of(b, id)))
        return 0;
    id = spv_opcode(spv_def(b, id)) == SpvOpLoad ? spv_arg(spv_def(b, id), 0) : id;
    struct spv_inst def = spv_def(b, id);
    return spv_opcode(def) == SpvOpVariable && spv_arg(def, 0) == SpvStorageClassUniformConstant
               ? id
               : local_of(binder, id)->variable;
}

static spv_id copy_for(struct binder *binder, struct spv_inst function, spv_id *variables, uint32_t count)
{
    list_for_each (copy, binder->copies)
        if (copy->function.words == function.words &&
            memcmp(copy->variables, variables, count * sizeof(spv_id)) == 0)
            return copy->id;
    spv_id id = spv_new_id(binder->b);
    if (binder->copies.count == MOST_COPIES)
        spv_fail(binder->b, "it would need more than the limit of %d copies of functions", MOST_COPIES);
    else if (!list_push(binder->copies, (struct copy){function, id, variables}))
        spv_fail_memory(binder->b);
    return id;
}

static void write_call(struct binder *binder, struct spv_inst call)
{
    struct spv_builder *b = binder->b;
    struct spv_inst function = spv_def(b, spv_arg(call, 0));
    uint32_t count = spv_arg_count(spv_def(b, spv_arg(function, 1))), kept = 1;
    spv_id *variables = spv_alloc(b, count, sizeof(spv_id)), *args = spv_alloc(b, count, sizeof(spv_id));
    if (!variables || !args)
        return;
    for (uint32_t i = 1; i < count; i++)
        if (!(variables[i] = variable_behind(binder, spv_arg(call, i))))
            args[kept++] = name_of(binder, spv_arg(call, i));
    args[0] = copy_for(binder, function, variables, count);
    spv_insert(b, b->cursor, SpvOpFunctionCall, spv_result_type(call), name_of(binder, spv_result(call)),
               args, kept);
}

static void write_renamed(struct binder *binder, struct spv_inst inst)
{
    struct spv_builder *b = binder->b;
    const struct spv_op_info *info = spv_known_op(b, inst);
    uint32_t count = spv_arg_count(inst), *args = spv_alloc(b, count, sizeof(uint32_t));
    if (!args)
        return;
    for (uint32_t i = 0; i < count; i++)
        args[i] = spv_is_id_operand(info, i) ? name_of(binder, spv_arg(inst, i)) : spv_arg(inst, i);
    for (uint32_t i = 1; spv_opcode(inst) == SpvOpSwitch && i < spv_target_count(b, inst); i++)
        args[spv_target_arg(b, inst, i)] = name_of(binder, spv_arg(inst, spv_target_arg(b, inst, i)));
    spv_insert(b, b->cursor, spv_opcode(inst), spv_result_type(inst), name_of(binder, spv_result(inst)), args,
               count);
}

static struct spv_inst end_of(const struct spv_builder *b, struct spv_inst function)
{
    spv_for_each_in (inst, function, spv_end(b->module))
        if (spv_opcode(inst) == SpvOpFunctionEnd)
            return spv_next(inst);
    return spv_end(b->module);
}

/* Gives each of the function's ids a name in the copy, and returns the copy's type. */
static spv_id name_ids(struct binder *binder, struct copy copy)
{
    struct spv_builder *b = binder->b;
    uint32_t count = spv_arg_count(spv_def(b, spv_arg(copy.function, 1))), parameter = 1, kept = 1;
    spv_id *types = spv_alloc(b, count, sizeof(spv_id));
    if (!types)
        return 0;
    types[0] = spv_result_type(copy.function);
    *local_of(binder, spv_result(copy.function)) = (struct local){.copy = copy.id, .name = copy.id};
    spv_for_each_in (inst, spv_next(copy.function), end_of(b, copy.function)) {
        bool is_parameter = spv_opcode(inst) == SpvOpFunctionParameter && parameter < count;
        spv_id variable = is_parameter ? copy.variables[parameter++] : 0;
        if (is_parameter && !variable)
            types[kept++] = spv_result_type(inst);
        bool is_variable = variable && !spv_is_handle_type(b, spv_result_type(inst));
        if (spv_slot(b, spv_result(inst)))
            *local_of(binder, spv_result(inst)) = (struct local){
                .copy = copy.id, .name = is_variable ? variable : spv_new_id(b), .variable = variable};
    }
    return spv_intern(b, SpvOpTypeFunction, 0, types, kept);
}

static void copy_decorations(struct binder *binder, spv_id copy)
{
    struct spv_builder *b = binder->b;
    b->cursor = spv_section(b, SPV_SECTION_DECORATIONS);
    spv_for_each_in (inst, spv_after_modes(b->module), spv_functions(b->module)) {
        const struct local *target = local_of(binder, spv_arg(inst, 0));
        if (spv_opcode(inst) == SpvOpDecorate && target->copy == copy && !target->variable)
            write_renamed(binder, inst);
    }
}

/* A handle that came by value is loaded where the function's variables end. */
static void load_handles(struct binder *binder, struct spv_inst function, struct spv_inst body)
{
    spv_for_each_in (inst, spv_next(function), body) {
        const struct local *local = local_of(binder, spv_result(inst));
        if (local->variable && local->name != local->variable)
            spv_emit_as(binder->b, local->name, SpvOpLoad, spv_result_type(inst), local->variable);
    }
}

static void write_copy(struct binder *binder, struct copy copy)
{
    struct spv_builder *b = binder->b;
    spv_id type = name_ids(binder, copy);
    copy_decorations(binder, copy.id);
    spv_cursor start = spv_function_start(b, copy.function);
    b->cursor = spv_before(b, spv_end(b->module));
    spv_emit_as(b, copy.id, SpvOpFunction, spv_result_type(copy.function), spv_arg(copy.function, 0), type);
    spv_for_each_in (inst, spv_next(copy.function), end_of(b, copy.function)) {
        if (passes_handle(b, inst))
            write_call(binder, inst);
        else if (!local_of(binder, spv_result(inst))->variable)
            write_renamed(binder, inst);
        if (spv_after(b, inst) == start)
            load_handles(binder, copy.function, inst);
    }
}

/* Removes the functions that take handles, and points the others' calls at copies. */
static void remove_originals(struct binder *binder)
{
    struct spv_builder *b = binder->b;
    bool goes = false;
    spv_for_each_in (inst, spv_functions(b->module), spv_end(b->module)) {
        goes = spv_opcode(inst) == SpvOpFunction ? takes_handle(b, inst) : goes;
        if (!goes && !passes_handle(b, inst))
            continue;
        b->cursor = spv_before(b, inst);
        if (!goes)
            write_call(binder, inst);
        local_of(binder, spv_result(inst))->is_gone = goes && spv_result(inst);
        spv_remove(b, inst);
    }
    spv_for_each_in (inst, spv_after_modes(b->module), spv_functions(b->module))
        if ((spv_opcode(inst) == SpvOpName || spv_opcode(inst) == SpvOpDecorate) &&
            local_of(binder, spv_arg(inst, 0))->is_gone)
            spv_remove(b, inst);
}

static void bind_handle_arguments(struct spv_builder *b)
{
    struct binder binder = {.b = b, .locals = spv_alloc(b, spv_slot_count(b), sizeof(struct local))};
    if (binder.locals)
        remove_originals(&binder);
    for (size_t i = 0; i < binder.copies.count && !spv_failed(b); i++)
        write_copy(&binder, binder.copies.items[i]);
    list_free(binder.copies);
}

static bool applies(const struct spv_module *module)
{
    return !module->is_kernel && spv_has_opcode(module, SpvOpFunctionParameter) &&
           !spv_has_opcode(module, SpvOpDecorationGroup) && !spv_has_capability(module, SpvCapabilityLinkage);
}

const struct pass pass_bind_handle_arguments = {
    .summary =
        "Have a shader's functions name their images and samplers, in place of taking them as arguments",
    .applies = applies,
    .run = bind_handle_arguments,
};
