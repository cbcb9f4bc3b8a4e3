#include "tests/support/test_layer/layer.h"

#include "engine/base/macros.h"

#include <string.h>

const cl_icd_dispatch *next;

cl_int answer(const void *value, size_t value_size, size_t size, void *out, size_t *size_out)
{
    if (out && size < value_size)
        return CL_INVALID_VALUE;
    if (out)
        memcpy(out, value, value_size);
    if (size_out)
        *size_out = value_size;
    return CL_SUCCESS;
}

EXPORT cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void *param_value,
                             size_t *param_value_size_ret)
{
    static const cl_layer_api_version VERSION = CL_LAYER_API_VERSION_100;
    return param_name == CL_LAYER_API_VERSION
               ? answer(&VERSION, sizeof(VERSION), param_value_size, param_value, param_value_size_ret)
               : CL_INVALID_VALUE;
}

EXPORT cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                          cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret)
{
    const cl_uint ours = sizeof(TEST_LAYER) / sizeof(void *);
    next = target_dispatch;
    *num_entries_ret = num_entries < ours ? num_entries : ours;
    *layer_dispatch_ret = &TEST_LAYER;
    return CL_SUCCESS;
}

/* The Khronos loader calls only this one. Debian 12's cl_layer.h is older. */
EXPORT cl_int clInitLayerWithProperties(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                                        cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret,
                                        const cl_properties *properties);

cl_int clInitLayerWithProperties(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                                 cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret,
                                 const cl_properties *properties)
{
    (void)properties;
    return clInitLayer(num_entries, target_dispatch, num_entries_ret, layer_dispatch_ret);
}
