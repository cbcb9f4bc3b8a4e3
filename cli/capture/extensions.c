/* Functions that a program gets by name. Each platform has its own, so a wrapper looks for it at each call.
 */
#include "cli/capture/extensions.h"

#include "cli/capture/kernels.h"
#include "cli/capture/memory.h"
#include "cli/capture/sampling.h"

#include <string.h>

void *extension_function(cl_context context, const char *name)
{
    cl_device_id devices[DEVICE_LIMIT];
    cl_platform_id platform;
    bool is_known =
        next.clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof(devices), devices, NULL) == CL_SUCCESS &&
        next.clGetDeviceInfo(devices[0], CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL) ==
            CL_SUCCESS;
    return is_known ? next.clGetExtensionFunctionAddressForPlatform(platform, name) : NULL;
}

static cl_context context_of(cl_kernel kernel)
{
    cl_context context = NULL;
    next.clGetKernelInfo(kernel, CL_KERNEL_CONTEXT, sizeof(cl_context), &context, NULL);
    return context;
}

static void *refuse(cl_int *error)
{
    if (error)
        *error = CL_INVALID_CONTEXT;
    return NULL;
}

// NOLINTNEXTLINE(bugprone-macro-parentheses): it is a declaration
#define FIND_REAL(context, name) __typeof__(wrap_##name) *real = extension_function(context, #name)

static cl_program wrap_clCreateProgramWithILKHR(cl_context context, const void *il, size_t length,
                                                cl_int *error)
{
    FIND_REAL(context, clCreateProgramWithILKHR);
    return real ? note_module(real(context, il, length, error), il, length) : refuse(error);
}

static cl_int wrap_clSetProgramSpecializationConstant(cl_program program, cl_uint id, size_t size,
                                                      const void *value)
{
    cl_context context = NULL;
    next.clGetProgramInfo(program, CL_PROGRAM_CONTEXT, sizeof(cl_context), &context, NULL);
    FIND_REAL(context, clSetProgramSpecializationConstant);
    cl_int status = real ? real(program, id, size, value) : CL_INVALID_PROGRAM;
    if (status == CL_SUCCESS)
        note_constant(program, id, size, value);
    return status;
}

static cl_mem wrap_clCreateBufferWithPropertiesINTEL(cl_context context, const cl_properties *properties,
                                                     cl_mem_flags flags, size_t size, void *host,
                                                     cl_int *error)
{
    FIND_REAL(context, clCreateBufferWithPropertiesINTEL);
    return real ? note_cl_mem(real(context, properties, flags, size, host, error)) : refuse(error);
}

static void *wrap_clHostMemAllocINTEL(cl_context context, const cl_properties *properties, size_t size,
                                      cl_uint alignment, cl_int *error)
{
    FIND_REAL(context, clHostMemAllocINTEL);
    return real ? note_allocation(context, real(context, properties, size, alignment, error), size, true)
                : refuse(error);
}

#define WRAP_ALLOCATOR(name)                                                                              \
    static void *wrap_##name(cl_context context, cl_device_id device, const cl_properties *properties,    \
                             size_t size, cl_uint alignment, cl_int *error)                               \
    {                                                                                                     \
        FIND_REAL(context, name);                                                                         \
        return real ? note_allocation(context, real(context, device, properties, size, alignment, error), \
                                      size, true)                                                         \
                    : refuse(error);                                                                      \
    }
WRAP_ALLOCATOR(clDeviceMemAllocINTEL)
WRAP_ALLOCATOR(clSharedMemAllocINTEL)

#define WRAP_FREE(name)                                            \
    static cl_int wrap_##name(cl_context context, void *pointer)   \
    {                                                              \
        FIND_REAL(context, name);                                  \
        forget_allocation(pointer);                                \
        return real ? real(context, pointer) : CL_INVALID_CONTEXT; \
    }
WRAP_FREE(clMemFreeINTEL)
WRAP_FREE(clMemBlockingFreeINTEL)

static cl_int wrap_clSetKernelArgMemPointerINTEL(cl_kernel kernel, cl_uint index, const void *pointer)
{
    FIND_REAL(context_of(kernel), clSetKernelArgMemPointerINTEL);
    cl_int status = real ? real(kernel, index, pointer) : CL_INVALID_KERNEL;
    if (status == CL_SUCCESS)
        note_pointer_argument(kernel, index, pointer);
    return status;
}

static cl_int wrap_clCommandNDRangeKernelKHR(void *commands, cl_command_queue queue,
                                             const cl_properties *properties, cl_kernel kernel,
                                             cl_uint dimensions, const size_t *offset, const size_t *global,
                                             const size_t *local, cl_uint wait_count, const cl_uint *waits,
                                             cl_uint *point, void *handle)
{
    FIND_REAL(context_of(kernel), clCommandNDRangeKernelKHR);
    cl_int status = real ? real(commands, queue, properties, kernel, dimensions, offset, global, local,
                                wait_count, waits, point, handle)
                         : CL_INVALID_KERNEL;
    struct kernel_tally *tally = status == CL_SUCCESS ? tally_of(kernel_of(kernel), NULL) : NULL;
    if (tally) {
        tally->launches++;
        tally->obstacle = OBSTACLE_COMMAND_BUFFER;
    }
    return status;
}

static void *wrapper_for(const char *name, void *real)
{
#define ROW(name)                  \
    {                              \
#name, (void *)wrap_##name \
    }
    static const struct {
        const char *name;
        void *wrapper;
    } WRAPPERS[] = {
        ROW(clCreateProgramWithILKHR),
        ROW(clSetProgramSpecializationConstant),
        ROW(clCreateBufferWithPropertiesINTEL),
        ROW(clHostMemAllocINTEL),
        ROW(clDeviceMemAllocINTEL),
        ROW(clSharedMemAllocINTEL),
        ROW(clMemFreeINTEL),
        ROW(clMemBlockingFreeINTEL),
        ROW(clSetKernelArgMemPointerINTEL),
        ROW(clCommandNDRangeKernelKHR),
    };
    for (size_t i = 0; real && i < COUNT_OF(WRAPPERS); i++)
        if (strcmp(name, WRAPPERS[i].name) == 0)
            return WRAPPERS[i].wrapper;
    return real;
}

void *capture_clGetExtensionFunctionAddress(const char *name)
{
    return wrapper_for(name, next.clGetExtensionFunctionAddress(name));
}

void *capture_clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char *name)
{
    return wrapper_for(name, next.clGetExtensionFunctionAddressForPlatform(platform, name));
}
