#include "cli/runner/runner.h"
#include "engine/spirv/module.h"
#include "icd_layer/hooks/describe.h"

#include <stdio.h>

enum {
    PLATFORM_LIMIT = 64,
    DEVICE_LIMIT = 1024,
};

static void check(cl_int status, const char *what)
{
    if (status != CL_SUCCESS)
        fail(RUNNER_FAILED, "cannot %s: OpenCL error %d", what, status);
}

static cl_uint find_devices(cl_device_id devices[DEVICE_LIMIT])
{
    cl_platform_id platforms[PLATFORM_LIMIT];
    cl_uint platform_count = 0, count = 0;
    clGetPlatformIDs(PLATFORM_LIMIT, platforms, &platform_count);
    for (cl_uint i = 0; i < platform_count && i < PLATFORM_LIMIT && count < DEVICE_LIMIT; i++) {
        cl_uint found = 0;
        if (clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, DEVICE_LIMIT - count, devices + count, &found) ==
            CL_SUCCESS)
            count += found;
    }
    return count < DEVICE_LIMIT ? count : DEVICE_LIMIT;
}

void list_devices(struct text *records)
{
    const cl_icd_dispatch cl = {.clGetDeviceInfo = clGetDeviceInfo, .clGetPlatformInfo = clGetPlatformInfo};
    add_loader_record(records, (const void *)clGetPlatformIDs);
    cl_device_id devices[DEVICE_LIMIT];
    struct device device;
    for (cl_uint i = 0, count = find_devices(devices); i < count; i++)
        if (opencl_describe(&cl, devices[i], &device))
            add_device_record(records, i, &device);
}

static void add_build_log(struct text *text, cl_program program, cl_device_id device)
{
    size_t size = 0;
    AUTO_TEXT struct text log = {0};
    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    if (text_extend(&log, size) &&
        clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, size, log.data, NULL) == CL_SUCCESS)
        text_printf(text, "%s\n", log.data);
}

/* NULL if the driver refuses the code. */
static cl_kernel build(cl_context context, cl_device_id device, struct launch *launch)
{
    cl_int status;
    const char *code = text_string(&launch->code);
    cl_program program = spv_has_magic(code, launch->code.length)
                             ? clCreateProgramWithIL(context, code, launch->code.length, &status)
                             : clCreateProgramWithSource(context, 1, &code, &launch->code.length, &status);
    if (status != CL_SUCCESS) {
        text_printf(&launch->refusal, "cannot create the program: OpenCL error %d", status);
        return NULL;
    }
    status = clBuildProgram(program, 1, &device, launch->options, NULL, NULL);
    if (status != CL_SUCCESS) {
        add_build_log(&launch->refusal, program, device);
        text_printf(&launch->refusal, "cannot build the program: OpenCL error %d", status);
        return NULL;
    }
    cl_kernel kernel = clCreateKernel(program, launch->kernel, &status);
    if (!kernel)
        text_printf(&launch->refusal, "cannot create the kernel k: OpenCL error %d", status);
    return kernel;
}

void run_kernel(struct launch *launch)
{
    cl_device_id devices[DEVICE_LIMIT];
    if (launch->device >= find_devices(devices))
        fail(RUNNER_FAILED, "there is no OpenCL device %u", launch->device);
    cl_device_id device = devices[launch->device];

    /* Runs share these, as PoCL loads its library of built-ins for each context. */
    static cl_context context;
    static cl_command_queue queue;
    cl_int status;
    if (!queue) {
        context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
        check(status, "create a context");
        queue = clCreateCommandQueue(context, device, 0, &status);
        check(status, "create a queue");
    }
    cl_kernel kernel = build(context, device, launch);
    if (!kernel)
        return;

    struct text *data = &launch->buffer;
    cl_mem buffer =
        clCreateBuffer(context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, data->length, data->data, &status);
    check(status, "create the buffer");
    check(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer), "give the kernel its buffer");
    size_t local = launch->items, global = local * launch->groups;
    check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, &local, 0, NULL, NULL), "start the kernel");
    check(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, data->length, data->data, 0, NULL, NULL),
          "read the result");
}
