/* The hooks that create and release programs. */
#include "engine/core/events.h"
#include "icd_layer/hooks/records.h"
#include "icd_layer/hooks/targets.h"

#include <string.h>

/* NULL if the code should pass as it is, with nothing remembered. */
static struct record *mend(const struct targets *targets, enum route route, const void *code, size_t size)
{
    struct record *record = code && size && plans_need_code(&targets->plans) ? record_new() : NULL;
    if (!record)
        return NULL;
    program_mend(&record->program, &targets->plans, route, code, size);
    if (record->program.code)
        text_add_bytes(&record->original, code, size);
    if (record->original.failed) {
        warn_out_of_memory();
        program_free(&record->program);
    }
    return record;
}

static bool is_mended(const struct record *record)
{
    return record && record->program.code;
}

/* For a program that was created from the original code. */
static cl_program keep_unmended(cl_program handle, struct record *record)
{
    if (handle && is_mended(record)) {
        warn_refused(&record->program.quirks, &record->program.patches, true);
        text_free(&record->original);
        text_free(&record->program.quirks);
        text_free(&record->program.patches);
    }
    records_created(handle, record);
    return handle;
}

static cl_program keep_mended(cl_program handle, struct record *record)
{
    records_created(handle, record);
    return handle;
}

static void join_strings(struct text *source, cl_uint count, const char **strings, const size_t *lengths)
{
    for (cl_uint i = 0; strings && i < count; i++) {
        if (!strings[i]) {
            text_free(source);
            return;
        }
        text_add_bytes(source, strings[i], lengths && lengths[i] ? lengths[i] : strlen(strings[i]));
    }
    if (source->failed) {
        warn_out_of_memory();
        text_free(source);
    }
}

cl_program hook_clCreateProgramWithSource(const struct opencl_entrance *entrance, cl_context context,
                                          cl_uint count, const char **strings, const size_t *lengths,
                                          cl_int *errcode_ret)
{
    const cl_icd_dispatch *cl = &entrance->next;
    AUTO_TARGETS struct targets targets = {0};
    AUTO_TEXT struct text source = {0};
    targets_of_context(&targets, cl, context);
    if (plans_need_code(&targets.plans))
        join_strings(&source, count, strings, lengths);

    struct record *record = mend(&targets, ROUTE_SOURCE, source.data, source.length);
    if (is_mended(record)) {
        const char *mended = record->program.code;
        cl_program handle =
            cl->clCreateProgramWithSource(context, 1, &mended, &record->program.size, errcode_ret);
        if (handle)
            return keep_mended(handle, record);
    }
    return keep_unmended(cl->clCreateProgramWithSource(context, count, strings, lengths, errcode_ret),
                         record);
}

typedef cl_program (*create_with_il)(cl_context context, const void *il, size_t length, cl_int *errcode_ret);

static cl_program create_from_il(create_with_il create, const struct targets *targets, cl_context context,
                                 const void *il, size_t length, cl_int *errcode_ret)
{
    struct record *record = mend(targets, ROUTE_SPIRV, il, length);
    cl_program handle =
        is_mended(record) ? create(context, record->program.code, record->program.size, errcode_ret) : NULL;
    return handle ? keep_mended(handle, record)
                  : keep_unmended(create(context, il, length, errcode_ret), record);
}

cl_program hook_clCreateProgramWithIL(const struct opencl_entrance *entrance, cl_context context,
                                      const void *il, size_t length, cl_int *errcode_ret)
{
    AUTO_TARGETS struct targets targets = {0};
    targets_of_context(&targets, &entrance->next, context);
    return create_from_il(entrance->next.clCreateProgramWithIL, &targets, context, il, length, errcode_ret);
}

/* Each platform has its own function, so the context says which one the program means. */
cl_program hook_clCreateProgramWithILKHR(const struct opencl_entrance *entrance, cl_context context,
                                         const void *il, size_t length, cl_int *errcode_ret)
{
    static const char NAME[] = "clCreateProgramWithILKHR";
    const cl_icd_dispatch *cl = &entrance->next;
    AUTO_TARGETS struct targets targets = {0};
    targets_of_context(&targets, cl, context);

    cl_platform_id platform = NULL;
    if (targets.device_count)
        cl->clGetDeviceInfo(targets.devices[0], CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL);
    void *create = platform ? cl->clGetExtensionFunctionAddressForPlatform(platform, NAME) : NULL;
    if (!create)
        create = cl->clGetExtensionFunctionAddress(NAME);
    if (create)
        return create_from_il((create_with_il)create, &targets, context, il, length, errcode_ret);
    if (errcode_ret)
        *errcode_ret = targets.storage.failed ? CL_OUT_OF_HOST_MEMORY : CL_INVALID_CONTEXT;
    return NULL;
}

/* A binary is the driver's own format, or on Intel's drivers SPIR-V. There is one for each device. */
cl_program hook_clCreateProgramWithBinary(const struct opencl_entrance *entrance, cl_context context,
                                          cl_uint num_devices, const cl_device_id *device_list,
                                          const size_t *lengths, const unsigned char **binaries,
                                          cl_int *binary_status, cl_int *errcode_ret)
{
    const cl_icd_dispatch *cl = &entrance->next;
    AUTO_TARGETS struct targets targets = {0};
    targets_of_devices(&targets, cl, device_list, num_devices);

    AUTO_ARENA struct arena arena = {0};
    size_t count = lengths && binaries && plans_need_code(&targets.plans) ? num_devices : 0;
    struct record **records = count ? arena_new(&arena, struct record *, count) : NULL;
    const unsigned char **codes = count ? arena_new(&arena, const unsigned char *, count) : NULL;
    size_t *sizes = count ? arena_new(&arena, size_t, count) : NULL;
    if (arena.failed)
        warn_out_of_memory();

    struct record *kept = NULL;
    for (size_t i = 0; records && codes && sizes && i < count; i++) {
        enum route route = spv_has_magic(binaries[i], lengths[i]) ? ROUTE_SPIRV : ROUTE_BINARY;
        records[i] = mend(&targets, route, binaries[i], lengths[i]);
        codes[i] = is_mended(records[i]) ? records[i]->program.code : binaries[i];
        sizes[i] = is_mended(records[i]) ? records[i]->program.size : lengths[i];
        kept = is_mended(kept) ? kept : records[i];
    }

    cl_program handle = NULL;
    if (is_mended(kept))
        handle = cl->clCreateProgramWithBinary(context, num_devices, device_list, sizes, codes, binary_status,
                                               errcode_ret);
    for (size_t i = 0; records && i < count; i++)
        if (records[i] != kept)
            record_free(records[i]);
    if (handle)
        return keep_mended(handle, kept);
    return keep_unmended(cl->clCreateProgramWithBinary(context, num_devices, device_list, lengths, binaries,
                                                       binary_status, errcode_ret),
                         kept);
}

cl_program hook_clCreateProgramWithBuiltInKernels(const struct opencl_entrance *entrance, cl_context context,
                                                  cl_uint num_devices, const cl_device_id *device_list,
                                                  const char *kernel_names, cl_int *errcode_ret)
{
    return keep_unmended(entrance->next.clCreateProgramWithBuiltInKernels(context, num_devices, device_list,
                                                                          kernel_names, errcode_ret),
                         NULL);
}

cl_int hook_clRetainProgram(const struct opencl_entrance *entrance, cl_program program)
{
    cl_int status = entrance->next.clRetainProgram(program);
    if (status == CL_SUCCESS)
        records_retain(program);
    return status;
}

cl_int hook_clReleaseProgram(const struct opencl_entrance *entrance, cl_program program)
{
    /* First, because afterwards another thread's new program may have this address. */
    records_release(program);
    return entrance->next.clReleaseProgram(program);
}
