#include "engine/core/program.h"

#include "engine/core/dump.h"
#include "engine/core/events.h"
#include "engine/mend/pipeline.h"

#include <string.h>

bool plans_need_code(const struct plan_list *plans)
{
    list_for_each (plan, *plans)
        if ((*plan)->step_count)
            return true;
    return plans->count && settings_watch_code(process_settings());
}

static bool choose_steps(struct program *program, const struct plan_list *plans,
                         const struct code_facts *facts)
{
    list_for_each (plan, *plans) {
        for (const struct step *step = (*plan)->steps; step < (*plan)->steps + (*plan)->step_count; step++) {
            bool covers = !step->quirk || (quirk_covers_route(step->quirk, facts->route) &&
                                           (!step->has_limits || quirk_covers_code(step->quirk, facts)));
            if (covers && !step_gives_way(step) &&
                !list_push(program->choices, (struct choice){*plan, step, SOURCE_CANNOT_USE}))
                return false;
        }
    }
    return true;
}

/* Several quirks, and several devices, may ask for one patch. */
static const struct choice *first_choice_of(const struct program *program, const struct patch *patch)
{
    list_for_each (choice, program->choices)
        if (choice->step->patch == patch)
            return choice;
    return NULL;
}

static bool add_preludes(struct program *program, struct span source)
{
    struct text mended = {0};
    list_for_each (choice, program->choices) {
        const struct patch *patch = choice->step->patch;
        if (!patch || !patch->prelude)
            continue;
        const struct choice *first = first_choice_of(program, patch);
        choice->use = first == choice ? source_uses(source, patch->prelude) : first->use;
        if (first != choice || choice->use == SOURCE_CANNOT_USE)
            continue;
        source_keep_own_names(source, patch->prelude, &mended);
        prelude_add(&mended, patch->name, patch->prelude);
    }
    if (mended.length)
        prelude_add_source(&mended, source);
    if (mended.failed) {
        text_free(&mended);
        return false;
    }
    program->code = mended.data;
    program->size = mended.length;
    return true;
}

static void report_job(struct program *program, const struct job *job)
{
    if (job->problem[0])
        warn("patch %s left %s as it was: %s", job->patch->name, job->failed ? "a module" : "an instruction",
             job->problem);
    list_for_each (choice, program->choices)
        if (job->changed && choice->step->patch == job->patch)
            step_add_names(choice->step, &program->quirks, &program->patches);
}

static bool run_patches(struct program *program, const struct spv_module *module)
{
    LIST(struct job) jobs = {0};
    uint32_t features = SPV_ALL_FEATURES;
    bool has_memory = true;
    list_for_each (choice, program->choices) {
        const struct patch *patch = choice->step->patch;
        features &= choice->plan->device.features;
        if (patch && patch_takes_spirv(patch) && first_choice_of(program, patch) == choice)
            has_memory &= list_push(jobs, (struct job){.patch = patch});
    }
    if (has_memory && jobs.count)
        program->code = pipeline_run(module, features, jobs.items, jobs.count, &program->size);
    list_for_each (job, jobs)
        report_job(program, job);
    list_free(jobs);
    return has_memory;
}

static bool mend_spirv(struct program *program, const struct plan_list *plans, struct span code,
                       struct text *kernels)
{
    /* OpenCL does not promise that the bytes are aligned. */
    AUTO_TEXT struct text aligned = {0};
    if ((uintptr_t)code.start % sizeof(uint32_t)) {
        text_add_bytes(&aligned, code.start, code.length);
        code.start = aligned.data;
    }
    if (aligned.failed)
        return false;

    struct spv_module module;
    const char *problem = spv_module_open(&module, (const uint32_t *)(const void *)code.start, code.length);
    if (problem) {
        if (spv_has_magic(code.start, code.length))
            warn("a module goes to the driver unmended, because %s", problem);
        return true;
    }
    spv_for_each_in (inst, spv_begin(&module), spv_after_modes(&module))
        if (spv_opcode(inst) == SpvOpEntryPoint)
            text_join(kernels, " ", spv_string_arg(inst, 2));
    return choose_steps(program, plans, &(struct code_facts){ROUTE_SPIRV, &module, text_string(kernels)}) &&
           run_patches(program, &module);
}

static bool mend_code(struct program *program, const struct plan_list *plans, struct span code,
                      bool is_override, struct text *kernels)
{
    if (program->route == ROUTE_SPIRV)
        return mend_spirv(program, plans, code, kernels);
    if (program->route == ROUTE_BINARY)
        return choose_steps(program, plans, &(struct code_facts){ROUTE_BINARY, NULL, ""});

    /* Another copy of the layer has been here, and will set the options too. */
    if (source_has_preludes(code) && !is_override)
        return true;
    source_add_kernels(code, kernels);
    return choose_steps(program, plans, &(struct code_facts){ROUTE_SOURCE, NULL, text_string(kernels)}) &&
           add_preludes(program, code);
}

static void record_program(const struct program *program, const struct plan_list *plans, struct span original,
                           const struct text *kernels, bool is_override)
{
    bool is_source = program->route == ROUTE_SOURCE;
    if (program->route != ROUTE_BINARY) {
        dump_file(program->hash, is_source ? "before.cl" : "before.spv", original.start, original.length);
        dump_file(program->hash, is_source ? "after.cl" : "after.spv",
                  program->code ? program->code : original.start,
                  program->code ? program->size : original.length);
    }

    AUTO_TEXT struct text event = {0};
    if (!event_start(&event, "program"))
        return;
    record_add(&event, "api", api_name(plans->items[0]->device.api));
    record_add(&event, "device", plans->items[0]->device.name);
    record_add(&event, "route", route_name(program->route));
    record_add_hash(&event, "code", program->hash);
    record_add_words(&event, "kernels", text_string(kernels));
    record_add_words(&event, "quirks", text_string(&program->quirks));
    record_add_words(&event, "patches", text_string(&program->patches));
    if (is_override)
        record_add(&event, "override", process_settings()->override);
    event_send(&event);
}

void program_mend(struct program *program, const struct plan_list *plans, enum route route, const void *code,
                  size_t size)
{
    *program = (struct program){.route = route};
    struct span original = {code, size};
    AUTO_TEXT struct text override = {0}, kernels = {0};
    if (settings_watch_code(process_settings()))
        program->hash = hash_bytes(0, code, size);
    bool is_override =
        route != ROUTE_BINARY &&
        read_override(program->hash, route == ROUTE_SOURCE ? "edit.cl" : "edit.spv", &override);

    if (!mend_code(program, plans, is_override ? (struct span){override.data, override.length} : original,
                   is_override, &kernels) ||
        kernels.failed) {
        warn_out_of_memory();
        program_free(program);
    } else if (is_override && !program->code) {
        program->code = override.data;
        program->size = override.length;
        override = (struct text){0};
    }
    record_program(program, plans, original, &kernels, is_override);
}

void program_inherit(struct program *linked, const struct program *input)
{
    list_for_each (choice, input->choices) {
        const struct patch *patch = choice->step->patch;
        if (patch && words_contain(input->patches.data, patch->name))
            step_add_names(choice->step, &linked->quirks, &linked->patches);
        if (!list_push(linked->choices, *choice))
            warn_out_of_memory();
    }
}

void warn_refused(const struct text *quirks, const struct text *patches, bool recovered)
{
    AUTO_TEXT struct text cause = {0}, cure = {0};
    if (quirks->length) {
        text_printf(&cause, "quirk %s", quirks->data);
        text_printf(&cure, "SPVMEND_DISABLE='%s'", quirks->data);
    } else {
        text_printf(&cause, "%s%s", patches->length ? "patch " : "an override", text_string(patches));
        text_add(&cure, patches->length ? "no --patch" : "no --override");
    }
    if (recovered)
        warn("the driver refused code mended by %s, and took it without; its results may be wrong",
             text_string(&cause));
    else
        warn("the driver refused code mended by %s; to see whether that is the cause, run with %s",
             text_string(&cause), text_string(&cure));
}

void program_free(struct program *program)
{
    list_free(program->choices);
    text_free(&program->quirks);
    text_free(&program->patches);
    free(program->code);
    program->code = NULL;
}
