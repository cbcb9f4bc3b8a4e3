/* A kernel module's program-scope variables move into one buffer. Each function that needs them gets it as a
 * last argument, and a new kernel stores their first values. The OpenCL hooks make the buffer, and hide the
 * rest. */
#include "engine/spirv/aliases.h"
#include "patches/globals_as_argument/places.h"
#include "patches/pass.h"

enum {
    DEEPEST_CONSTANT = 64
};

/* For each slot. */
struct use {
    bool takes_buffer;   /* for a function */
    spv_id buffer, copy; /* what stands for a moved id in the function that has this parameter */
};

struct mover {
    struct spv_builder *b;
    struct place *places;
    struct use *uses;
    spv_id buffer_type;
    spv_id buffer;    /* the parameter of the function at hand */
    spv_cursor start; /* of its body */
};

static bool is_moved(const struct mover *m, spv_id id)
{
    return m->places[spv_slot(m->b, id)].is_moved;
}

static bool takes_buffer(const struct mover *m, spv_id function)
{
    return spv_slot(m->b, function) && m->uses[spv_slot(m->b, function)].takes_buffer;
}

static bool has_moved_operand(const struct mover *m, struct spv_inst inst)
{
    const struct spv_op_info *op = spv_known_op(m->b, inst);
    for (uint32_t i = 0; op && i < spv_arg_count(inst); i++)
        if (spv_is_id_operand(op, i) && is_moved(m, spv_arg(inst, i)))
            return true;
    return false;
}

/* Those that name a variable, and all that call one of those. */
static void find_takers(struct mover *m)
{
    struct spv_builder *b = m->b;
    LIST(struct spv_edge) calls = {0};
    uint32_t function = 0, count = 0, *found = spv_alloc(b, spv_slot_count(b), sizeof(uint32_t));
    spv_for_each_in (inst, spv_functions(b->module), spv_end(b->module)) {
        function = spv_opcode(inst) == SpvOpFunction ? spv_slot(b, spv_result(inst)) : function;
        if (spv_opcode(inst) == SpvOpFunctionCall &&
            !list_push(calls, (struct spv_edge){spv_slot(b, spv_arg(inst, 0)), function}))
            spv_fail_memory(b);
        if (found && !m->uses[function].takes_buffer && has_moved_operand(m, inst))
            m->uses[found[count++] = function].takes_buffer = true;
    }
    struct spv_graph callers;
    bool is_built = spv_graph_build(b, &callers, spv_slot_count(b), calls.items, calls.count, false);
    while (is_built && count) {
        function = found[--count];
        for (uint32_t edge = callers.starts[function]; edge < callers.starts[function + 1]; edge++)
            if (!m->uses[callers.targets[edge]].takes_buffer)
                m->uses[found[count++] = callers.targets[edge]].takes_buffer = true;
    }
    list_free(calls);
}

static spv_id emit_address(struct mover *m, struct spv_inst variable)
{
    struct spv_builder *b = m->b;
    uint32_t word = (uint32_t)(m->places[spv_slot(b, spv_result(variable))].offset / sizeof(uint32_t));
    spv_id address = spv_insert(b, m->start, SpvOpInBoundsPtrAccessChain, m->buffer_type, 0,
                                SPV_WORDS(m->buffer, spv_uint(b, word)));
    return spv_result_type(variable) == m->buffer_type
               ? address
               : spv_insert(b, m->start, SpvOpBitcast, spv_result_type(variable), 0, &address, 1);
}

/* The value of `id` in the function at hand. */
// NOLINTNEXTLINE(misc-no-recursion): it has a limit
static spv_id value_of(struct mover *m, spv_id id, unsigned depth)
{
    struct spv_builder *b = m->b;
    struct use *use = &m->uses[spv_slot(b, id)];
    struct spv_inst def = spv_def(b, id);
    if (!is_moved(m, id) || use->buffer == m->buffer)
        return is_moved(m, id) ? use->copy : id;
    if (depth == DEEPEST_CONSTANT)
        spv_fail(b, "a constant with a variable's address nests deeper than the limit of %d",
                 DEEPEST_CONSTANT);
    uint32_t count = spv_arg_count(def), *args = spv_alloc(b, count, sizeof(uint32_t));
    if (!args)
        return 0;
    for (uint32_t i = 0; i < count; i++)
        args[i] = is_part_of_constant(def, i) ? value_of(m, spv_arg(def, i), depth + 1) : spv_arg(def, i);
    use->buffer = m->buffer;
    return use->copy =
               spv_opcode(def) == SpvOpVariable ? emit_address(m, def)
               : spv_opcode(def) == SpvOpSpecConstantOp
                   ? spv_insert(b, m->start, args[0], spv_result_type(def), 0, args + 1, count - 1)
                   : spv_insert(b, m->start, SpvOpCompositeConstruct, spv_result_type(def), 0, args, count);
}

static void add_parameter(struct mover *m, struct spv_inst function)
{
    struct spv_builder *b = m->b;
    struct spv_inst signature = spv_def(b, spv_arg(function, 1));
    uint32_t count = spv_arg_count(signature), *types = spv_alloc(b, count + 1, sizeof(spv_id));
    m->start = spv_function_start(b, function);
    if (spv_failed(b))
        return;
    for (uint32_t i = 0; i < count; i++)
        types[i] = spv_arg(signature, i);
    types[count] = m->buffer_type;
    spv_replace(b, function, SpvOpFunction, spv_arg(function, 0),
                spv_intern(b, SpvOpTypeFunction, 0, types, count + 1));
    m->buffer = spv_insert(b, spv_before(b, spv_entry_label(b, function)), SpvOpFunctionParameter,
                           m->buffer_type, 0, NULL, 0);
    /* Another unit would call it without the buffer. Now that link fails, and is done again unmended. */
    spv_undecorate(b, spv_result(function), SpvDecorationLinkageAttributes);
}

static void rewrite_instruction(struct mover *m, struct spv_inst inst)
{
    struct spv_builder *b = m->b;
    bool passes_buffer = spv_opcode(inst) == SpvOpFunctionCall && takes_buffer(m, spv_arg(inst, 0));
    if (!passes_buffer && !has_moved_operand(m, inst))
        return;
    if (spv_opcode(inst) == SpvOpVariable) {
        spv_replace(b, inst, SpvOpVariable, spv_arg(inst, 0));
        spv_insert(b, m->start, SpvOpStore, 0, 0,
                   SPV_WORDS(spv_result(inst), value_of(m, spv_arg(inst, 1), 0)));
        return;
    }
    const struct spv_op_info *op = spv_known_op(b, inst);
    uint32_t count = spv_arg_count(inst), *args = spv_modify(b, inst, passes_buffer);
    for (uint32_t i = 0; args && i < count; i++)
        args[i] = spv_is_id_operand(op, i) ? value_of(m, args[i], 0) : args[i];
    if (args && passes_buffer)
        args[count] = m->buffer;
}

static spv_id add_starter(struct mover *m)
{
    struct spv_builder *b = m->b;
    spv_id nothing = 0;
    spv_for_each_in (inst, spv_after_modes(b->module), spv_functions(b->module))
        nothing = spv_opcode(inst) == SpvOpTypeVoid ? spv_result(inst) : nothing;
    spv_id signature = spv_intern(b, SpvOpTypeFunction, 0, SPV_WORDS(nothing, m->buffer_type));
    b->cursor = m->start = spv_before(b, spv_end(b->module));
    spv_id starter = spv_emit(b, SpvOpFunction, nothing, SpvFunctionControlMaskNone, signature);
    m->buffer = spv_emit_bare(b, SpvOpFunctionParameter, m->buffer_type);
    spv_emit_label(b, 0);
    spv_for_each_in (inst, spv_after_modes(b->module), spv_functions(b->module)) {
        uint32_t initialiser = spv_opcode(spv_def(b, spv_arg(inst, 1)));
        if (!is_program_variable(inst) || initialiser == SpvOpNop || initialiser == SpvOpConstantNull)
            continue;
        spv_id address = value_of(m, spv_result(inst), 0), value = value_of(m, spv_arg(inst, 1), 0);
        spv_emit(b, SpvOpStore, 0, address, value);
    }
    spv_emit_bare(b, SpvOpReturn, 0);
    spv_emit_bare(b, SpvOpFunctionEnd, 0);
    return starter;
}

static void rewrite_entry_point(struct mover *m, struct spv_inst inst, const char *tag)
{
    struct entry_point entry = spv_read_entry_point(inst);
    spv_id *kept = spv_alloc(m->b, entry.interface_count, sizeof(spv_id));
    uint32_t count = 0;
    for (uint32_t i = 0; kept && i < entry.interface_count; i++)
        if (!is_moved(m, entry.interface[i]))
            kept[count++] = entry.interface[i];
    m->b->cursor = spv_before(m->b, inst);
    spv_emit_kernel_entry(m->b,
                          (struct entry_point){entry.function, entry.name,
                                               takes_buffer(m, entry.function) ? tag : NULL, kept, count});
    spv_remove(m->b, inst);
}

/* A moved id stays as a null constant, since names and debug information may refer to it. */
static void rewrite_globals(struct mover *m, const char *tag, spv_id starter)
{
    struct spv_builder *b = m->b;
    spv_for_each_in (inst, spv_begin(b->module), spv_functions(b->module)) {
        if (spv_opcode(inst) == SpvOpMemoryModel) {
            b->cursor = spv_after(b, inst);
            spv_emit_kernel_entry(b, (struct entry_point){starter, "", tag, NULL, 0});
        } else if (spv_opcode(inst) == SpvOpEntryPoint) {
            rewrite_entry_point(m, inst, tag);
        } else if (spv_opcode(inst) == SpvOpDecorate && is_moved(m, spv_arg(inst, 0))) {
            spv_remove(b, inst);
        } else if (is_moved(m, spv_result(inst))) {
            spv_replace_words(b, inst, SpvOpConstantNull, NULL, 0);
        }
    }
}

static void globals_as_argument(struct spv_builder *b)
{
    struct mover m = {.b = b,
                      .places = spv_alloc(b, spv_slot_count(b), sizeof(struct place)),
                      .uses = spv_alloc(b, spv_slot_count(b), sizeof(struct use))};
    if (spv_has_capability(b->module, SpvCapabilityDeviceEnqueue) ||
        spv_has_capability(b->module, SpvCapabilityFunctionPointersINTEL))
        spv_fail(b, "it can reach a function without a call");
    uint64_t size = spv_failed(b) ? 0 : place_variables(b, m.places);
    if (spv_failed(b))
        return;
    find_takers(&m);
    m.buffer_type = spv_pointer_type(b, SpvStorageClassCrossWorkgroup, spv_uint_type(b, 1));
    bool is_in_taker = false;
    spv_for_each_in (inst, spv_functions(b->module), spv_end(b->module)) {
        if (spv_opcode(inst) == SpvOpFunction && (is_in_taker = takes_buffer(&m, spv_result(inst))))
            add_parameter(&m, inst);
        else if (is_in_taker && !spv_failed(b))
            rewrite_instruction(&m, inst);
    }
    uint64_t unit = hash_bytes(0, b->module->words, b->module->size * sizeof(uint32_t));
    const char *tag = arena_printf(&b->arena, GLOBALS_TAG, size, unit);
    if (!tag)
        spv_fail_memory(b);
    rewrite_globals(&m, tag, add_starter(&m));
}

static bool has_program_variable(const struct spv_module *module)
{
    if (!module->is_kernel || !spv_has_opcode(module, SpvOpEntryPoint))
        return false;
    spv_for_each_in (inst, spv_after_modes(module), spv_functions(module))
        if (is_program_variable(inst))
            return true;
    return false;
}

const struct pass pass_globals_as_argument = {
    .summary = "Keep a kernel module's program-scope variables in a buffer, which its kernels take as a "
               "hidden argument",
    .gives_aliases = true,
    .applies = has_program_variable,
    .run = globals_as_argument,
};
