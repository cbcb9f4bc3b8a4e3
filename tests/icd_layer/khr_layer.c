/* An OpenCL layer that answers clGetExtensionFunctionAddress as the first platform would. Loaders give NULL
 * for clCreateProgramWithILKHR there, but a program that links a driver directly gets the function. */
#include "engine/base/macros.h"
#include "icd_layer/hooks/api.h"

#include <string.h>

static const cl_icd_dispatch *next;

static void *get_extension(const char *name)
{
    cl_platform_id platform = NULL;
    next->clGetPlatformIDs(1, &platform, NULL);
    return next->clGetExtensionFunctionAddressForPlatform(platform, name);
}

EXPORT cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void *param_value,
                             size_t *param_value_size_ret)
{
    static const cl_layer_api_version VERSION = CL_LAYER_API_VERSION_100;
    if (param_name != CL_LAYER_API_VERSION || !param_value || param_value_size < sizeof(VERSION))
        return CL_INVALID_VALUE;
    memcpy(param_value, &VERSION, sizeof(VERSION));
    if (param_value_size_ret)
        *param_value_size_ret = sizeof(VERSION);
    return CL_SUCCESS;
}

EXPORT cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                          cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret)
{
    static const cl_icd_dispatch DISPATCH = {.clGetExtensionFunctionAddress = get_extension};
    const cl_uint ours = sizeof(DISPATCH) / sizeof(void *);
    next = target_dispatch;
    *num_entries_ret = num_entries < ours ? num_entries : ours;
    *layer_dispatch_ret = &DISPATCH;
    return CL_SUCCESS;
}

EXPORT cl_int clInitLayerWithProperties(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                                        cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret,
                                        const cl_properties *properties)
{
    (void)properties;
    return clInitLayer(num_entries, target_dispatch, num_entries_ret, layer_dispatch_ret);
}
