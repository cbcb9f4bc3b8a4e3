/* Calls PoCL as Julia's KernelAbstractions does: each POcl* function by dlsym on the library's handle.
 * Usage: routes-pocl-caller LIBRARY MODULE.spv ITEMS <BUFFER >BUFFER */
#include "engine/base/file.h"
#include "icd_layer/hooks/api.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void *library;

static void check(bool holds, const char *what)
{
    if (!holds) {
        fprintf(stderr, "failed: %s\n", what);
        _exit(1);
    }
}

static void *find(const char *name)
{
    void *function = dlsym(library, name);
    check(function, name);
    return function;
}

#define CALL(name, ...) ((__typeof__(&(name)))find("PO" #name))(__VA_ARGS__)
#define CHECK(name, ...) check(CALL(name, __VA_ARGS__) == CL_SUCCESS, #name)

int main(int argc, char **argv)
{
    static struct text module, data;
    check(argc == 4, "usage");
    check(!read_file(argv[2], 1 << 20, &module) && !read_descriptor(STDIN_FILENO, 1 << 20, &data), "read");
    library = dlopen(argv[1], RTLD_LAZY | RTLD_LOCAL);
    check(library, "dlopen");

    cl_platform_id platform;
    cl_device_id device;
    CHECK(clGetPlatformIDs, 1, &platform, NULL);
    CHECK(clGetDeviceIDs, platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    cl_context context = CALL(clCreateContext, NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = CALL(clCreateCommandQueue, context, device, 0, NULL);
    cl_program program = CALL(clCreateProgramWithIL, context, module.data, module.length, NULL);
    CHECK(clBuildProgram, program, 1, &device, "", NULL, NULL);
    cl_kernel kernel = CALL(clCreateKernel, program, "k", NULL);
    CHECK(clReleaseProgram, program);

    cl_mem buffer = CALL(clCreateBuffer, context, CL_MEM_COPY_HOST_PTR, data.length, data.data, NULL);
    size_t items = strtoul(argv[3], NULL, 10);
    CHECK(clSetKernelArg, kernel, 0, sizeof(cl_mem), &buffer);
    CHECK(clEnqueueNDRangeKernel, queue, kernel, 1, NULL, &items, &items, 0, NULL, NULL);
    CHECK(clEnqueueReadBuffer, queue, buffer, CL_TRUE, 0, data.length, data.data, 0, NULL, NULL);
    _exit(write_descriptor(STDOUT_FILENO, data.data, data.length));
}
