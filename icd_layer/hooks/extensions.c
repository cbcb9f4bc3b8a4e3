/* The hooks that hand out extension functions. Those that take or make a program must go through us. */
#include "icd_layer/hooks/records.h"
#include "icd_layer/hooks/targets.h"

#include <string.h>

/* Any entrance's table serves, as it dispatches on the object. */
static const cl_icd_dispatch *_Atomic last_asked;

/* X(name, parameters, arguments) for each function that needs the built program. */
// clang-format off
#define PROGRAM_EXTENSIONS(X) \
    X(clGetDeviceFunctionPointerINTEL, (cl_device_id device, cl_program program, const char *name, cl_ulong *pointer), \
      (device, program, name, pointer)) \
    X(clGetDeviceGlobalVariablePointerINTEL, \
      (cl_device_id device, cl_program program, const char *name, size_t *size, void **pointer), \
      (device, program, name, size, pointer))
// clang-format on

static cl_program executable_of(cl_program program)
{
    AUTO_RECORD struct record *record = record_open(program);
    return record ? record_executable(record) : program;
}

#define DEFINE_WRAPPER(name, parameters, arguments)                                    \
    static cl_int wrap_##name parameters                                               \
    {                                                                                  \
        __typeof__(&wrap_##name) next = function_of_device(last_asked, device, #name); \
        program = executable_of(program);                                              \
        return next ? next(UNWRAP arguments) : CL_INVALID_DEVICE;                      \
    }
PROGRAM_EXTENSIONS(DEFINE_WRAPPER)

static void *wrap_extension(const struct opencl_entrance *entrance, const char *wanted, void *function)
{
    if (!function || !wanted)
        return function;
    last_asked = &entrance->next;
#define RETURN_IF_WANTED(name, parameters, arguments) \
    if (strcmp(wanted, #name) == 0)                   \
        return (void *)wrap_##name;
    PROGRAM_EXTENSIONS(RETURN_IF_WANTED)
    return strcmp(wanted, "clCreateProgramWithILKHR") == 0 ? (void *)entrance->create_with_il_khr : function;
}

void *hook_clGetExtensionFunctionAddress(const struct opencl_entrance *entrance, const char *func_name)
{
    if (func_name && strcmp(func_name, LAYER_PRESENCE_FUNCTION) == 0)
        return (void *)entrance->create_with_il_khr;
    return wrap_extension(entrance, func_name, entrance->next.clGetExtensionFunctionAddress(func_name));
}

void *hook_clGetExtensionFunctionAddressForPlatform(const struct opencl_entrance *entrance,
                                                    cl_platform_id platform, const char *func_name)
{
    return wrap_extension(entrance, func_name,
                          entrance->next.clGetExtensionFunctionAddressForPlatform(platform, func_name));
}
