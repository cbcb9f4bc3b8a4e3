/* Old PoCL is sure to be right only about a barrier that stands alone at the top of a loop. So a function
 * becomes that loop: where it had a barrier, it notes the place and goes to the top, and after the barrier
 * there it jumps back to that place. one-barrier.cl has the code. */
#include "patches/barriers/resumption.h"
#include "patches/pass.h"

/* Returns whether any kernel is to be changed. */
static bool judge_kernels(struct resumption *r)
{
    bool is_needed = false;
    list_for_each (function, r->skeleton.tree.functions) {
        struct shapes shapes = skeleton_shapes(&r->skeleton, function);
        uint8_t *marks = marks_of(r, function);
        r->edits->needs_prelude |= shapes.has_steered_barrier;
        if (shapes.has_barrier && (*marks & MEETS) && (shapes.is_tangled || shapes.has_open_loop)) {
            *marks |= RESUMES;
            is_needed = true;
        }
    }
    return is_needed;
}

static void edit_source(struct edits *edits)
{
    if (!source_meets(edits->survey, MEETS_GROUP))
        return;
    AUTO_RESUMPTION struct resumption r;
    if (!resumption_start(&r, edits) || !judge_kernels(&r))
        return;
    size_t count_before = edits->list.count;
    const char *problem = survey_may_use(edits->survey, span_of("__COUNTER__"))
                              ? "it uses __COUNTER__, which the fix needs for itself"
                              : resumption_write(&r);
    if (problem) {
        edits->problem = problem;
        edits->list.count = count_before;
    }
}

const struct pass pass_one_barrier = {
    .summary = "Give each function of a tangled kernel one barrier, after which it resumes where it was",
    .edit = edit_source,
};
