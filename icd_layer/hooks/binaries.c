#include "icd_layer/hooks/binaries.h"

#include "engine/core/ledger.h"
#include "icd_layer/hooks/targets.h"

#include <string.h>

cl_int binaries_read(struct binaries *b, const cl_icd_dispatch *cl, cl_program program, bool with_codes)
{
    cl_int status = cl->clGetProgramInfo(program, CL_PROGRAM_NUM_DEVICES, sizeof(cl_uint), &b->count, NULL);
    if (status != CL_SUCCESS)
        return status;
    b->devices = arena_new(&b->arena, cl_device_id, b->count);
    b->sizes = arena_new(&b->arena, size_t, b->count);
    b->codes = arena_new(&b->arena, unsigned char *, b->count);
    if (b->arena.failed)
        return CL_OUT_OF_HOST_MEMORY;
    status =
        cl->clGetProgramInfo(program, CL_PROGRAM_DEVICES, b->count * sizeof(cl_device_id), b->devices, NULL);
    if (status == CL_SUCCESS)
        status =
            cl->clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, b->count * sizeof(size_t), b->sizes, NULL);
    if (status != CL_SUCCESS || !with_codes)
        return status;

    for (cl_uint i = 0; i < b->count; i++)
        b->codes[i] = arena_alloc(&b->arena, b->sizes[i] + 1, 1);
    if (b->arena.failed)
        return CL_OUT_OF_HOST_MEMORY;
    return cl->clGetProgramInfo(program, CL_PROGRAM_BINARIES, b->count * sizeof(void *), b->codes, NULL);
}

void binaries_free(struct binaries *binaries)
{
    arena_free(&binaries->arena);
}

/* A shadow that is made from binaries has only the devices that were built for, so the base says how the
 * answer is laid out. */
static cl_int answer_as_base(const struct record *record, bool wants_codes, size_t size, void *value,
                             size_t *size_ret)
{
    AUTO_BINARIES struct binaries base = {0}, own = {0};
    cl_int status = binaries_read(&base, record->cl, record->product.base, false);
    if (status == CL_SUCCESS)
        status = binaries_read(&own, record->cl, record->product.shadow, wants_codes && value);
    if (status != CL_SUCCESS)
        return status;
    size_t needed = base.count * (wants_codes ? sizeof(void *) : sizeof(size_t));
    if (value && size < needed)
        return CL_INVALID_VALUE;
    if (size_ret)
        *size_ret = needed;

    unsigned char **codes = value;
    size_t *sizes = value;
    for (cl_uint i = 0; value && i < base.count; i++) {
        cl_uint j = 0;
        while (j < own.count && own.devices[j] != base.devices[i])
            j++;
        if (!wants_codes)
            sizes[i] = j < own.count ? own.sizes[j] : 0;
        else if (j < own.count && codes[i])
            memcpy(codes[i], own.codes[j], own.sizes[j]);
    }
    return CL_SUCCESS;
}

static void remember(const struct record *record, unsigned char *const *codes, size_t room)
{
    const cl_icd_dispatch *cl = record->cl;
    AUTO_BINARIES struct binaries layout = {0};
    if (binaries_read(&layout, cl, record->product.base ? record->product.base : record_executable(record),
                      false) != CL_SUCCESS)
        return;
    if (record->product.base &&
        answer_as_base(record, false, layout.count * sizeof(size_t), layout.sizes, NULL) != CL_SUCCESS)
        return;
    for (cl_uint i = 0; i < layout.count && i < room; i++) {
        AUTO_TARGETS struct targets targets = {0};
        targets_of_devices(&targets, cl, &layout.devices[i], 1);
        if (codes[i] && targets.plans.count)
            ledger_remember(&record_latest(record)->account, targets.plans.items[0],
                            (struct span){(const char *)codes[i], layout.sizes[i]});
    }
}

cl_int answer_binaries(const struct record *record, cl_program_info name, size_t size, void *value,
                       size_t *size_ret)
{
    bool wants_codes = name == CL_PROGRAM_BINARIES;
    cl_int status = record->product.base ? answer_as_base(record, wants_codes, size, value, size_ret)
                                         : record->cl->clGetProgramInfo(record_executable(record), name, size,
                                                                        value, size_ret);
    if (status == CL_SUCCESS && wants_codes && value)
        remember(record, value, size / sizeof(void *));
    return status;
}
