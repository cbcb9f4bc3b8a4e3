/* The hooks that build, compile and link. Where we may have to try again, the driver builds without the
 * program's callback, and we call that afterwards: OpenCL allows it to come before the call returns. */
#include "engine/core/build_options.h"
#include "engine/core/events.h"
#include "icd_layer/hooks/original.h"
#include "icd_layer/hooks/ptx_stage.h"

static const cl_int FAILURES[] = {
    [CALL_BUILD] = CL_BUILD_PROGRAM_FAILURE,
    [CALL_COMPILE] = CL_COMPILE_PROGRAM_FAILURE,
    [CALL_LINK] = CL_LINK_PROGRAM_FAILURE,
};

static bool reached_compiler(cl_int status)
{
    return status == CL_SUCCESS || status == CL_BUILD_PROGRAM_FAILURE ||
           status == CL_COMPILE_PROGRAM_FAILURE || status == CL_LINK_PROGRAM_FAILURE;
}

/* Other errors leave the program as it was. */
static bool changes_program(cl_int status)
{
    return reached_compiler(status) || status == CL_INVALID_BUILD_OPTIONS ||
           status == CL_INVALID_COMPILER_OPTIONS || status == CL_INVALID_LINKER_OPTIONS;
}

/* If not, the driver should say so. */
static bool is_well_formed(const struct call *call)
{
    bool has_names = call->kind != CALL_COMPILE || !call->input_count || call->header_names;
    for (cl_uint i = 0; has_names && call->kind == CALL_COMPILE && i < call->input_count; i++)
        has_names = call->header_names[i];
    return has_names && (call->callback || !call->user_data) && !call->devices == !call->device_count &&
           !call->inputs == !call->input_count;
}

static void find_targets(struct targets *targets, const cl_icd_dispatch *cl, const struct call *call,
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

/* False if the driver has to take the call as it is. */
static bool prepare(struct work *work, struct record *record, const struct call *call)
{
    *work = (struct work){.record = record, .call = *call, .build.given = call->options};
    work->call.callback = NULL;
    work->call.user_data = NULL;
    AUTO_TARGETS struct targets own = {0};
    find_targets(&own, record->cl, call, record->handle);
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

    if (call->kind == CALL_LINK)
        prepare_link(work);
    else if (record->origin.kind == ORIGIN_SOURCE)
        prepare_source(work);
    else
        prepare_code(work);
    build_add_program(&work->build, &work->product.program, &work->targets.plans, call->kind == CALL_LINK);
    return true;
}

static void work_free(struct work *work)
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
    ptx_stage_run(work);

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
    product->is_changed = product->hides_log = product->hides_arguments = false;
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
static cl_int settle(struct work *work, struct product *product, cl_int status)
{
    if (status == CL_SUCCESS &&
        !account_settle(&product->program.account, &work->targets.plans, &product->failure))
        status = FAILURES[work->call.kind];
    build_record(&work->build, &product->program, status);
    return status;
}

/* The files that a source includes may be gone by the time that the program asks about its arguments. */
static bool needs_original_now(const struct work *work)
{
    return work->record->product.hides_arguments && work->source.survey.files.count > FILE_OF_PROGRAM + 1 &&
           options_contain(work->call.options, span_of("-cl-kernel-arg-info"));
}

static cl_int run(struct work *work)
{
    struct record *record = work->record;
    cl_int drivers_status = build_with_retries(&work->build, attempt, work);
    if (work->call.kind == CALL_LINK)
        records_created(work->built, record);
    else if (work->has_used_handle && work->built != record->handle && changes_program(drivers_status))
        record->is_handle_spent = true;

    if (drivers_status == CL_SUCCESS)
        note_outcomes(work);
    record_source(work);
    cl_int status = settle(work, &work->product, drivers_status);
    if (!record->handle || !changes_program(status))
        return status;
    if (status != drivers_status)
        withhold(work);
    commit(work, status);
    if (needs_original_now(work))
        record_original(record);
    return status;
}

static bool holds_code(const cl_icd_dispatch *cl, cl_program program, cl_program_info kind)
{
    size_t size = 0;
    return cl->clGetProgramInfo(program, kind, 0, NULL, &size) == CL_SUCCESS && size > 1;
}

/* For code that we cannot look at. A program may be linked with the loader, and still look up the newer
 * functions with dlsym. */
static cl_int build_unread(const cl_icd_dispatch *cl, const struct call *call, cl_program program,
                           const char *why)
{
    AUTO_TARGETS struct targets targets = {0};
    find_targets(&targets, cl, call, program);
    struct account account = {.route =
                                  holds_code(cl, program, CL_PROGRAM_SOURCE) ? ROUTE_SOURCE : ROUTE_SPIRV};
    bool has_code = false;
    list_for_each (plan, targets.plans)
        has_code |= (*plan)->step_count &&
                    (account.route == ROUTE_SOURCE || ((*plan)->device.features & SPV_FEATURE_SPIRV &&
                                                       holds_code(cl, program, CL_PROGRAM_IL)));
    if (has_code) {
        warn("%s, so its results may be wrong", why);
        account_note_all(&account, &targets.plans, OUTCOME_UNREAD, why);
    }
    bool may_build = !has_code || account_settle(&account, &targets.plans, NULL);
    account_free(&account);
    return may_build ? call_driver(cl, call, &program) : FAILURES[call->kind];
}

/* No program with kernels may be built again. Only the one that has them can say so, in its driver's way. */
static bool is_held_by_kernels(const struct record *record, const struct call *call)
{
    struct call plain = *call;
    plain.callback = NULL;
    plain.user_data = NULL;
    cl_program program = record_executable(record);
    return record_has_kernels(record) && call_driver(record->cl, &plain, &program) == CL_INVALID_OPERATION;
}

/* With nothing to change or to check, the driver may build in the background as the program asked. */
static bool can_pass_on(const struct work *work)
{
    const struct record *record = work->record;
    return !work->build.parts.count && !work->product.program.is_override && !record->product.shadow &&
           !record->is_handle_spent && !settings_insist(process_settings()) && !ptx_stage_applies(work);
}

/* The callback may come on another thread before the driver returns, so the record is ready and unlocked. */
static cl_int pass_on(struct work *work, const struct call *call)
{
    struct record *record = work->record;
    note_outcomes(work);
    record_source(work);
    work->built = record->handle;
    commit(work, CL_SUCCESS);
    record_unlock(record);
    cl_int status = call_driver(record->cl, call, &(cl_program){record->handle});
    record_lock(record);
    return settle(work, &record->product, status);
}

static cl_int build_or_compile(const cl_icd_dispatch *cl, const struct call *call, cl_program program)
{
    if (!is_well_formed(call))
        return call_driver(cl, call, &program);
    AUTO_RECORD struct record *record = record_open(program);
    if (!record)
        return build_unread(cl, call, program, "a program was created out of spvmend's sight (try --audit)");
    if (is_held_by_kernels(record, call))
        return CL_INVALID_OPERATION;

    struct work work;
    struct call plain = *call;
    plain.callback = NULL;
    plain.user_data = NULL;
    bool is_prepared = prepare(&work, record, &plain);
    bool is_passed_on = is_prepared && call->callback && can_pass_on(&work);
    cl_int status = is_passed_on ? pass_on(&work, call)
                    : is_prepared
                        ? run(&work)
                        : build_unread(cl, &plain, program, "memory ran out while a program was built");
    work_free(&work);
    if (!is_prepared && changes_program(status))
        record_set_product(record, &(struct product){0});

    if (call->callback && !is_passed_on && reached_compiler(status)) {
        record_unlock(record);
        call->callback(program, call->user_data);
        record_lock(record);
    }
    return status;
}

cl_int hook_clBuildProgram(const struct opencl_entrance *entrance, cl_program program, cl_uint num_devices,
                           const cl_device_id *device_list, const char *options, build_callback pfn_notify,
                           void *user_data)
{
    struct call call = {CALL_BUILD, NULL, num_devices, device_list, options,
                        0,          NULL, NULL,        pfn_notify,  user_data};
    return build_or_compile(&entrance->next, &call, program);
}

cl_int hook_clCompileProgram(const struct opencl_entrance *entrance, cl_program program, cl_uint num_devices,
                             const cl_device_id *device_list, const char *options, cl_uint num_input_headers,
                             const cl_program *input_headers, const char **header_include_names,
                             build_callback pfn_notify, void *user_data)
{
    struct call call = {CALL_COMPILE,      NULL,          num_devices,          device_list, options,
                        num_input_headers, input_headers, header_include_names, pfn_notify,  user_data};
    return build_or_compile(&entrance->next, &call, program);
}

static bool has_known_input(const struct call *link)
{
    for (cl_uint i = 0; i < link->input_count; i++) {
        AUTO_RECORD struct record *input = record_open(link->inputs[i]);
        if (input)
            return true;
    }
    return false;
}

/* Without them the linked program has no original, which costs only answers and a fallback. */
static void keep_inputs(struct record *record, const struct call *link)
{
    for (cl_uint i = 0; record->product.is_changed && i < link->input_count; i++)
        record->product.was_original_tried |= !record_keep_input(record, link->inputs[i]);
}

static cl_int link_programs(const cl_icd_dispatch *cl, const struct call *call, cl_program *linked)
{
    if (!is_well_formed(call) || !has_known_input(call)) {
        cl_int status = call_driver(cl, call, linked);
        records_created(*linked, NULL);
        return status;
    }
    struct record *record = record_new(cl, (struct origin){.kind = ORIGIN_LINK, .context = call->context});
    struct work work;
    bool is_ours = record && prepare(&work, record, call);
    cl_int status = is_ours ? run(&work) : CL_SUCCESS;
    if (is_ours) {
        keep_inputs(record, call);
        *linked = record->handle;
    }
    if (record)
        work_free(&work);
    record_close(record);

    if (!is_ours) {
        status = link_inputs(cl, call, false, linked);
        records_created(*linked, NULL);
    } else if (call->callback && *linked) {
        call->callback(*linked, call->user_data);
    }
    return status;
}

cl_program hook_clLinkProgram(const struct opencl_entrance *entrance, cl_context context, cl_uint num_devices,
                              const cl_device_id *device_list, const char *options,
                              cl_uint num_input_programs, const cl_program *input_programs,
                              build_callback pfn_notify, void *user_data, cl_int *errcode_ret)
{
    struct call call = {CALL_LINK,          context,        num_devices, device_list, options,
                        num_input_programs, input_programs, NULL,        pfn_notify,  user_data};
    cl_program linked = NULL;
    cl_int status = link_programs(&entrance->next, &call, &linked);
    if (errcode_ret)
        *errcode_ret = status;
    return linked;
}
