/* Producers wrap a kernel's function in an entry point, and give both one name. No other unit can call the
 * function once its export is gone. */
#include "patches/pass.h"

#include <string.h>

static bool names_another_entry_point(const struct spv_module *module, const char *name, spv_id target)
{
    spv_for_each_in (inst, spv_begin(module), spv_after_modes(module))
        if (spv_opcode(inst) == SpvOpEntryPoint && spv_arg(inst, 1) != target &&
            strcmp(spv_string_arg(inst, 2), name) == 0)
            return true;
    return false;
}

static bool is_export(struct spv_inst inst)
{
    return spv_opcode(inst) == SpvOpDecorate && spv_arg(inst, 1) == SpvDecorationLinkageAttributes &&
           spv_arg(inst, spv_arg_count(inst) - 1) == SpvLinkageTypeExport;
}

static void drop_clashing_names(struct spv_builder *b)
{
    spv_for_each_in (inst, spv_after_modes(b->module), spv_functions(b->module))
        if ((spv_opcode(inst) == SpvOpName || is_export(inst)) &&
            spv_opcode(spv_def(b, spv_arg(inst, 0))) == SpvOpFunction &&
            names_another_entry_point(b->module, spv_string_arg(inst, is_export(inst) ? 2 : 1),
                                      spv_arg(inst, 0)))
            spv_remove(b, inst);
}

const struct pass pass_drop_clashing_names = {
    .summary = "Drop a function's name and export, if an entry point of another function has that name",
    .run = drop_clashing_names,
};
