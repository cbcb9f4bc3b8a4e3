/* An OpenCL layer that answers clGetExtensionFunctionAddress as the first platform would. Loaders give NULL
 * for clCreateProgramWithILKHR there, but a program that links a driver directly gets the function. */
#include "tests/support/test_layer/layer.h"

static void *get_extension(const char *name)
{
    cl_platform_id platform = NULL;
    next->clGetPlatformIDs(1, &platform, NULL);
    return next->clGetExtensionFunctionAddressForPlatform(platform, name);
}

const cl_icd_dispatch TEST_LAYER = {.clGetExtensionFunctionAddress = get_extension};
