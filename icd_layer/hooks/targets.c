#include "icd_layer/hooks/targets.h"

#include "engine/core/events.h"
#include "engine/core/process.h"
#include "icd_layer/hooks/describe.h"

#include <errno.h>
#include <string.h>

static void add_plan(struct plan_list *plans, const struct plan *plan)
{
    list_for_each (known, *plans)
        if (*known == plan)
            return;
    if (!list_push(*plans, plan))
        warn_out_of_memory();
}

void targets_of_devices(struct targets *targets, const cl_icd_dispatch *cl, const cl_device_id *devices,
                        size_t count)
{
    targets->devices = devices;
    targets->device_count = devices ? count : 0;
    for (size_t i = 0; i < targets->device_count; i++) {
        struct device device;
        errno = 0;
        bool is_described = devices[i] && opencl_describe(cl, devices[i], &device);
        if (!is_described && errno == ENOMEM)
            warn_out_of_memory();
        const struct plan *plan = is_described ? process_plan(&device) : NULL;
        if (plan)
            add_plan(&targets->plans, plan);
    }
}

static void *room_for_devices(struct targets *targets, cl_int status, size_t size)
{
    void *room = status == CL_SUCCESS ? text_extend(&targets->storage, size) : NULL;
    if (targets->storage.failed)
        warn_out_of_memory();
    return room;
}

void targets_of_type(struct targets *targets, const cl_icd_dispatch *cl, cl_platform_id platform,
                     cl_device_type type)
{
    cl_uint count = 0;
    cl_int status = cl->clGetDeviceIDs(platform, type, 0, NULL, &count);
    void *devices = room_for_devices(targets, status, count * sizeof(cl_device_id));
    if (devices && cl->clGetDeviceIDs(platform, type, count, devices, NULL) == CL_SUCCESS)
        targets_of_devices(targets, cl, devices, count);
}

void targets_of_context(struct targets *targets, const cl_icd_dispatch *cl, cl_context context)
{
    size_t size = 0;
    cl_int status = cl->clGetContextInfo(context, CL_CONTEXT_DEVICES, 0, NULL, &size);
    void *devices = room_for_devices(targets, status, size);
    if (devices && cl->clGetContextInfo(context, CL_CONTEXT_DEVICES, size, devices, NULL) == CL_SUCCESS)
        targets_of_devices(targets, cl, devices, size / sizeof(cl_device_id));
}

void targets_of_program(struct targets *targets, const cl_icd_dispatch *cl, cl_program program)
{
    size_t size = 0;
    cl_int status = cl->clGetProgramInfo(program, CL_PROGRAM_DEVICES, 0, NULL, &size);
    void *devices = room_for_devices(targets, status, size);
    if (devices && cl->clGetProgramInfo(program, CL_PROGRAM_DEVICES, size, devices, NULL) == CL_SUCCESS)
        targets_of_devices(targets, cl, devices, size / sizeof(cl_device_id));
}

void targets_free(struct targets *targets)
{
    list_free(targets->plans);
    text_free(&targets->storage);
}

void *function_of_device(const cl_icd_dispatch *cl, cl_device_id device, const char *name)
{
    cl_platform_id platform = NULL;
    cl->clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL);
    return platform && cl->clGetExtensionFunctionAddressForPlatform
               ? cl->clGetExtensionFunctionAddressForPlatform(platform, name)
               : NULL;
}

void add_build_log(struct text *log, const cl_icd_dispatch *cl, cl_program program,
                   const cl_device_id *devices, size_t count)
{
    for (size_t i = 0; program && i < count; i++) {
        size_t size = 0, start = log->length;
        cl->clGetProgramBuildInfo(program, devices[i], CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
        char *room = size ? text_extend(log, size) : NULL;
        if (!room)
            continue;
        bool is_read = cl->clGetProgramBuildInfo(program, devices[i], CL_PROGRAM_BUILD_LOG, size, room,
                                                 NULL) == CL_SUCCESS;
        text_truncate(log, start + (is_read ? strnlen(room, size) : 0));
    }
}
