#include "icd_layer/hooks/globals.h"

#include "engine/spirv/aliases.h"

static cl_int run_once(const cl_icd_dispatch *cl, cl_context context, cl_device_id device, cl_kernel kernel)
{
    cl_int status;
    cl_command_queue queue = cl->clCreateCommandQueue(context, device, 0, &status);
    if (!queue)
        return status;
    status = cl->clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){1}, &(size_t){1}, 0, NULL, NULL);
    status = status == CL_SUCCESS ? cl->clFinish(queue) : status;
    cl->clReleaseCommandQueue(queue);
    return status;
}

static cl_int fill(const struct record *record, cl_context context, struct span starter, cl_mem memory)
{
    const cl_icd_dispatch *cl = record->cl;
    AUTO_TEXT struct text name = {0};
    text_add_bytes(&name, starter.start, starter.length);
    if (name.failed || !record->history.count)
        return CL_OUT_OF_HOST_MEMORY;
    cl_int status;
    cl_kernel kernel = cl->clCreateKernel(record_executable(record), name.data, &status);
    if (!kernel)
        return status;
    status = cl->clSetKernelArg(kernel, 0, sizeof(cl_mem), (const void *)&memory);
    if (status == CL_SUCCESS)
        status = run_once(cl, context, record->history.calls[record->history.count - 1].devices[0], kernel);
    cl->clReleaseKernel(kernel);
    return status;
}

static cl_int find_memory(struct record *record, const char *alias, cl_mem *memory)
{
    const cl_icd_dispatch *cl = record->cl;
    struct span starter;
    uint64_t size = alias_globals(alias, &starter), unit = hash_bytes(0, starter.start, starter.length);
    list_for_each (globals, record->product.globals) {
        *memory = globals->memory;
        if (globals->unit == unit)
            return CL_SUCCESS;
    }

    cl_context context = NULL;
    cl->clGetProgramInfo(record_executable(record), CL_PROGRAM_CONTEXT, sizeof(cl_context), (void *)&context,
                         NULL);
    cl_int status = CL_OUT_OF_HOST_MEMORY;
    void *zeros = calloc(size, 1);
    *memory = zeros ? cl->clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, size, zeros, &status) : NULL;
    free(zeros);
    if (!*memory)
        return status;
    status = fill(record, context, starter, *memory);
    if (status == CL_SUCCESS && !list_push(record->product.globals, (struct globals){unit, *memory}))
        status = CL_OUT_OF_HOST_MEMORY;
    if (status != CL_SUCCESS)
        cl->clReleaseMemObject(*memory);
    return status;
}

cl_int globals_give(struct record *record, cl_kernel kernel, const char *alias)
{
    cl_mem memory = NULL;
    cl_uint count = 0;
    cl_int status = record->cl->clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof(count), &count, NULL);
    status = status == CL_SUCCESS ? find_memory(record, alias, &memory) : status;
    return status == CL_SUCCESS
               ? record->cl->clSetKernelArg(kernel, count - 1, sizeof(cl_mem), (const void *)&memory)
               : status;
}
