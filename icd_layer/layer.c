/* The entry points of the OpenCL loader layer. */
#include "engine/core/events.h"
#include "icd_layer/hooks/hooks.h"

#include <dlfcn.h>
#include <string.h>

/* Debian 12's cl_layer.h is older than these two. */
EXPORT cl_int clInitLayerWithProperties(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                                        cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret,
                                        const cl_properties *properties);
EXPORT cl_int clDeinitLayer(void);

enum {
    OUR_ENTRIES = sizeof(cl_icd_dispatch) / sizeof(void *)
};

static struct opencl_entrance entrance;
static cl_icd_dispatch dispatch;
static bool is_initialised;

#define DEFINE_ENTRY(type, name, parameters, arguments)  \
    static type layer_##name parameters                  \
    {                                                    \
        return hook_##name(&entrance, UNWRAP arguments); \
    }
OPENCL_HOOKS(DEFINE_ENTRY)
DEFINE_ENTRY(cl_program, clCreateProgramWithILKHR,
             (cl_context context, const void *il, size_t length, cl_int *error), (context, il, length, error))

EXPORT cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void *param_value,
                             size_t *param_value_size_ret)
{
    static const cl_layer_api_version VERSION = CL_LAYER_API_VERSION_100;
    static const char NAME[] = "spvmend " SPVMEND_VERSION;
    if (param_name == CL_LAYER_API_VERSION)
        return opencl_answer(&VERSION, sizeof(VERSION), param_value_size, param_value, param_value_size_ret);
    if (param_name == CL_LAYER_NAME)
        return opencl_answer(NAME, sizeof(NAME), param_value_size, param_value, param_value_size_ret);
    return CL_INVALID_VALUE;
}

/* A process may hold two loaders, and both then call through the later one's table. Any loader's table
 * serves, as it dispatches on the object, but that loader must now stay. */
static void keep_loaded(const void *code)
{
    Dl_info library;
    if (dladdr(code, &library))
        dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

static cl_int initialise(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                         cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret,
                         const void *loader_code)
{
    if (!target_dispatch || !num_entries_ret || !layer_dispatch_ret)
        return CL_INVALID_VALUE;
    cl_icd_dispatch next = {0};
    cl_uint count = num_entries < OUR_ENTRIES ? num_entries : OUR_ENTRIES;
    memcpy(&next, target_dispatch, count * sizeof(void *));
    /* The second test keeps a loader that lists us twice from making us call ourselves. */
    if (!next.clGetProgramBuildInfo || next.clBuildProgram == layer_clBuildProgram)
        return CL_INVALID_VALUE;

    if (is_initialised)
        keep_loaded(loader_code);
    is_initialised = true;
    entrance = (struct opencl_entrance){next, layer_clCreateProgramWithILKHR};
#define FILL_SLOT(type, name, parameters, arguments) dispatch.name = next.name ? layer_##name : NULL;
    OPENCL_HOOKS(FILL_SLOT)

    *num_entries_ret = count;
    *layer_dispatch_ret = &dispatch;
    event_loaded("opencl-layer", loader_code);
    return CL_SUCCESS;
}

EXPORT cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                          cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret)
{
    return initialise(num_entries, target_dispatch, num_entries_ret, layer_dispatch_ret,
                      __builtin_return_address(0));
}

cl_int clInitLayerWithProperties(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                                 cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret,
                                 const cl_properties *properties)
{
    (void)properties;
    return initialise(num_entries, target_dispatch, num_entries_ret, layer_dispatch_ret,
                      __builtin_return_address(0));
}

/* Plans outlive the loader: the library is never unmapped, and the next loader finds them ready. */
cl_int clDeinitLayer(void)
{
    return CL_SUCCESS;
}
