/* Tries the cures on the findings' probes: cheapest first, and with one process for each cure and device. */
#include "cli/common/cli.h"
#include "cli/common/scratch.h"
#include "cli/fixes/choices.h"
#include "cli/fixes/cures.h"
#include "cli/fixes/standing.h"
#include "cli/hunt/state.h"
#include "cli/launch/client.h"
#include "cli/probe_file/probe.h"
#include "engine/base/file.h"

#include <string.h>

enum {
    CPU_LIMIT = 15,
    HANG_LIMIT = 4,
};

struct patient {
    struct hunt_finding *finding;
    const struct probe *probe;
    const struct attempt *cured_by;
};

struct attempt {
    struct cure cure;
    const char *rule; /* the text of a new one */
    struct runner *runner;
    LIST(struct patient *) patients;
    struct job *jobs;
};

struct ward {
    struct hunt *hunt;
    const struct found_device *found;
    LIST(struct patient) patients;
    LIST(struct attempt *) attempts; /* of the round in hand */
};

static struct attempt *new_attempt(struct ward *ward, struct cure cure)
{
    struct attempt *attempt = allocate(1, sizeof(*attempt));
    attempt->cure = cure;
    need_memory(list_push(ward->attempts, attempt));
    return attempt;
}

static void start_attempt(struct ward *ward, struct attempt *attempt)
{
    struct runner_setup setup = hunt_runner_setup(ward->found);
    add_trial_variables(&setup.variables, &attempt->cure, 1, &ward->found->device);
    if (attempt->rule) {
        const char *folder = scratch_folder();
        int error =
            put_file(format("%s/%s.rule", folder, attempt->cure.stem), attempt->rule, strlen(attempt->rule));
        if (error)
            die("cannot write a temporary file: %s", strerror(error));
        list_for_each (variable, setup.variables)
            *variable = has_prefix(*variable, "SPVMEND_DB=") ? format("%s:%s", *variable, folder) : *variable;
    }
    attempt->runner = runner_open(&setup);
    attempt->jobs = allocate(attempt->patients.count, sizeof(*attempt->jobs));
    for (size_t i = 0; i < attempt->patients.count; i++) {
        const struct patient *patient = attempt->patients.items[i];
        const struct launch *launch = probe_launch(&ward->hunt->arena, patient->probe);
        need_memory(launch);
        attempt->jobs[i] =
            (struct job){.launch = *launch,
                         .cpu_limit = patient->finding->symptom == SYMPTOM_HANG ? HANG_LIMIT : CPU_LIMIT};
        runner_submit(attempt->runner, &attempt->jobs[i]);
    }
    list_free(setup.variables);
}

static void note_known_quirks(struct hunt_finding *finding, const struct cure *cure,
                              const struct device *device)
{
    list_for_each (quirk, user_library()->database.quirks) {
        bool has_it = false;
        for (enum key key = 0; key < COUNT_OF(quirk->values); key++)
            if (key == KEY_PATCH || key == KEY_VARIABLE || key == KEY_OPTION)
                has_it |= cure->effects.values[key] && quirk->values[key] &&
                          (words_contain(quirk->values[key], cure->effects.values[key]) ||
                           strcmp(quirk->values[key], cure->effects.values[key]) == 0);
        if (has_it && quirk_fits(quirk, device, ROLE_DEVICE) &&
            standing_of(quirk, device, user_settings()).state < QUIRK_ON)
            words_add_once(&finding->known, quirk->id);
    }
}

static void finish_attempt(struct ward *ward, struct attempt *attempt)
{
    runner_close(attempt->runner);
    for (size_t i = 0; i < attempt->patients.count; i++) {
        struct patient *patient = attempt->patients.items[i];
        struct job *job = attempt->jobs ? &attempt->jobs[i] : NULL;
        if (!job || !job->is_done) {
            patient->finding->has_untried_cures = true;
            continue;
        }
        if (job->result.ending == LAUNCH_DONE && probe_is_right(patient->probe, job->result.buffers[0])) {
            patient->cured_by = patient->cured_by ? patient->cured_by : attempt;
            note_known_quirks(patient->finding, &attempt->cure, &ward->found->device);
        }
        launch_result_free(&job->result);
    }
    list_free(attempt->patients);
}

static void run_round(struct ward *ward)
{
    struct hunt *hunt = ward->hunt;
    struct runner **active = allocate(hunt->jobs, sizeof(struct runner *));
    size_t started = 0, count = 0;
    while (!hunt_interruption() && seconds_spent(hunt) < last_second(hunt)) {
        for (; count < hunt->jobs && started < ward->attempts.count; started++) {
            start_attempt(ward, ward->attempts.items[started]);
            active[count++] = ward->attempts.items[started]->runner;
        }
        if (!count)
            break;
        show_progress(format("Trying cures: %s", ward->attempts.items[started - 1]->cure.name));
        const struct job *job = runners_wait(active, count, 1);
        hunt->cpu_seconds += job ? job->result.cpu_seconds : 0;
        list_for_each (attempt, ward->attempts) {
            for (size_t i = 0; i < count; i++) {
                if (active[i] == (*attempt)->runner && !runner_backlog(active[i])) {
                    runner_close(active[i]);
                    (*attempt)->runner = NULL;
                    active[i] = active[--count];
                }
            }
        }
    }
    list_for_each (attempt, ward->attempts)
        finish_attempt(ward, *attempt);
    list_free(ward->attempts);
    show_progress("");
}

/* A driver's variables steer how it treats control flow, so they are spared the faults of single built-ins.
 */
static bool is_worth_trying(const struct patient *patient, const struct cure *cure,
                            const struct device *device)
{
    enum kind kind = patient->finding->first->stream->deck.kind;
    bool is_program = kind == KIND_PROGRAMS || kind == KIND_GROUPS;
    if (cure->cost == COST_VARIABLE ? !is_program && (kind != KIND_EXPRESSIONS || patient->cured_by)
                                    : patient->cured_by != NULL)
        return false;
    return cure_can_change(cure, device, patient->probe->route, patient->probe->code,
                           patient->probe->options);
}

static void add_known_cures(struct ward *ward, const struct cures *cures, enum cost cost)
{
    list_for_each (cure, *cures) {
        struct attempt *attempt = NULL;
        list_for_each (patient, ward->patients) {
            if (cure->cost != cost || !is_worth_trying(patient, cure, &ward->found->device))
                continue;
            attempt = attempt ? attempt : new_attempt(ward, *cure);
            need_memory(list_push(attempt->patients, patient));
        }
    }
}

static void add_new_rules(struct ward *ward)
{
    list_for_each (patient, ward->patients) {
        for_each_word (rule, patient->cured_by ? NULL : patient->finding->rules, "\f") {
            const char *name = format("hide-%08x", (unsigned)hash_bytes(0, rule.start, rule.length)),
                       *text = format("%.*s", SPAN_ARGS(rule));
            if (!rules_parse(&ward->hunt->arena, name, text, &(struct reporter){0}))
                continue;
            struct attempt *attempt = new_attempt(
                ward, (struct cure){format("patch %s", name), name, .effects.values[KEY_PATCH] = name});
            attempt->rule = text;
            need_memory(list_push(attempt->patients, patient));
        }
    }
}

/* Findings that one patch or variable cures are taken to have one cause. */
static void record_cures(struct ward *ward)
{
    list_for_each (patient, ward->patients) {
        struct hunt_finding *finding = patient->finding;
        const struct attempt *attempt = patient->cured_by;
        if (!attempt)
            continue;
        finding->cure = attempt->cure.name;
        finding->rule = attempt->rule;
        finding->patch = attempt->cure.effects.values[KEY_PATCH];
        finding->entry = cure_entry(&attempt->cure, &ward->found->device, "hunt", NULL);
        cure_copy_patch(&attempt->cure, ward->hunt->folder);
        for (struct patient *other = ward->patients.items;
             other < patient && attempt->cure.cost <= COST_VARIABLE; other++) {
            if (other->finding->state == FINDING_GONE || !other->cured_by ||
                strcmp(other->finding->cure, finding->cure) != 0 ||
                other->probe->route != patient->probe->route)
                continue;
            for_each_word (id, finding->known.data, WORD_SEPARATORS)
                words_add_once(&other->finding->known, format("%.*s", SPAN_ARGS(id)));
            merge_findings(ward->hunt, other->finding, finding);
        }
    }
}

static void open_ward(struct ward *ward)
{
    list_for_each (finding, ward->hunt->findings) {
        const struct target *target = (*finding)->first->stream->target;
        if (target->found != ward->found || (*finding)->state == FINDING_GONE)
            continue;
        /* A probe that was never seen to go wrong by itself would be cured by anything. */
        if (((*finding)->has_untried_cures = (*finding)->state != FINDING_REDUCED))
            continue;
        struct reporter reporter = stderr_reporter();
        const struct probe *probe =
            probe_parse(&ward->hunt->arena, route_of(target) == ROUTE_SOURCE ? "probe.cl" : "probe.spvasm",
                        (*finding)->probe, &reporter);
        need_memory(!probe || list_push(ward->patients, (struct patient){*finding, probe, NULL}));
    }
}

void try_cures(struct hunt *hunt)
{
    size_t count = this_machine()->devices.count;
    struct ward *wards = allocate(count, sizeof(*wards));
    for (size_t i = 0; i < count; i++) {
        wards[i] = (struct ward){.hunt = hunt, .found = &this_machine()->devices.items[i]};
        open_ward(&wards[i]);
    }
    for (enum cost cost = 0; cost < COST_COUNT; cost++) {
        for (struct ward *ward = wards; ward < wards + count; ward++) {
            struct cures cures =
                ward->patients.count ? cures_for_device(&ward->found->device) : (struct cures){0};
            if (cost == COST_OPTION)
                add_new_rules(ward);
            add_known_cures(ward, &cures, cost);
            run_round(ward);
            list_free(cures);
        }
    }
    for (struct ward *ward = wards; ward < wards + count; ward++) {
        record_cures(ward);
        list_free(ward->patients);
    }
}
