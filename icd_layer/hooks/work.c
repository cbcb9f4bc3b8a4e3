#include "icd_layer/hooks/work.h"

#include "engine/core/build_options.h"
#include "engine/core/events.h"
#include "icd_layer/hooks/aliases.h"
#include "icd_layer/hooks/binary_stage.h"
#include "icd_layer/hooks/original.h"

cl_int call_failure(const struct call *call)
{
    return call->kind == CALL_BUILD     ? CL_BUILD_PROGRAM_FAILURE
           : call->kind == CALL_COMPILE ? CL_COMPILE_PROGRAM_FAILURE
                                        : CL_LINK_PROGRAM_FAILURE;
}

bool reached_compiler(cl_int status)
{
    return status == CL_SUCCESS || status == CL_BUILD_PROGRAM_FAILURE ||
           status == CL_COMPILE_PROGRAM_FAILURE || status == CL_LINK_PROGRAM_FAILURE;
}

bool changes_program(cl_int status)
{
    return reached_compiler(status) || status == CL_INVALID_BUILD_OPTIONS ||
           status == CL_INVALID_COMPILER_OPTIONS || status == CL_INVALID_LINKER_OPTIONS;
}

void targets_of_call(struct targets *targets, const cl_icd_dispatch *cl, const struct call *call,
                     cl_program program)
{
    if (call->devices)
        targets_of_devices(targets, cl, call->devices, call->device_count);
    else if (call->kind == CALL_LINK)
        targets_of_context(targets, cl, call->context);
    else
        targets_of_program(targets, cl, program);
}

/* One text has to serve every device that the program has been built for, each with its own options. */
static void prepare_source(struct work *work)
{
    const struct past_call *call = work_call(work);
    AUTO_TEXT struct text options = {0};
    for (size_t i = work->history.count; i-- > 0;)
        text_join(&options, " ", work->history.calls[i].options);
    const char *kept = options.failed ? NULL : arena_strdup(&work->history.arena, text_string(&options));
    struct source_input input = {.text = origin_code(&work->record->origin),
                                 .options = kept ? kept : call->options,
                                 .headers = call->headers,
                                 .header_count = call->header_count};
    build_add_source(&work->build, &work->source, &work->product.program, &work->targets.plans, input,
                     call->kind == CALL_COMPILE);
}

/* The linked program inherits its inputs' steps, as it may be a library that is linked again. */
static void prepare_link(struct work *work)
{
    struct program *program = &work->product.program;
    bool is_any_changed = false;
    for (cl_uint i = 0; i < work->call.input_count; i++) {
        AUTO_RECORD struct record *input = record_open(work->call.inputs[i]);
        if (input) {
            program_inherit(program, record_latest(input));
            is_any_changed |= input->product.is_changed;
        }
    }
    if (is_any_changed)
        build_add_part(&work->build, program, STAGE_EARLIER, NULL);
}

static void prepare_code(struct work *work)
{
    const struct program *given = &work->record->given;
    struct program *program = &work->product.program;
    *program = (struct program){.route = given->route, .hash = given->hash};
    program_inherit(program, given);
    if (work->record->is_handle_mended)
        build_add_part(&work->build, program, STAGE_EARLIER, NULL);
}

bool work_prepare(struct work *work, struct record *record, const struct call *call)
{
    *work = (struct work){.record = record, .call = *call, .build.given = call->options};
    work->call.callback = NULL;
    work->call.user_data = NULL;
    AUTO_TARGETS struct targets own = {0};
    targets_of_call(&own, record->cl, call, record->handle);
    if (!own.plans.count)
        return false;
    if (!record_reserve_shadow(record) ||
        !history_extend(&work->history, &record->history, record->cl, call, own.devices, own.device_count)) {
        warn_out_of_memory();
        return false;
    }
    for (size_t i = work->history.count; i-- > 0;)
        targets_of_devices(&work->targets, record->cl, work->history.calls[i].devices,
                           work->history.calls[i].device_count);
    if (!work->targets.plans.count)
        return false;
    aliases_note_plans(&work->targets.plans);

    if (call->kind == CALL_LINK)
        prepare_link(work);
    else if (record->origin.kind == ORIGIN_SOURCE)
        prepare_source(work);
    else
        prepare_code(work);
    build_add_program(&work->build, &work->product.program, &work->targets.plans, call->kind == CALL_LINK);
    return true;
}

void work_free(struct work *work)
{
    work_drop_built(work);
    product_free(&work->product, work->record);
    source_build_free(&work->source);
    build_free(&work->build);
    targets_free(&work->targets);
    arena_free(&work->history.arena);
    lifted_free(&work->lifted);
}

static void note_outcomes(struct work *work)
{
    struct program *program = &work->product.program;
    build_note_parts(&work->build, program);
    list_for_each (part, work->build.parts)
        if (part->stage == STAGE_LIFTED && part->is_on && work->has_lift_failed)
            program_note(program, part->job.patch, OUTCOME_NO_FRONT_END,
                         work->lifted.problem.length ? work->lifted.problem.data : "out of memory");
    binary_stage_run(work);

    /* A program that is built twice counts once. */
    list_for_each (entry, program->account.entries)
        list_for_each (earlier, work->record->product.program.account.entries)
            if (earlier->step == entry->step)
                entry->told = earlier->told;
}

/* A program that is never built has no kernels and no binaries, on any driver. */
static void withhold(struct work *work)
{
    const struct record *record = work->record;
    struct product *product = &work->product;
    if (product->base) {
        work_drop_built(work);
        work->built = product->base;
    }
    work_drop_built(work);
    work->built = create_from_text(record->cl, record->origin.context, span_of(""), NULL);
    product->base = NULL;
    product->is_changed = product->hides_log = product->hides_arguments = product->asks_base = false;
}

/* Makes the outcome the record's. */
static void commit(struct work *work, cl_int status)
{
    struct record *record = work->record;
    struct product *product = &work->product;
    product->shadow = work->built == record->handle ? NULL : work->built;
    work->built = NULL;
    record_set_product(record, product);
    *product = (struct product){0};
    work_call(work)->has_failed = status != CL_SUCCESS;
    struct history earlier = record->history;
    record->history = work->history;
    work->history = earlier;
}

static void record_source(struct work *work)
{
    if (work->record->origin.kind == ORIGIN_SOURCE)
        build_record_source(&work->source, &work->product.program, &work->targets.plans,
                            origin_code(&work->record->origin));
}

/* Tells the user, and fails a build that lacks a fix that they insist on. */
static cl_int settle(struct work *work, struct product *product, cl_int status, bool can_run)
{
    if (can_run && !account_settle(&product->program.account, &work->targets.plans, &product->failure))
        status = call_failure(&work->call);
    build_record(&work->build, &product->program, status);
    return status;
}

/* An error on one device fails the call, but the program may go on with the others. */
static bool is_built_in_part(struct work *work, cl_int status)
{
    const struct past_call *call = work_call(work);
    if (status != CL_BUILD_PROGRAM_FAILURE || call->device_count < 2 || !work->built)
        return false;
    for (cl_uint i = 0; i < call->device_count; i++) {
        cl_build_status state = CL_BUILD_ERROR;
        work->record->cl->clGetProgramBuildInfo(work->built, call->devices[i], CL_PROGRAM_BUILD_STATUS,
                                                sizeof(state), &state, NULL);
        if (state == CL_BUILD_SUCCESS)
            return true;
    }
    return false;
}

/* The files that a source includes may be gone by the time that the program asks about its arguments. */
static bool needs_original_now(const struct work *work)
{
    return work->record->product.hides_arguments && work->source.survey.files.count > FILE_OF_PROGRAM + 1 &&
           options_contain(work->call.options, span_of("-cl-kernel-arg-info"));
}

cl_int work_run(struct work *work)
{
    struct record *record = work->record;
    cl_int drivers_status = build_with_retries(&work->build, attempt, work);
    if (work->call.kind == CALL_LINK)
        records_created(work->built, record);
    else if (work->has_used_handle && work->built != record->handle && changes_program(drivers_status))
        record->is_handle_spent = true;

    bool can_run = drivers_status == CL_SUCCESS || is_built_in_part(work, drivers_status);
    if (can_run)
        note_outcomes(work);
    record_source(work);
    cl_int status = settle(work, &work->product, drivers_status, can_run);
    if (!record->handle || !changes_program(status))
        return status;
    if (status != drivers_status || work->product.failure.length)
        withhold(work);
    commit(work, status);
    if (needs_original_now(work))
        record_original(record);
    return status;
}

bool work_can_pass_on(const struct work *work)
{
    const struct record *record = work->record;
    return !work->build.parts.count && !work->product.program.is_override && !record->product.shadow &&
           !record->is_handle_spent && !settings_insist(process_settings()) && !binary_stage_applies(work);
}

/* The callback may come on another thread before the driver returns, so the record is ready and unlocked. */
cl_int work_pass_on(struct work *work, const struct call *call)
{
    struct record *record = work->record;
    note_outcomes(work);
    record_source(work);
    work->built = record->handle;
    commit(work, CL_SUCCESS);
    record_unlock(record);
    cl_int status = call_driver(record->cl, call, &(cl_program){record->handle});
    record_lock(record);
    return settle(work, &record->product, status, status == CL_SUCCESS);
}
