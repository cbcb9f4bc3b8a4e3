#include "cli/verify/judge/judge.h"

#include "cli/common/cli.h"
#include "cli/verify/judge/inquiry.h"

#include <string.h>

#define OCLGRIND_SECONDS 15.0

enum {
    REPEATS = 2
};

const char *ruling_name(enum ruling ruling)
{
    static const char *const NAMES[] = {"driver-fault", "program-fault", "differs", "unsteady",
                                        "skipped",      "precision",     "agrees"};
    return NAMES[ruling];
}

/* Accord with another version of the suspect's own driver counts only when no other driver ran the launch. */
static void meet_references(struct inquiry *q)
{
    const struct device *own = q->trial->suspect->device;
    q->meeting = (struct meeting){.accord = ACCORD_UNKNOWN, .reason = "there is no second driver"};
    list_for_each (reference, q->references) {
        struct meeting *first = &q->meeting;
        if (first->accord > ACCORD_UNKNOWN ||
            (first->accord == ACCORD_NONE && is_same_family((*reference)->device, own)))
            break;
        struct meeting meeting = meet(q->trial, *reference);
        if (first->accord == ACCORD_NONE && meeting.accord > ACCORD_UNKNOWN)
            meeting.reason = format("with %s; %s gives other values", (*reference)->driver->title,
                                    first->reference->driver->title);
        if (!first->reference || meeting.accord > ACCORD_UNKNOWN ||
            (first->accord == ACCORD_UNKNOWN && meeting.accord == ACCORD_NONE))
            *first = meeting;
    }
}

/* Much code orders global memory with a local fence. That is a race, but not the cause if the difference
 * outlasts full fences. */
static void excuse_weak_fences(struct inquiry *q)
{
    struct variant fenced = q->meeting.plain;
    fenced.has_full_fences = true;
    if (!strstr(q->simulation.finding, "data race") || !trial_traits(q->trial)->is_source ||
        q->meeting.in_plain.likeness != LIKE_FAR)
        return;
    struct simulation second = simulate_launch(&q->trial->saved.launch, fenced, OCLGRIND_SECONDS, true);
    const struct launch_result *found =
        second.clearance >= PARTLY_CLEAR ? replay(q->trial, q->trial->suspect, fenced) : NULL;
    if (found && found->ending == LAUNCH_DONE &&
        compare_in(q->trial, found, replay(q->trial, q->meeting.reference, fenced)).likeness == LIKE_FAR) {
        launch_result_free(&q->simulation.result);
        q->simulation = second;
        q->judgement.needs_full_fences = true;
    } else {
        launch_result_free(&second.result);
    }
}

static void consult_oclgrind(struct inquiry *q)
{
    if (q->trial->session->show_step)
        q->trial->session->show_step("Oclgrind");
    q->simulation = simulate_launch(&q->trial->saved.launch, q->meeting.plain, OCLGRIND_SECONDS, true);
    excuse_weak_fences(q);
    q->judgement.is_cleared = q->simulation.clearance >= PARTLY_CLEAR;
    if (q->simulation.clearance == FAULTY)
        rule(q, RULING_PROGRAM_FAULT, format("Oclgrind: %s", q->simulation.finding));
}

static bool varies_on(struct inquiry *q, struct side *side, uint32_t first_repeat)
{
    struct variant variant = q->meeting.plain;
    variant.repeat = first_repeat;
    const struct launch_result *first = replay(q->trial, side, variant);
    for (variant.repeat++; first->ending == LAUNCH_DONE && variant.repeat <= REPEATS; variant.repeat++) {
        const struct launch_result *again = replay(q->trial, side, variant);
        if (again->ending != LAUNCH_FAILED &&
            compare_in(q->trial, again, first).likeness > (q->is_slight ? LIKE_OTHER_NANS : LIKE_CLOSE))
            return true;
    }
    return false;
}

static bool depends_on_order(struct inquiry *q)
{
    struct variant reversed = q->meeting.plain;
    reversed.is_reversed = true;
    const struct launch_result *result = replay(q->trial, q->meeting.reference, reversed);
    return result->ending == LAUNCH_DONE &&
           compare_in(q->trial, result, replay(q->trial, q->meeting.reference, q->meeting.plain)).likeness ==
               LIKE_FAR;
}

/* Why no run can be held against another; NULL if they can. */
static const char *find_unsteadiness(struct inquiry *q)
{
    const struct traits *traits = trial_traits(q->trial);
    if (varies_on(q, q->meeting.reference, 0))
        return format("its runs on %s differ", q->meeting.reference->driver->title);
    if (traits->has_atomics && varies_on(q, q->trial->suspect, 0))
        return "its runs differ, and it has atomics";
    if (traits->has_atomics && can_test_order(traits) && depends_on_order(q))
        return "it has atomics, and its results change with the order of its work-items";
    return NULL;
}

static void list_symptoms(struct inquiry *q)
{
    const struct meeting *m = &q->meeting;
    struct search *search = &q->search;
    *search = (struct search){q->trial, .reference = m->reference};
    q->is_slight = m->has_strict && m->in_strict.likeness == LIKE_CLOSE;
    if (m->in_plain.likeness == LIKE_FAR && !q->is_slight)
        search->symptoms[search->symptom_count++] = (struct symptom){m->plain, LIKE_CLOSE};
    if (m->has_strict && m->accord == ACCORD_NONE && (!search->symptom_count || is_sensitive(q->trial, m)))
        search->symptoms[search->symptom_count++] =
            (struct symptom){m->strict, q->is_slight ? LIKE_OTHER_NANS : LIKE_CLOSE};
    show(q, search->symptoms[0]);
}

/* The program got something else than a replay gets, so a cure would have nothing to cure. */
static bool is_only_recorded_odd(struct inquiry *q)
{
    const struct symptom *symptom = &q->search.symptoms[0];
    struct variant again = symptom->variant;
    again.repeat = 1;
    return compare_in(q->trial, replay(q->trial, q->trial->suspect, again),
                      replay(q->trial, q->meeting.reference, symptom->variant))
               .likeness <= symptom->right;
}

static void examine(struct inquiry *q, enum ruling known)
{
    struct trial *trial = q->trial;
    bool varies = varies_on(q, trial->suspect, 0);
    if (varies && trial->saved.has_variables && !varies_on(q, trial->suspect, 1)) {
        rule(q, RULING_SKIPPED, "it depends on variables at program scope, which are not saved");
        return;
    }
    const char *unsteadiness = find_unsteadiness(q);
    rule(q, RULING_UNSTEADY, unsteadiness ? unsteadiness : "its runs differ");
    if (unsteadiness && known == RULING_UNSTEADY)
        return;
    consult_oclgrind(q);
    if (q->simulation.clearance == FAULTY || unsteadiness)
        return;
    bool is_odd = is_only_recorded_odd(q);
    if (is_odd && q->judgement.is_cleared && trial->saved.is_alone)
        rule(q, RULING_DIFFERS, "a replay on the same driver is right, and the program's own run was not");
    else if (is_odd)
        rule(q, RULING_UNSTEADY,
             "the program's own run differs from its replays; another queue may have written to its buffers");
    if (is_odd)
        return;
    struct judgement unsteady = q->judgement;
    convict(q);
    if (varies && !q->judgement.cure && !q->judgement.is_cleared)
        q->judgement = unsteady;
}

/* A strict build is other code, which a fault may pass by. */
static void seek_hidden_fault(struct inquiry *q)
{
    const struct meeting *m = &q->meeting;
    struct trial *trial = q->trial;
    if (m->in_plain.likeness != LIKE_FAR || !m->has_strict || trial->traits.has_atomics ||
        has_relaxed_math(trial->saved.launch.build) || is_sensitive(trial, m))
        return;
    struct judgement precision = q->judgement;
    list_symptoms(q);
    examine(q, RULING_AGREES);
    const struct side *cure = q->judgement.cure;
    bool is_own_fault = q->judgement.ruling == RULING_PROGRAM_FAULT || q->judgement.ruling == RULING_UNSTEADY;
    if (!(cure && cure_cost(cure) <= COST_VARIABLE) && !(is_own_fault && !trial->traits.has_inexact) &&
        !is_only_recorded_odd(q))
        q->judgement = precision;
}

static void decide(struct inquiry *q, enum ruling known)
{
    struct trial *trial = q->trial;
    const struct launch_result *own = replay(trial, trial->suspect, (struct variant){0});
    if (own->ending == LAUNCH_FAILED || own->ending == LAUNCH_REFUSED) {
        rule(q, RULING_SKIPPED,
             format("its results were not saved, and %s", describe_ending(trial->suspect, own)));
        return;
    }
    meet_references(q);
    const struct meeting *m = &q->meeting;
    if (m->accord == ACCORD_UNKNOWN) {
        rule(q, RULING_SKIPPED, m->reason);
        if (m->reference && known > RULING_DIFFERS &&
            replay(trial, m->reference, m->plain)->ending == LAUNCH_CRASHED)
            consult_oclgrind(q);
        /* Only an access out of bounds explains a crash. */
        if (q->simulation.clearance == FAULTY && !has_prefix(q->simulation.finding, "Invalid"))
            rule(q, RULING_SKIPPED, m->reason);
    } else if (m->accord != ACCORD_NONE) {
        show(q, (struct symptom){.variant = m->plain});
        rule(q, m->accord == ACCORD_AGREES ? RULING_AGREES : RULING_PRECISION, m->reason);
        if (known > RULING_DIFFERS)
            seek_hidden_fault(q);
    } else {
        list_symptoms(q);
        if (known <= RULING_DIFFERS)
            rule(q, q->is_slight ? RULING_PRECISION : known, "");
        else
            examine(q, known);
    }
}

/* Programs try builds that are meant to fail, so only a cure makes one a finding. */
static void decide_on_build(struct inquiry *q)
{
    struct trial *trial = q->trial;
    const struct launch_result *own = replay(trial, trial->suspect, (struct variant){0});
    rule(q, RULING_COUNT, "");
    list_for_each (reference, q->references) {
        if (own->ending == LAUNCH_DONE || own->ending == LAUNCH_FAILED ||
            replay(trial, *reference, (struct variant){0})->ending != LAUNCH_DONE)
            continue;
        q->search = (struct search){trial, *reference, .symptom_count = 1};
        q->judgement.reference = *reference;
        q->judgement.cure = search_cures(&q->search);
        if (q->judgement.cure)
            rule(q, RULING_DIFFERS,
                 format("%s; %s builds it, and %s cures it", describe_ending(trial->suspect, own),
                        (*reference)->driver->title, cure_names(q->judgement.cure)));
        return;
    }
}

struct judgement judge_launch(struct trial *trial, enum ruling known)
{
    struct inquiry q = {trial, .references = references_of(trial)};
    if (is_only_a_build(&trial->saved.launch))
        decide_on_build(&q);
    else
        decide(&q, known);
    launch_result_free(&q.simulation.result);
    list_free(q.references);
    return q.judgement;
}
