/* Chooses the steps that cover a piece of code, runs their patches, and notes what came of each. */
#include "engine/core/events.h"
#include "engine/core/program.h"
#include "engine/mend/marker.h"
#include "engine/mend/ptx.h"
#include "engine/mend/source_route.h"
#include "engine/quirks/facts.h"

bool program_run_out_of_memory(struct program *program)
{
    warn_out_of_memory();
    program->account.is_incomplete = true;
    return false;
}

static bool has_form(const struct step *step, enum route route)
{
    if (step->patch && route == ROUTE_PTX)
        return step->patch->ptx != NULL;
    return !step->patch ||
           (route == ROUTE_SOURCE ? patch_takes_source(step->patch) : patch_takes_spirv(step->patch));
}

bool patch_acts_on_binaries(const struct patch *patch, uint32_t facts)
{
    if (facts & FACT_SPIRV_BINARIES)
        return patch_takes_spirv(patch) && !patch_takes_source(patch);
    return facts & FACT_PTX_BINARIES && patch->ptx;
}

/* A quirk may name one patch for each route. */
static bool fix_has_form(const struct program *program, const struct choice *choice, enum route route)
{
    list_for_each (other, program->choices)
        if ((other == choice || (choice->step->quirk && other->step->quirk == choice->step->quirk)) &&
            other->step->patch && has_form(other->step, route))
            return true;
    return false;
}

/* With a patch, the warning is only for the kernels that the patch suspects. */
static bool only_warns(const struct step *step)
{
    return !step->patch && step->quirk->values[KEY_WARNING] && !step->quirk->values[KEY_PATCH];
}

bool program_choose(struct program *program, const struct plan_list *plans, const struct code_facts *facts)
{
    if (facts->kernels != program->account.kernels.data && !program->account.kernels.length &&
        *facts->kernels)
        text_add(&program->account.kernels, facts->kernels);
    list_for_each (plan, *plans) {
        for (const struct step *step = (*plan)->steps; step < (*plan)->steps + (*plan)->step_count; step++) {
            bool covers = !step->quirk || (quirk_covers_route(step->quirk, facts->route) &&
                                           (!step->has_limits || quirk_covers_code(step->quirk, facts)));
            if (covers && !step_gives_way(step) &&
                !list_push(program->choices, (struct choice){.plan = *plan, .step = step}))
                return program_run_out_of_memory(program);
        }
    }
    list_for_each (choice, program->choices) {
        if (facts->route == ROUTE_BINARY)
            break;
        if (only_warns(choice->step))
            account_note(&program->account, choice->plan, choice->step, OUTCOME_NO_CURE, NULL);
        else if (!has_form(choice->step, facts->route) && !fix_has_form(program, choice, facts->route))
            account_note(&program->account, choice->plan, choice->step, OUTCOME_NO_FORM, NULL);
    }
    return true;
}

void program_note(struct program *program, const struct patch *patch, enum outcome outcome,
                  const char *detail)
{
    list_for_each (choice, program->choices) {
        if (choice->step->patch != patch)
            continue;
        account_note(&program->account, choice->plan, choice->step, outcome, detail);
        if (outcome == OUTCOME_MENDED)
            step_add_names(choice->step, &program->quirks, &program->patches);
    }
}

/* Several quirks, and several devices, may ask for one patch. */
static const struct choice *first_choice_of(const struct program *program, const struct patch *patch)
{
    list_for_each (choice, program->choices)
        if (choice->step->patch == patch)
            return choice;
    return NULL;
}

/* The patch has now seen the code by some route. What it did by another stands. */
static void note_idle(struct program *program, const struct patch *patch)
{
    list_for_each (choice, program->choices) {
        enum outcome outcome = choice->step->patch == patch ? account_outcome(&program->account, choice->step)
                                                            : OUTCOME_NOT_NEEDED;
        if (outcome == OUTCOME_NO_FORM || outcome == OUTCOME_BINARY)
            account_note(&program->account, choice->plan, choice->step, OUTCOME_NOT_NEEDED, NULL);
    }
}

void program_note_job(struct program *program, const struct job *job)
{
    if (job->changed)
        program_note(program, job->patch, OUTCOME_MENDED, NULL);
    else
        note_idle(program, job->patch);
    if (job->suspects[0])
        program_note(program, job->patch, OUTCOME_NO_CURE, job->suspects);
    if (!job->problem[0] || job->suspects[0])
        return;
    AUTO_TEXT struct text detail = {0};
    text_printf(&detail, "patch %s left %s as it was: %s", job->patch->name,
                job->failed ? "a module" : "an instruction", job->problem);
    program_note(program, job->patch, OUTCOME_UNFINISHED, text_string(&detail));
}

/* Most modules need nothing, and have nothing to be noted. */
static bool can_pass(const struct program *program, const struct spv_module *module)
{
    list_for_each (choice, program->choices)
        if (choice->step->patch && pipeline_may_change(choice->step->patch, module))
            return false;
    return program->route == ROUTE_SPIRV && !*marker_patches(module);
}

void *program_patch_module(struct program *program, const struct spv_module *module, size_t *size)
{
    if (can_pass(program, module))
        return NULL;
    /* Jobs are large, so no room to spare. */
    LIST(struct job) jobs = {calloc(program->choices.count, sizeof(struct job)), 0, 0};
    jobs.capacity = jobs.items ? program->choices.count : 0;
    uint32_t features = SPV_ALL_FEATURES;
    bool has_memory = true;
    list_for_each (choice, program->choices) {
        const struct patch *patch = choice->step->patch;
        features &= choice->plan->device.features;
        if (patch && patch_takes_spirv(patch) && first_choice_of(program, patch) == choice)
            has_memory &= list_push(jobs, (struct job){.patch = patch});
    }
    if (!has_memory)
        program_run_out_of_memory(program);
    void *code =
        has_memory && jobs.count ? pipeline_run(module, features, jobs.items, jobs.count, size) : NULL;
    const char *earlier_patches = jobs.count ? marker_patches(module) : "";
    list_for_each (job, jobs) {
        program_note_job(program, job);
        if (!job->changed && words_contain(earlier_patches, job->patch->name))
            program_note(program, job->patch, OUTCOME_MENDED_EARLIER, NULL);
    }
    list_free(jobs);
    return code;
}

void *program_patch_ptx(struct program *program, struct span code, size_t *size)
{
    LIST(struct job) jobs = {0};
    bool has_memory = true;
    list_for_each (choice, program->choices) {
        const struct patch *patch = choice->step->patch;
        if (patch && patch->ptx && first_choice_of(program, patch) == choice)
            has_memory &= list_push(jobs, (struct job){.patch = patch});
    }
    AUTO_TEXT struct text earlier = {0};
    void *mended = has_memory && jobs.count ? ptx_mend(code, jobs.items, jobs.count, size, &earlier) : NULL;
    if (!has_memory || earlier.failed)
        program_run_out_of_memory(program);
    list_for_each (job, jobs) {
        program_note_job(program, job);
        if (words_contain(earlier.data, job->patch->name))
            program_note(program, job->patch, OUTCOME_MENDED_EARLIER, NULL);
    }
    list_free(jobs);
    return mended;
}
