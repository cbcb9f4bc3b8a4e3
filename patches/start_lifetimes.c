/* Intel's CPU vectoriser interleaves the work-items' private arrays, and can then leave one unfilled that the
 * program has filled. It does not do so to an array whose lifetime is marked, as an optimising front end
 * marks them all. The mark costs nothing. */
#include "patches/pass.h"

static bool is_private_aggregate(struct spv_builder *b, struct spv_inst inst)
{
    if (spv_opcode(inst) != SpvOpVariable || spv_arg(inst, 0) != SpvStorageClassFunction)
        return false;
    uint32_t kind = spv_opcode(spv_def(b, spv_pointee_type(b, spv_result(inst))));
    return kind == SpvOpTypeArray || kind == SpvOpTypeStruct;
}

static void start_lifetime(struct spv_builder *b, struct spv_inst function, struct spv_inst variable)
{
    b->cursor = spv_function_start(b, function);
    spv_emit(b, SpvOpLifetimeStart, 0, spv_result(variable), 0);
    /* What it held before the mark is undefined. */
    if (spv_arg_count(variable) > 1) {
        spv_emit(b, SpvOpStore, 0, spv_result(variable), spv_arg(variable, 1));
        spv_replace(b, variable, SpvOpVariable, SpvStorageClassFunction);
    }
}

static void start_lifetimes(struct spv_builder *b)
{
    bool *is_marked = spv_alloc(b, spv_slot_count(b), sizeof(bool));
    if (!is_marked)
        return;
    spv_for_each_in (inst, spv_functions(b->module), spv_end(b->module)) {
        if (spv_opcode(inst) != SpvOpLifetimeStart)
            continue;
        struct spv_inst pointer = spv_def(b, spv_arg(inst, 0));
        is_marked[spv_slot(b, spv_arg(spv_opcode(pointer) == SpvOpBitcast ? pointer : inst, 0))] = true;
    }
    struct spv_inst function = SPV_NO_INST;
    spv_for_each_in (inst, spv_functions(b->module), spv_end(b->module)) {
        if (spv_opcode(inst) == SpvOpFunction)
            function = inst;
        else if (is_private_aggregate(b, inst) && !is_marked[spv_slot(b, spv_result(inst))])
            start_lifetime(b, function, inst);
    }
}

static bool applies(const struct spv_module *module)
{
    return module->is_kernel && spv_has_opcode(module, SpvOpTypeArray);
}

const struct pass pass_start_lifetimes = {
    .summary = "Mark where the lifetime of each private array and struct starts",
    .applies = applies,
    .run = start_lifetimes,
};
