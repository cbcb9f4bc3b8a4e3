#include "cli/common/cli.h"
#include "cli/verify/judge/inquiry.h"

static const struct side *find_witness(struct inquiry *q)
{
    const struct symptom *symptom = &q->search.symptoms[0];
    struct trial *trial = q->trial;
    /* What the specification leaves undefined, two processors of one kind may well do alike. */
    if (q->simulation.clearance == CLEAR && !q->is_slight &&
        compare_in(trial, &q->simulation.result, replay(trial, trial->suspect, q->meeting.plain)).likeness <=
            LIKE_CLOSE)
        return NULL;
    list_for_each (other, q->references)
        if (*other != q->meeting.reference && is_right_on(&q->search, *other, symptom))
            return *other;
    return NULL;
}

/* What else could explain the difference, though no test has shown that it does; NULL if nothing. */
static const char *find_doubt(struct inquiry *q)
{
    const struct traits *traits = trial_traits(q->trial);
    if (replay(q->trial, q->trial->suspect, q->meeting.plain)->ending != LAUNCH_DONE)
        return NULL;
    if (q->meeting.has_other_groups)
        return "the two drivers may choose different local sizes";
    if (q->meeting.has_other_subgroups)
        return "the two drivers' sub-groups differ in size";
    if (traits->has_atomics && !can_test_order(traits))
        return "the order of its atomics may explain the difference";
    if (!q->is_slight && may_round_freely(q->trial, &q->meeting) && is_sensitive(q->trial, &q->meeting))
        return "it magnifies rounding errors, and the two sides could not be made to round alike";
    return NULL;
}

/* Options and variables change rounding and the order of work-items too, so where those matter only a patch
 * is evidence. */
void convict(struct inquiry *q)
{
    struct judgement *j = &q->judgement;
    const struct traits *traits = trial_traits(q->trial);
    const char *doubt = find_doubt(q);
    bool is_excusable =
        q->is_slight && (may_round_freely(q->trial, &q->meeting) || !q->meeting.in_strict.misrounded);
    bool is_delicate =
        doubt || is_excusable || traits->uses_atomic_result || (!q->is_slight && q->search.symptom_count > 1);
    j->cure = search_cures(&q->search);
    if (j->cure && cure_cost(j->cure) > COST_PATCH && (doubt || is_excusable))
        j->cure = NULL;
    show(q, j->cure ? *q->search.cured : q->search.symptoms[q->search.symptom_count - 1]);
    bool is_cure_proof = j->cure && cure_cost(j->cure) != COST_CHANGED_RESULTS &&
                         (!is_delicate || cure_cost(j->cure) == COST_PATCH);
    j->witness = is_delicate ? NULL : find_witness(q);
    bool is_proven =
        !doubt && ((is_cure_proof && j->is_cleared) || (j->witness && q->simulation.clearance == CLEAR));

    AUTO_TEXT struct text reason = {0};
    if (j->cure)
        text_join(&reason, "; ", format("%s cures it", cure_names(j->cure)));
    if (j->witness)
        text_join(&reason, "; ",
                  format("%s agrees with %s", j->witness->driver->title, j->reference->driver->title));
    if (!j->cure && !j->witness)
        text_add(&reason, q->trial->suspect->driver
                              ? "no cure or second reference shows who is wrong"
                              : "no stored cure or second reference shows who is wrong");
    text_join(&reason, "; ",
              q->simulation.clearance == CLEAR ? "Oclgrind finds no fault in the kernel"
              : j->is_cleared                  ? "Oclgrind finds no fault in its first and last groups"
                              : format("the kernel is not cleared: %s", q->simulation.finding));
    if (j->needs_full_fences)
        text_add(&reason, " with full fences at its barriers, where the difference stays");
    if (doubt || (is_delicate && !is_proven && (j->cure || traits->uses_atomic_result)))
        text_join(&reason, "; ", doubt ? doubt : "rounding or the order of atomics may be all that differs");

    if (is_proven || j->cure || !(doubt || is_excusable))
        rule(q, is_proven ? RULING_DRIVER_FAULT : RULING_DIFFERS, keep(&reason).start);
    else
        rule(q, doubt ? RULING_SKIPPED : RULING_PRECISION,
             doubt ? format("it differs, but %s", doubt) : "close, even when built strictly");
}
