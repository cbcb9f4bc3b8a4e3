#include "cli/runner/opencl.h"

#include "icd_layer/hooks/describe.h"

#include <stdlib.h>

enum {
    PLATFORM_LIMIT = 64,
    DEVICE_LIMIT = 1024,
};

const enum api RUNNER_API = API_OPENCL;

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

static const struct opencl_device *open_device(uint32_t index, struct reply *reply)
{
    static struct opencl_device device;
    if (device.queue)
        return &device;
    cl_device_id devices[DEVICE_LIMIT];
    if (index >= find_devices(devices)) {
        give_up(reply, LAUNCH_FAILED, "there is no OpenCL device %u", index);
        return NULL;
    }
    cl_int status;
    device.id = devices[index];
    device.context = clCreateContext(NULL, 1, &device.id, NULL, NULL, &status);
    if (!succeeds(status, "create a context", reply))
        return NULL;
    device.queue = clCreateCommandQueue(device.context, device.id, 0, &status);

    char text[256] = "";
    cl_device_svm_capabilities svm = 0;
    cl_uint bits = 0, subgroups = 0;
    clGetDeviceInfo(device.id, CL_DEVICE_VERSION, sizeof(text) - 1, text, NULL);
    struct version version = version_find(text);
    if (version_in_range(&version, ">=2"))
        clGetDeviceInfo(device.id, CL_DEVICE_SVM_CAPABILITIES, sizeof(svm), &svm, NULL);
    if (version_in_range(&version, ">=2.1"))
        clGetDeviceInfo(device.id, CL_DEVICE_MAX_NUM_SUB_GROUPS, sizeof(subgroups), &subgroups, NULL);
    clGetDeviceInfo(device.id, CL_DEVICE_MEM_BASE_ADDR_ALIGN, sizeof(bits), &bits, NULL);
    device.has_svm = svm != 0;
    device.has_subgroups = subgroups > 0;
    device.alignment = bits >= 8 ? bits / 8 : 1;
    return succeeds(status, "create a queue", reply) ? &device : NULL;
}

struct built_code *build_code(uint32_t index, const struct build *build, struct reply *reply)
{
    const struct opencl_device *device = open_device(index, reply);
    cl_program program = device ? build_program(device, build, reply) : NULL;
    if (!program)
        return NULL;
    struct built_code *code = runner_allocate(1, sizeof(*code));
    *code = (struct built_code){device, program};
    return code;
}

void release_code(struct built_code *code)
{
    clReleaseProgram(code->program);
    free(code);
}

static void add_argument_types(cl_kernel kernel, size_t count, struct text *types)
{
    for (cl_uint i = 0; i < count; i++) {
        char name[1024] = "";
        if (clGetKernelArgInfo(kernel, i, CL_KERNEL_ARG_TYPE_NAME, sizeof(name) - 1, name, NULL) !=
            CL_SUCCESS)
            return;
        text_printf(types, "%s\n", name);
    }
}

static bool start_and_finish(const struct opencl_device *device, cl_kernel kernel,
                             const struct launch *launch, struct reply *reply)
{
    cl_command_queue queue = device->queue;
    size_t global[3], local[3], offset[3];
    for (size_t i = 0; i < COUNT_OF(global); i++) {
        global[i] = launch->global[i];
        local[i] = launch->local[i];
        offset[i] = launch->offset[i];
    }
    double start = runner_clock();
    cl_int status = clEnqueueNDRangeKernel(queue, kernel, launch->dimensions,
                                           offset[0] || offset[1] || offset[2] ? offset : NULL, global,
                                           local[0] ? local : NULL, 0, NULL, NULL);
    bool is_done =
        succeeds(status, "start the kernel", reply) && succeeds(clFinish(queue), "finish the kernel", reply);
    reply->run_seconds = runner_clock() - start;
    if (is_done && device->has_subgroups && local[0])
        clGetKernelSubGroupInfo(kernel, device->id, CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE,
                                launch->dimensions * sizeof(size_t), local, sizeof(size_t),
                                &reply->subgroup_size, NULL);
    return is_done;
}

void run_kernel(struct built_code *code, const struct launch *launch, struct reply *reply)
{
    if (is_only_a_build(launch))
        return;
    cl_int status;
    const char *name = *launch->kernel ? launch->kernel : "k";
    cl_kernel kernel = clCreateKernel(code->program, name, &status);
    if (!kernel) {
        give_up(reply, LAUNCH_REFUSED, "cannot create the kernel %s: OpenCL error %d", name, status);
        return;
    }
    add_argument_types(kernel, launch->argument_count, &reply->types);
    struct launch_memory *memory = memory_prepare(code->device, kernel, launch, reply);
    if (reply->ending == LAUNCH_DONE && start_and_finish(code->device, kernel, launch, reply))
        memory_read_back(memory);
    clReleaseKernel(kernel);
    memory_release(memory);
}
