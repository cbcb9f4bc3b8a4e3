/* The two ways in: as a layer, and by LD_PRELOAD where the loader takes no layers. */
#include "cli/capture/calls.h"
#include "cli/saved/tally.h"
#include "engine/core/environment.h"
#include "engine/core/interpose.h"
#include "engine/core/settings.h"

#include <dlfcn.h>
#include <stdatomic.h>

#include <string.h>

/* Debian 12's cl_layer.h is older than this. */
EXPORT cl_int clInitLayerWithProperties(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                                        cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret,
                                        const cl_properties *properties);

enum {
    OUR_ENTRIES = sizeof(cl_icd_dispatch) / sizeof(void *)
};

cl_icd_dispatch next;
static cl_icd_dispatch dispatch, loader;
static atomic_bool is_layer, has_loader;

EXPORT cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void *param_value,
                             size_t *param_value_size_ret)
{
    static const cl_layer_api_version VERSION = CL_LAYER_API_VERSION_100;
    if (param_name != CL_LAYER_API_VERSION || (param_value && param_value_size < sizeof(VERSION)))
        return CL_INVALID_VALUE;
    if (param_value)
        memcpy(param_value, &VERSION, sizeof(VERSION));
    if (param_value_size_ret)
        *param_value_size_ret = sizeof(VERSION);
    return CL_SUCCESS;
}

EXPORT cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                          cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret)
{
    if (!target_dispatch || !num_entries_ret || !layer_dispatch_ret ||
        target_dispatch->clFinish == capture_clFinish)
        return CL_INVALID_VALUE;
    /* A process may hold two loaders, and both then call through the later one's table. */
    if (atomic_exchange(&is_layer, true))
        keep_library_of((const void *)target_dispatch->clFinish);
    *num_entries_ret = num_entries < OUR_ENTRIES ? num_entries : OUR_ENTRIES;
    memcpy(&next, target_dispatch, *num_entries_ret * sizeof(void *));
#define FILL_SLOT(version, type, name, parameters, arguments) \
    dispatch.name = next.name ? capture_##name : NULL;
    CAPTURE_HOOKS(FILL_SLOT)
    *layer_dispatch_ret = &dispatch;

    /* The loader has cut the list at its first colon, and a child process would go without us. */
    const char *whole = setting(CAPTURE_LAYERS_VARIABLE), *cut = setting("OPENCL_LAYERS");
    AUTO_TEXT struct text assignment = {0};
    if (whole && cut && strcmp(whole, cut) != 0 && has_prefix(whole, cut))
        text_printf(&assignment, "OPENCL_LAYERS=%s", whole);
    if (assignment.length && !assignment.failed)
        publish_variable(span_of(assignment.data), true);
    return CL_SUCCESS;
}

cl_int clInitLayerWithProperties(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                                 cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret,
                                 const cl_properties *properties)
{
    (void)properties;
    return clInitLayer(num_entries, target_dispatch, num_entries_ret, layer_dispatch_ret);
}

/* spvmend's own shim comes next, and hides its versions from dlsym. */
static void *find_below(void *library, const char *name)
{
    void *shim = dlvsym(RTLD_NEXT, name, "OPENCL_1.0");
    if (!shim)
        dlerror();
    return shim ? shim : find_function(library, name);
}

/* Threads may race here, and all write the same. A lock could deadlock with the dynamic linker's. */
static void find_loader(const void *caller)
{
    void *library;
    if (has_loader || !find_next_library("clFinish", caller, "libOpenCL", &library))
        return;
#define FIND_HELPER(name) loader.name = find_below(library, #name);
#define FIND_HOOKED(version, type, name, parameters, arguments) FIND_HELPER(name)
    CAPTURE_HOOKS(FIND_HOOKED)
    CAPTURE_HELPERS(FIND_HELPER)
    if (!is_layer)
        next = loader;
    has_loader = true;
}

/* `return` of a void call is an extension that both compilers have. */
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are parts of a declaration
#define DEFINE_ENTRY(version, type, name, parameters, arguments)   \
    static type preloaded_##name parameters                        \
    {                                                              \
        find_loader(__builtin_return_address(0));                  \
        return (is_layer ? loader.name : capture_##name)arguments; \
    }                                                              \
    INTERPOSE(preloaded_##name, #name "@OPENCL_" version)
// NOLINTEND(bugprone-macro-parentheses)
CAPTURE_HOOKS(DEFINE_ENTRY)
