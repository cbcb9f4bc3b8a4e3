#include "icd_layer/hooks/origin.h"

#include <string.h>

bool origin_keep(struct origin *origin)
{
    struct arena *arena = &origin->arena;
    const unsigned char **codes = arena_new(arena, const unsigned char *, origin->count);
    for (cl_uint i = 0; codes && i < origin->count; i++) {
        /* With a NUL after it, which some drivers look for whatever the length says. */
        unsigned char *copy = arena_alloc(arena, origin->sizes[i] + 1, 1);
        codes[i] = copy ? memcpy(copy, origin->codes[i], origin->sizes[i]) : NULL;
    }
    origin->codes = codes;
    origin->sizes = arena_copy(arena, origin->sizes, origin->count * sizeof(size_t));
    if (origin->devices)
        origin->devices = arena_copy(arena, origin->devices, origin->count * sizeof(cl_device_id));
    return !arena->failed;
}

bool origin_keep_constant(struct origin *origin, cl_uint id, const void *value, size_t size)
{
    list_for_each (constant, origin->constants) {
        if (constant->id == id && constant->value.length == size) {
            memcpy((void *)constant->value.start, value, size);
            return true;
        }
    }
    const char *copy = arena_copy(&origin->arena, value, size);
    return copy && list_push(origin->constants, (struct spec_constant){id, {copy, size}});
}

struct span origin_code(const struct origin *origin)
{
    return (struct span){(const char *)origin->codes[0], origin->sizes[0]};
}

cl_program create_from_text(const cl_icd_dispatch *cl, cl_context context, struct span text, cl_int *status)
{
    const char *start = text.length ? text.start : "\n";
    return cl->clCreateProgramWithSource(context, 1, &start, &text.length, status);
}

cl_program origin_create(const cl_icd_dispatch *cl, const struct origin *origin, cl_int *binary_status,
                         cl_int *status)
{
    if (origin->kind == ORIGIN_SOURCE)
        return create_from_text(cl, origin->context, origin_code(origin), status);
    cl_program program =
        origin->kind == ORIGIN_IL
            ? origin->create(origin->context, origin->codes[0], origin->sizes[0], status)
            : cl->clCreateProgramWithBinary(origin->context, origin->count, origin->devices, origin->sizes,
                                            origin->codes, binary_status, status);
    list_for_each (constant, origin->constants)
        if (program)
            cl->clSetProgramSpecializationConstant(program, constant->id, constant->value.length,
                                                   constant->value.start);
    return program;
}

void origin_free(struct origin *origin)
{
    list_free(origin->constants);
    arena_free(&origin->arena);
    origin->count = 0;
}
