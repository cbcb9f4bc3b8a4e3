/* The initialiser stays, so a driver that honours it sees one store too many, and drops it. */
#include "patches/pass.h"

static void store_at_entry(struct spv_builder *b, struct spv_inst entry_point)
{
    b->cursor = 0;
    spv_for_each_in (inst, spv_after_modes(b->module), spv_functions(b->module)) {
        if (spv_opcode(inst) != SpvOpVariable || spv_arg(inst, 0) != SpvStorageClassPrivate ||
            !spv_arg(inst, 1) || !spv_entry_point_may_use(b, entry_point, spv_result(inst)))
            continue;
        b->cursor = b->cursor ? b->cursor : spv_function_start(b, spv_def(b, spv_arg(entry_point, 1)));
        spv_emit(b, SpvOpStore, 0, spv_result(inst), spv_arg(inst, 1));
    }
}

static void store_private_initialisers(struct spv_builder *b)
{
    spv_for_each_in (inst, spv_begin(b->module), spv_after_modes(b->module))
        if (spv_opcode(inst) == SpvOpEntryPoint)
            store_at_entry(b, inst);
}

const struct pass pass_store_private_initialisers = {
    .summary = "Store each Private variable's initial value at the start of the shader",
    .run = store_private_initialisers,
};
