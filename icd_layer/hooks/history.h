/* The calls that have built a program: for each device, the latest. A program that stands in for it must go
 * through them all, as one kernel object serves every device. */
#pragma once

#include "engine/source/survey.h"
#include "icd_layer/hooks/hooks.h"

/* As the program made it. */
struct call {
    enum call_kind {
        CALL_BUILD,
        CALL_COMPILE,
        CALL_LINK,
    } kind;
    cl_context context; /* for a link */
    cl_uint device_count;
    const cl_device_id *devices;
    const char *options;
    cl_uint input_count; /* headers, or programs to link */
    const cl_program *inputs;
    const char **header_names;
    build_callback callback;
    void *user_data;
};

/* A link sets `*program`. */
cl_int call_driver(const cl_icd_dispatch *cl, const struct call *call, cl_program *program);

struct past_call {
    enum call_kind kind;
    cl_uint device_count, header_count;
    const cl_device_id *devices;
    const char *options;
    const struct source_header *headers;
    bool has_failed;
};

struct history {
    struct past_call *calls;
    size_t count;
    struct arena arena;
};

/* Makes `next` what `history` would be after `call` on `devices`, with that as its last. False when memory
 * runs out. */
bool history_extend(struct history *next, const struct history *history, const cl_icd_dispatch *cl,
                    const struct call *call, const cl_device_id *devices, size_t device_count);
/* Repeats the first `count` calls, which are no links, on a new program, each with `more_options` too.
 * Returns the status of the first that fails and did not before. */
cl_int history_repeat(const struct history *history, size_t count, const cl_icd_dispatch *cl,
                      cl_context context, cl_program program, const char *more_options);
/* NULL if no call for this device went through us. */
const struct past_call *history_find(const struct history *history, cl_device_id device);
