#include "cli/reduce/oracle.h"

#include "cli/common/cli.h"
#include "cli/verify/judge/oclgrind.h"

#include <string.h>

#define OCLGRIND_SECONDS 5.0
/* A deleted line often makes a loop endless, but Oclgrind meets that first. */
#define HANG_SECONDS 15.0

struct oracle oracle_open(const struct folder *folder, struct session *session, const struct blame *blame)
{
    struct oracle oracle = {folder, session, .blame = blame};
    struct trial trial = {session, .saved = blame->saved};
    trial_begin(&trial);
    if (!trial.suspect->driver)
        die("reduce needs the device that the launch ran on, %s", device_title(trial.suspect->device));
    struct sides references = references_of(&trial);
    list_for_each (side, references)
        if (!oracle.reference || strcmp(device_title((*side)->device), blame->reference) == 0)
            oracle.reference = *side;
    if (!oracle.reference)
        die("reduce needs a second driver, as verify did: name one with --against, or install "
            "pocl-opencl-icd");
    list_free(references);

    struct cures all = cures_for_device(trial.suspect->device);
    list_for_each (cure, all)
        for_each_word (name, blame->cures, "\n")
            need_memory(!span_is(name, cure->name) || list_push(oracle.cures, *cure));
    list_free(all);
    trial_end(&trial);
    return oracle;
}

void oracle_close(struct oracle *oracle)
{
    list_free(oracle->cures);
}

/* The cheapest tests come first. NULL if there is no objection. */
static const char *object_to(struct oracle *oracle, struct trial *trial, const struct simulation *simulation,
                             bool is_first)
{
    const struct symptom *symptom = &oracle->blame->symptom;
    if (simulation->clearance != CLEAR)
        return simulation->finding;
    trial->types = *simulation->result.types ? simulation->result.types : oracle->blame->types;
    const struct launch_result *found = replay(trial, trial->suspect, symptom->variant);
    if (found->ending != oracle->blame->wrong.ending ||
        (oracle->trusts_oclgrind && compare_in(trial, found, &simulation->result).likeness <= symptom->right))
        return "the fault does not show";
    const struct launch_result *wanted = replay(trial, oracle->reference, symptom->variant);
    if (wanted->ending != LAUNCH_DONE)
        return describe_ending(oracle->reference, wanted);
    if (compare_in(trial, found, wanted).likeness <= symptom->right)
        return "the fault does not show";

    /* Oclgrind does not report all that is undefined, but it does not optimise, so its values part there. */
    bool is_oclgrind_right = compare_in(trial, &simulation->result, wanted).likeness <= symptom->right;
    if (oracle->trusts_oclgrind && !is_oclgrind_right)
        return "Oclgrind and the reference differ";
    if (oracle->cures.count &&
        compare_in(
            trial,
            replay(trial, cured_side(trial, oracle->cures.items, oracle->cures.count), symptom->variant),
            wanted)
                .likeness > symptom->right)
        return "the cure does not cure it";
    struct variant fenced = symptom->variant;
    fenced.has_full_fences = true;
    if (oracle->blame->needs_full_fences &&
        compare_in(trial, replay(trial, trial->suspect, fenced), wanted).likeness <= symptom->right)
        return "full fences cure it";
    oracle->trusts_oclgrind |= is_first && is_oclgrind_right;
    return NULL;
}

static void store_reduced(const struct oracle *oracle, struct trial *trial)
{
    const struct blame *blame = oracle->blame;
    struct judgement judgement = {blame->ruling, blame->reason, oracle->reference, blame->symptom,
                                  .needs_full_fences = blame->needs_full_fences};
    judgement.comparison = compare_in(trial, replay(trial, trial->suspect, blame->symptom.variant),
                                      replay(trial, oracle->reference, blame->symptom.variant));
    blame_put(oracle->folder, reduced_name(blame->name), trial, &judgement);
}

bool oracle_accepts(struct oracle *oracle, const struct launch *launch, bool is_first, bool is_best)
{
    struct trial trial = {oracle->session, .saved = oracle->blame->saved};
    trial.saved.launch = *launch;
    trial.time_limit = oracle->blame->wrong.ending == LAUNCH_HUNG ? HANG_SECONDS : 0;
    trial_begin(&trial);
    struct variant variant = oracle->blame->symptom.variant;
    variant.loose_division = true;
    variant.has_full_fences = oracle->blame->needs_full_fences;
    struct simulation simulation = simulate_launch(launch, variant, OCLGRIND_SECONDS, false);
    oracle->objection = object_to(oracle, &trial, &simulation, is_first);
    if (!oracle->objection && is_best)
        store_reduced(oracle, &trial);
    trial_end(&trial);
    launch_result_free(&simulation.result);
    return !oracle->objection;
}
