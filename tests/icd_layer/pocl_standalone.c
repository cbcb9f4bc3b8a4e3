/* Stands in for Julia's libpocl_standalone: OpenCL under the names POcl*, with no loader. The real driver
 * behind it is the library that STAND_IN_DRIVER names. */
#include "icd_layer/hooks/hooks.h"

#include <dlfcn.h>

static cl_platform_id the_platform;
static const cl_icd_dispatch *driver;

EXPORT cl_int POclGetPlatformIDs(cl_uint room, cl_platform_id *platforms, cl_uint *count)
{
    void *library = dlopen(getenv("STAND_IN_DRIVER"), RTLD_NOW);
    void *(*find)(const char *) = library ? dlsym(library, "clGetExtensionFunctionAddress") : NULL;
    clIcdGetPlatformIDsKHR_fn list = find ? find("clIcdGetPlatformIDsKHR") : NULL;
    if (!list || list(1, &the_platform, NULL) != CL_SUCCESS)
        return CL_PLATFORM_NOT_FOUND_KHR;
    driver = *(const cl_icd_dispatch **)the_platform;
    return list(room, platforms, count);
}

#define FORWARD(type, name, parameters, arguments) \
    EXPORT type PO##name parameters                \
    {                                              \
        return driver->name(UNWRAP arguments);     \
    }
OPENCL_HOOKS(FORWARD)
// clang-format off
FORWARD(cl_int, clGetPlatformInfo, (cl_platform_id a, cl_uint b, size_t c, void *d, size_t *e), (a, b, c, d, e))
FORWARD(cl_int, clGetContextInfo, (cl_context a, cl_uint b, size_t c, void *d, size_t *e), (a, b, c, d, e))
FORWARD(cl_int, clGetDeviceIDs, (cl_platform_id a, cl_device_type b, cl_uint c, cl_device_id *d, cl_uint *e),
        (a, b, c, d, e))
FORWARD(cl_command_queue, clCreateCommandQueue, (cl_context a, cl_device_id b, cl_bitfield c, cl_int *d),
        (a, b, c, d))
FORWARD(cl_mem, clCreateBuffer, (cl_context a, cl_mem_flags b, size_t c, void *d, cl_int *e), (a, b, c, d, e))
FORWARD(cl_int, clSetKernelArg, (cl_kernel a, cl_uint b, size_t c, const void *d), (a, b, c, d))
FORWARD(cl_int, clEnqueueNDRangeKernel,
        (cl_command_queue a, cl_kernel b, cl_uint c, const size_t *d, const size_t *e, const size_t *f, cl_uint g,
         const cl_event *h, cl_event *i), (a, b, c, d, e, f, g, h, i))
FORWARD(cl_int, clEnqueueReadBuffer,
        (cl_command_queue a, cl_mem b, cl_bool c, size_t d, size_t e, void *f, cl_uint g, const cl_event *h,
         cl_event *i), (a, b, c, d, e, f, g, h, i))
// clang-format on
