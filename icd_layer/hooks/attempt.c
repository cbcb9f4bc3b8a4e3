#include "icd_layer/hooks/attempt.h"

#include "icd_layer/hooks/lift.h"
#include "icd_layer/hooks/original.h"

#include <string.h>

void work_drop_built(struct work *work)
{
    if (work->built && work->built != work->record->handle)
        work->record->cl->clReleaseProgram(work->built);
    work->built = NULL;
}

/* What the program has built for other devices, the handle lacks if that went into a shadow. */
static bool is_handle_current(const struct work *work)
{
    const struct record *record = work->record;
    return work->history.count == 1 || !record->product.shadow || record->product.base == record->handle;
}

static cl_program take_handle(struct work *work)
{
    work->has_used_handle = true;
    return work->record->handle;
}

/* After one failure Intel's CPU runtime fails every build of a program, and after two successes Rusticl lists
 * each kernel twice. So the handle gets one attempt. */
static cl_program take_unchanged_source(struct work *work)
{
    const struct record *record = work->record;
    bool needs_copy = work->has_used_handle || record->is_handle_spent || !is_handle_current(work);
    cl_program copy = needs_copy ? origin_create(record->cl, &record->origin, NULL, NULL) : NULL;
    return copy ? copy : take_handle(work);
}

/* False if the source has to be built as it is. */
static bool create_lifted(struct work *work, struct span text, const char *options, cl_int *status)
{
    const struct record *record = work->record;
    const struct past_call *call = work_call(work);
    struct source_input input = {
        .text = text, .options = options, .headers = call->headers, .header_count = call->header_count};
    struct spv_module module;
    if (work->history.count > 1)
        text_add(&work->lifted.problem, "the program is built for several devices, one by one");
    work->has_lift_failed =
        work->history.count > 1 ||
        !lift_source(record->cl, call->devices[0], &work->source.survey, &input, &work->lifted, &module);
    if (work->has_lift_failed)
        return false;

    size_t size = 0;
    void *mended = build_mend_lifted(&work->build, &work->source, &work->product.program, &module, &size);
    if (!mended)
        return false;
    work->built = record->cl->clCreateProgramWithIL(record->origin.context, mended, size, status);
    free(mended);
    text_add(&work->product.warnings, text_string(&work->lifted.warnings));
    return true;
}

static cl_int create_for_source(struct work *work, const char *options)
{
    const struct record *record = work->record;
    struct product *product = &work->product;
    struct span text = build_source_text(&work->build, &work->source);
    cl_int status = CL_SUCCESS;
    lifted_free(&work->lifted);
    text_free(&product->warnings);
    product->hides_arguments =
        build_has(&work->build, STAGE_LIFTED) && create_lifted(work, text, options, &status);
    product->is_changed = product->hides_arguments || work->source.mended;
    product->hides_log = work->source.mended && !product->hides_arguments && !product->program.is_override;
    if (product->hides_arguments)
        return status;
    work->built = text.start == origin_code(&record->origin).start
                      ? take_unchanged_source(work)
                      : create_from_text(record->cl, record->origin.context, text, &status);
    return status;
}

/* SPIR-V and PTX were mended when they were created, so here it is the original that needs a shadow. */
static cl_int create_for_code(struct work *work)
{
    const struct record *record = work->record;
    cl_int status = CL_SUCCESS;
    work->product.is_changed = build_has(&work->build, STAGE_EARLIER);
    if (record->is_handle_mended && !work->product.is_changed)
        work->built = origin_create(record->cl, &record->origin, NULL, &status);
    else if (record->is_handle_mended && !is_handle_current(work))
        status = CL_BUILD_PROGRAM_FAILURE;
    else
        work->built = take_handle(work);
    return status;
}

static cl_int attempt_build(struct work *work, const struct call *call)
{
    const struct record *record = work->record;
    cl_int status =
        record->origin.kind == ORIGIN_SOURCE ? create_for_source(work, call->options) : create_for_code(work);
    if (!work->built)
        return status == CL_SUCCESS ? CL_OUT_OF_HOST_MEMORY : status;
    if (work->built != record->handle) {
        const char *added = call->options ? call->options + strlen(work_call(work)->options) : NULL;
        status = history_repeat(&work->history, work->history.count - 1, record->cl, record->origin.context,
                                work->built, added);
    }
    return status == CL_SUCCESS ? call_driver(record->cl, call, &work->built) : status;
}

static bool any_hides_arguments(const struct call *link)
{
    for (cl_uint i = 0; i < link->input_count; i++) {
        AUTO_RECORD struct record *input = record_open(link->inputs[i]);
        if (input && input->product.hides_arguments)
            return true;
    }
    return false;
}

static cl_int attempt_link(struct work *work, const struct call *call)
{
    work->product.is_changed = build_has(&work->build, STAGE_EARLIER);
    work->product.hides_arguments = work->product.is_changed && any_hides_arguments(call);
    return link_inputs(work->record->cl, call, !work->product.is_changed, &work->built);
}

int attempt(void *context, struct text *log)
{
    struct work *work = context;
    struct call call = work->call;
    call.options = build_options(&work->build);
    work_drop_built(work);
    cl_int status = call.kind == CALL_LINK ? attempt_link(work, &call) : attempt_build(work, &call);
    if (status != CL_SUCCESS) {
        add_build_log(log, work->record->cl, work->built, work_call(work)->devices,
                      work_call(work)->device_count);
        if (!log->length)
            text_printf(log, "error %d", status);
    }
    return status;
}
