/* Where one switch serves all widths, keeping the denormals of halves or doubles keeps those of floats too.
 */
#include "patches/pass.h"

static bool preserves(struct spv_inst inst)
{
    return spv_opcode(inst) == SpvOpExecutionMode && spv_arg(inst, 1) == SpvExecutionModeDenormPreserve;
}

/* A module that wants its floats' denormals loses nothing by that. */
static bool preserves_only_other_widths(const struct spv_module *module)
{
    uint32_t widths = 0;
    spv_for_each_in (inst, spv_begin(module), spv_after_modes(module))
        widths |= preserves(inst) ? spv_arg(inst, 2) : 0;
    return widths && !(widths & 32);
}

static void drop_denormal_modes(struct spv_builder *b)
{
    spv_for_each_in (inst, spv_begin(b->module), spv_after_modes(b->module))
        if (preserves(inst))
            spv_remove(b, inst);
}

const struct pass pass_drop_denormal_modes = {
    .summary =
        "Stop asking for the denormals of halves and doubles to be kept, unless those of floats are too",
    .changes_results = true,
    .applies = preserves_only_other_widths,
    .run = drop_denormal_modes,
};
