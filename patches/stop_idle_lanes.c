/* llvmpipe runs a group as vectors of work-items. Lanes past the group's width go round loops like the
 * others, but load only zeros. So their vector can wait at more barriers than the rest, and is then never
 * finished. A return that no real work-item takes stops them. */
#include "patches/barriers/skeleton.h"
#include "patches/pass.h"
#include "patches/stop_idle_lanes/shader.h"

static void edit_source(struct edits *edits)
{
    if (!source_meets(edits->survey, MEETS_GROUP))
        return;
    AUTO_SKELETON struct skeleton skeleton;
    if (!skeleton_make_wary_of_memory(&skeleton, edits))
        return;
    size_t count_before = edits->list.count;
    list_for_each (function, skeleton.tree.functions)
        if (function->is_kernel && skeleton_shapes(&skeleton, function).has_divergent_barrier_loop &&
            !edit_after(edits, function->body->all.first, "if (spvmend_is_idle()) return;"))
            edits->problem = "a kernel starts in text that cannot be changed";
    if (edits->list.count > count_before)
        text_add(
            &edits->code,
            "SPVMEND_FUNCTION int spvmend_is_idle(void) { return get_local_id(0) >= get_local_size(0); }\n");
}

const struct pass pass_stop_idle_lanes = {
    .summary = "Return at once in the lanes past the width of the group, where they could go round a loop "
               "with a barrier",
    .applies = shader_can_have_idle_rounds,
    .run = stop_idle_lanes_in_shader,
    .edit = edit_source,
};
