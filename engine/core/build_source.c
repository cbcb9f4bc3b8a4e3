#include "engine/core/build_source.h"

#include "engine/core/dump.h"
#include "engine/mend/source_route.h"
#include "engine/quirks/facts.h"

static bool has_part_for(const struct build *build, const struct patch *patch)
{
    list_for_each (part, build->parts)
        if (part->job.patch == patch)
            return true;
    return false;
}

/* Runs the patches of the stage's parts that are on, over the module or else over the source. */
static void *run_stage(struct build *build, const struct source_build *source, struct survey *survey,
                       const struct spv_module *module, size_t *size)
{
    enum stage stage = module ? STAGE_LIFTED : STAGE_SOURCE;
    if (!build_has(build, stage))
        return NULL;
    struct job *jobs = calloc(build->parts.count, sizeof(*jobs));
    size_t count = 0;
    void *code = NULL;
    list_for_each (part, build->parts)
        if (jobs && part->is_on && part->stage == stage)
            jobs[count++].patch = part->job.patch;
    if (jobs)
        code = module ? (void *)pipeline_run(module, source->features, jobs, count, size)
                      : source_route_run(survey, source->features, jobs, count, size);

    count = 0;
    list_for_each (part, build->parts) {
        if (part->is_on && part->stage == stage)
            part->job = jobs ? jobs[count++]
                             : (struct job){part->job.patch, .failed = true, .problem = "out of memory"};
    }
    free(jobs);
    return code;
}

/* No driver can refuse a patch that changed nothing, so it needs no retry. */
static void drop_idle_parts(struct build *build, struct program *program)
{
    size_t kept = 0;
    list_for_each (part, build->parts) {
        if (part->stage == STAGE_SOURCE && !part->job.changed)
            program_note_job(program, &part->job);
        else
            build->parts.items[kept++] = *part;
    }
    build->parts.count = kept;
}

static bool lacks_form(const struct account *account, const struct step *step)
{
    list_for_each (entry, account->entries)
        if (entry->step == step)
            return entry->outcome == OUTCOME_NO_FORM;
    return false;
}

static void add_lifted_parts(struct build *build, const struct survey *survey, struct program *program,
                             bool is_unit)
{
    list_for_each (choice, program->choices) {
        const struct patch *patch = choice->step->patch;
        if (!patch || !patch_takes_spirv(patch) || !(choice->plan->device.facts & FACT_SPIRV_FRONT_END) ||
            !lacks_form(&program->account, choice->step) || has_part_for(build, patch))
            continue;
        if (patch->rules || !patch->pass->source_can_need || survey->blind_spot[0] ||
            patch->pass->source_can_need(survey, is_unit))
            build_add_part(build, program, STAGE_LIFTED, choice->step);
        else
            program_note(program, patch, OUTCOME_NOT_NEEDED, NULL);
    }
}

void build_add_source(struct build *build, struct source_build *source, struct program *program,
                      const struct plan_list *plans, struct source_input input, bool is_unit)
{
    input.text = program_open(program, ROUTE_SOURCE, input.text);
    *source = (struct source_build){.text = input.text, .features = SPV_ALL_FEATURES};
    /* Another copy of the layer has been here, and has set the options too. */
    if (source_is_mended(input.text) && !program->is_override)
        return;

    struct text *kernels = &program->account.kernels;
    bool has_memory = survey_make(&source->survey, &input);
    if (has_memory)
        survey_add_kernels(&source->survey, kernels);
    if (!has_memory || kernels->failed) {
        program_run_out_of_memory(program);
        return;
    }
    program_choose(program, plans,
                   &(struct code_facts){.route = ROUTE_SOURCE, .kernels = text_string(kernels)});
    list_for_each (choice, program->choices) {
        const struct patch *patch = choice->step->patch;
        source->features &= choice->plan->device.features;
        if (patch && patch_takes_source(patch) && !has_part_for(build, patch))
            build_add_part(build, program, STAGE_SOURCE, choice->step);
    }
    build_source_text(build, source);
    drop_idle_parts(build, program);
    add_lifted_parts(build, &source->survey, program, is_unit);
}

struct span build_source_text(struct build *build, struct source_build *source)
{
    bool are_all_on = true;
    list_for_each (part, build->parts)
        are_all_on &= part->is_on || part->stage != STAGE_SOURCE;
    if (!are_all_on || !source->holds_all_parts) {
        free(source->mended);
        source->mended = run_stage(build, source, &source->survey, NULL, &source->size);
        source->holds_all_parts = are_all_on;
    }
    return source->mended ? (struct span){source->mended, source->size} : source->text;
}

void *build_mend_lifted(struct build *build, const struct source_build *source, const struct program *program,
                        const struct spv_module *module, size_t *size)
{
    void *mended = run_stage(build, source, NULL, module, size);
    if (mended)
        dump_file(program->hash, "lifted.spv", mended, *size);
    return mended;
}

void build_record_source(struct source_build *source, struct program *program, const struct plan_list *plans,
                         struct span original)
{
    if (source->mended) {
        free(program->code);
        program->code = source->mended;
        program->size = source->size;
        source->mended = NULL;
    }
    program_record(program, plans, original);
    free(program->code);
    program->code = NULL;
}

void source_build_free(struct source_build *source)
{
    survey_free(&source->survey);
    free(source->mended);
}
