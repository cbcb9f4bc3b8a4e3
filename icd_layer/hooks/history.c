#include "icd_layer/hooks/history.h"

#include "engine/core/build_options.h"
#include "icd_layer/hooks/origin.h"

cl_int call_driver(const cl_icd_dispatch *cl, const struct call *c, cl_program *program)
{
    if (c->kind == CALL_BUILD)
        return cl->clBuildProgram(*program, c->device_count, c->devices, c->options, c->callback,
                                  c->user_data);
    if (c->kind == CALL_COMPILE)
        return cl->clCompileProgram(*program, c->device_count, c->devices, c->options, c->input_count,
                                    c->inputs, c->header_names, c->callback, c->user_data);
    cl_int status = CL_SUCCESS;
    *program = cl->clLinkProgram(c->context, c->device_count, c->devices, c->options, c->input_count,
                                 c->inputs, c->callback, c->user_data, &status);
    return status;
}

static bool holds_device(const cl_device_id *devices, size_t count, cl_device_id device)
{
    for (size_t i = 0; i < count; i++)
        if (devices[i] == device)
            return true;
    return false;
}

/* Adds a copy of `call`, for those of its devices that are not among `taken`. */
static void add_call(struct history *history, struct past_call call, const cl_device_id *taken,
                     size_t taken_count)
{
    struct arena *arena = &history->arena;
    cl_device_id *devices = arena_new(arena, cl_device_id, call.device_count);
    cl_uint count = 0;
    for (cl_uint i = 0; devices && i < call.device_count; i++)
        if (!holds_device(taken, taken_count, call.devices[i]))
            devices[count++] = call.devices[i];
    if (!count)
        return;

    struct source_header *headers = arena_new(arena, struct source_header, call.header_count);
    for (cl_uint i = 0; headers && i < call.header_count; i++) {
        struct span text = call.headers[i].text;
        headers[i] = (struct source_header){arena_strdup(arena, call.headers[i].name),
                                            {arena_strndup(arena, text.start, text.length), text.length}};
    }
    call.devices = devices;
    call.device_count = count;
    call.headers = headers;
    call.options = arena_strdup(arena, call.options ? call.options : "");
    history->calls[history->count++] = call;
}

static struct span source_of(const cl_icd_dispatch *cl, cl_program program, struct arena *arena)
{
    size_t size = 0;
    cl->clGetProgramInfo(program, CL_PROGRAM_SOURCE, 0, NULL, &size);
    char *text = arena_alloc(arena, size + 1, 1);
    if (text && size)
        cl->clGetProgramInfo(program, CL_PROGRAM_SOURCE, size, text, NULL);
    return span_of(text ? text : "");
}

bool history_extend(struct history *next, const struct history *history, const cl_icd_dispatch *cl,
                    const struct call *call, const cl_device_id *devices, size_t device_count)
{
    AUTO_ARENA struct arena scratch = {0};
    cl_uint header_count = call->kind == CALL_COMPILE ? call->input_count : 0;
    struct source_header *headers = arena_new(&scratch, struct source_header, header_count);
    for (cl_uint i = 0; headers && i < header_count; i++)
        headers[i] = (struct source_header){call->header_names[i], source_of(cl, call->inputs[i], &scratch)};

    *next = (struct history){0};
    next->calls = scratch.failed ? NULL : arena_new(&next->arena, struct past_call, history->count + 1);
    if (!next->calls)
        return false;
    for (size_t i = 0; i < history->count; i++)
        add_call(next, history->calls[i], devices, device_count);
    add_call(next,
             (struct past_call){call->kind, (cl_uint)device_count, header_count, devices, call->options,
                                headers, false},
             NULL, 0);
    return !next->arena.failed;
}

static cl_int repeat(const struct past_call *past, const cl_icd_dispatch *cl, cl_context context,
                     cl_program program, const char *more_options)
{
    AUTO_ARENA struct arena arena = {0};
    AUTO_TEXT struct text options = {0};
    text_add(&options, past->options);
    options_merge(&options, more_options);
    cl_program *headers = past->header_count ? arena_new(&arena, cl_program, past->header_count) : NULL;
    const char **names = headers ? arena_new(&arena, const char *, past->header_count) : NULL;
    if (arena.failed || options.failed)
        return CL_OUT_OF_HOST_MEMORY;

    cl_int status = CL_SUCCESS;
    for (cl_uint i = 0; names && i < past->header_count && status == CL_SUCCESS; i++) {
        headers[i] = create_from_text(cl, context, past->headers[i].text, &status);
        names[i] = past->headers[i].name;
    }
    struct call call = {
        past->kind,         context, past->device_count,   past->devices, text_string(&options),
        past->header_count, headers, .header_names = names};
    if (status == CL_SUCCESS)
        status = call_driver(cl, &call, &program);
    for (cl_uint i = 0; headers && i < past->header_count && headers[i]; i++)
        cl->clReleaseProgram(headers[i]);
    return status;
}

cl_int history_repeat(const struct history *history, size_t count, const cl_icd_dispatch *cl,
                      cl_context context, cl_program program, const char *more_options)
{
    for (size_t i = 0; i < count; i++) {
        cl_int status = repeat(&history->calls[i], cl, context, program, more_options);
        if (status != CL_SUCCESS && !history->calls[i].has_failed)
            return status;
    }
    return CL_SUCCESS;
}

const struct past_call *history_find(const struct history *history, cl_device_id device)
{
    for (size_t i = 0; i < history->count; i++)
        if (holds_device(history->calls[i].devices, history->calls[i].device_count, device))
            return &history->calls[i];
    return NULL;
}
