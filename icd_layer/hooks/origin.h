/* The code that a program was created from, kept so that the program can be created again. */
#pragma once

#include "icd_layer/hooks/hooks.h"

typedef cl_program (*create_with_il)(cl_context context, const void *il, size_t length, cl_int *errcode_ret);

struct spec_constant {
    cl_uint id;
    struct span value;
};

struct origin {
    enum {
        ORIGIN_SOURCE,
        ORIGIN_IL,
        ORIGIN_BINARIES,
        ORIGIN_LINK,
    } kind;
    cl_context context;
    create_with_il create;

    /* One code, or a binary for each device. */
    cl_uint count;
    const unsigned char **codes;
    const size_t *sizes;
    const cl_device_id *devices;

    LIST(struct spec_constant) constants;
    struct arena arena;
};

/* Makes `origin` hold its own copy of all that it points to. False when memory runs out. */
bool origin_keep(struct origin *origin);
bool origin_keep_constant(struct origin *origin, cl_uint id, const void *value, size_t size);
struct span origin_code(const struct origin *origin);
/* A new program that has not been built. `binary_status` and `status` may be NULL. */
cl_program origin_create(const cl_icd_dispatch *cl, const struct origin *origin, cl_int *binary_status,
                         cl_int *status);
void origin_free(struct origin *origin);

cl_program create_from_text(const cl_icd_dispatch *cl, cl_context context, struct span text, cl_int *status);
