/* A driver that demangles kernels' names leaves one alone that does not start with "_Z". */
#include "engine/spirv/aliases.h"
#include "patches/pass.h"

static bool is_mangled_kernel(struct spv_inst inst)
{
    return spv_opcode(inst) == SpvOpEntryPoint && spv_arg(inst, 0) == SpvExecutionModelKernel &&
           has_prefix(spv_string_arg(inst, 2), "_Z");
}

static void alias_mangled_kernels(struct spv_builder *b)
{
    spv_for_each_in (inst, spv_begin(b->module), spv_after_modes(b->module)) {
        if (!is_mangled_kernel(inst))
            continue;
        struct entry_point entry = spv_read_entry_point(inst);
        entry.tag = "m";
        b->cursor = spv_before(b, inst);
        spv_emit_kernel_entry(b, entry);
        spv_remove(b, inst);
    }
}

const struct pass pass_alias_mangled_kernels = {
    .summary = "Give the driver another name for a kernel whose own is mangled",
    .gives_aliases = true,
    .run = alias_mangled_kernels,
};
