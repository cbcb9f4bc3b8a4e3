#include "icd_layer/hooks/original.h"

/* Sets `*program` to what the link should get for this input, with a reference. */
static cl_int take_input(const cl_icd_dispatch *cl, cl_program input, bool as_given, cl_program *program)
{
    AUTO_RECORD struct record *record = record_open(input);
    cl_program taken = !record                                  ? input
                       : as_given && record->product.is_changed ? record_original(record)
                                                                : record_executable(record);
    cl_int status = taken ? cl->clRetainProgram(taken) : input ? CL_LINK_PROGRAM_FAILURE : CL_INVALID_PROGRAM;
    *program = status == CL_SUCCESS ? taken : NULL;
    return status;
}

cl_int link_inputs(const cl_icd_dispatch *cl, const struct call *call, bool as_given, cl_program *linked)
{
    /* Most links then need no memory of ours. */
    cl_program few[32] = {0};
    cl_program *inputs =
        call->input_count <= COUNT_OF(few) ? few : calloc(call->input_count, sizeof(cl_program));
    cl_int status = inputs ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
    for (cl_uint i = 0; i < call->input_count && status == CL_SUCCESS; i++)
        status = take_input(cl, call->inputs[i], as_given, &inputs[i]);

    struct call own = *call;
    own.inputs = inputs;
    *linked = NULL;
    if (status == CL_SUCCESS)
        status = call_driver(cl, &own, linked);
    for (cl_uint i = 0; inputs && i < call->input_count && inputs[i]; i++)
        cl->clReleaseProgram(inputs[i]);
    if (inputs != few)
        free(inputs);
    return status;
}

static cl_int build_original(const struct record *record, const char *more_options, cl_program *program)
{
    const struct history *history = &record->history;
    cl_int status = CL_INVALID_OPERATION;
    if (record->inputs.count && history->count) {
        const struct past_call *past = history->calls;
        struct call link = {CALL_LINK,
                            record->origin.context,
                            past->device_count,
                            past->devices,
                            past->options,
                            (cl_uint)record->inputs.count,
                            .inputs = record->inputs.items};
        return link_inputs(record->cl, &link, true, program);
    }
    *program = record->origin.count ? origin_create(record->cl, &record->origin, NULL, &status) : NULL;
    return *program ? history_repeat(history, history->count, record->cl, record->origin.context, *program,
                                     more_options)
                    : status;
}

static cl_program try_original(const struct record *record, const char *more_options)
{
    cl_program program = NULL;
    if (build_original(record, more_options, &program) == CL_SUCCESS)
        return program;
    if (program)
        record->cl->clReleaseProgram(program);
    return NULL;
}

/* No link can take such a program, and its log is not the driver's. */
static bool only_describes_arguments(const struct record *record)
{
    const struct history *history = &record->history;
    return record->product.hides_arguments && history->count &&
           history->calls[history->count - 1].kind == CALL_BUILD;
}

cl_program record_original(struct record *record)
{
    struct product *product = &record->product;
    if (product->was_original_tried)
        return product->original;
    product->was_original_tried = true;
    /* The fault that was mended may be a crash of the optimiser. Yet an `inline` function can need it. */
    if (only_describes_arguments(record))
        product->original = try_original(record, "-cl-opt-disable");
    if (!product->original)
        product->original = try_original(record, NULL);
    return product->original;
}
