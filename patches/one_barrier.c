/* Old PoCL is sure to be right only about a barrier that stands alone at the top of a loop. So a function
 * becomes that loop: where it had a barrier, it notes the place and goes to the top, and after the barrier
 * there it jumps back to that place. one-barrier.cl has the code. */
#include "patches/barriers/resumption.h"
#include "patches/pass.h"

static bool counts_by_one(const struct statement *loop)
{
    for (const struct token *at = loop->all.first + 1; at < loop->all.end; at++)
        if (token_is(at, "++") || (token_is(at, "1") && token_is_among(at - 1, "+= +")))
            return true;
    return false;
}

/* PoCL takes a counter that starts at 0 as the same for all, even after a loop that they leave at different
 * times. It cannot if the loop may be skipped, as most `for` loops may. */
static bool leaks_counter(const struct resumption *r, const struct statement *loop)
{
    if ((loop->kind != STATEMENT_LOOP && loop->kind != STATEMENT_DO) || !loop->body ||
        skeleton_divergence(&r->skeleton, loop->body) != SPV_DIVERGENT)
        return false;
    bool declares_counter =
        loop->start.end - loop->start.first > 1 && loop->start.first[1].kind == TOKEN_NAME;
    return (!declares_counter || stretch_truth(loop->value) == 1) && counts_by_one(loop);
}

static void find_leaks(struct resumption *r)
{
    const struct program_tree *tree = &r->skeleton.tree;
    list_for_each (function, tree->functions)
        for (uint32_t i = function->body->index;
             i < function->end && !(*marks_of(r, function) & LEAKS_COUNTER); i++)
            if (leaks_counter(r, tree->statements.items[i]))
                *marks_of(r, function) |= LEAKS_COUNTER;
    spread_marks(r, LEAKS_COUNTER, TO_CALLERS);
}

/* Returns whether any kernel is to be changed. */
static bool judge_kernels(struct resumption *r)
{
    bool is_needed = false;
    find_leaks(r);
    list_for_each (function, r->skeleton.tree.functions) {
        struct shapes shapes = skeleton_shapes(&r->skeleton, function);
        uint8_t *marks = marks_of(r, function);
        r->edits->needs_prelude |= shapes.has_steered_barrier;
        if (shapes.has_barrier && (*marks & MEETS) &&
            (shapes.is_tangled || shapes.has_open_loop || (*marks & LEAKS_COUNTER))) {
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
