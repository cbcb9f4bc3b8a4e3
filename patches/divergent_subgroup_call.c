/* PoCL makes a work-group barrier of every subgroup function, so all subgroups go where the last one goes. No
 * cure is known: this only names the kernels. */
#include "patches/barriers/skeleton.h"
#include "patches/pass.h"

static void suspect_in_module(struct spv_builder *b)
{
    struct shape_finder finder;
    if (!module_meets(b, MEETS_SUBGROUP) || !shape_finder_start(&finder, b))
        return;
    spv_for_each_in (inst, spv_begin(b->module), spv_after_modes(b->module))
        if (spv_opcode(inst) == SpvOpEntryPoint &&
            shapes_of(&finder, spv_arg(inst, 1)).has_divergent_subgroup_call)
            words_add_once(&b->suspects, spv_string_arg(inst, 2));
}

static void suspect_in_source(struct edits *edits)
{
    if (!source_meets(edits->survey, MEETS_SUBGROUP))
        return;
    AUTO_SKELETON struct skeleton skeleton;
    if (!skeleton_make(&skeleton, edits))
        return;
    list_for_each (function, skeleton.tree.functions)
        if (skeleton_shapes(&skeleton, function).has_divergent_subgroup_call)
            suspect_function(edits, function);
}

static bool applies(const struct spv_module *module)
{
    return module->is_kernel;
}

const struct pass pass_divergent_subgroup_call = {
    .summary =
        "Change nothing, but name the kernels in which only some subgroups may call a subgroup function",
    .applies = applies,
    .run = suspect_in_module,
    .edit = suspect_in_source,
};
