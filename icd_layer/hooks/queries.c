/* The hooks that answer questions: a program reads back what it gave, and not what the driver got. */
#include "engine/core/chipstar.h"
#include "icd_layer/hooks/describe.h"
#include "icd_layer/hooks/records.h"
#include "icd_layer/hooks/targets.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

cl_int opencl_answer(const void *answer, size_t answer_size, size_t size, void *value, size_t *size_ret)
{
    if (value && size < answer_size)
        return CL_INVALID_VALUE;
    if (value)
        memcpy(value, answer, answer_size);
    if (size_ret)
        *size_ret = answer_size;
    return CL_SUCCESS;
}

static cl_int answer_text(const struct text *text, size_t size, void *value, size_t *size_ret)
{
    return text->failed ? CL_OUT_OF_HOST_MEMORY
                        : opencl_answer(text_string(text), text->length + 1, size, value, size_ret);
}

cl_int hook_clGetProgramInfo(const struct opencl_entrance *entrance, cl_program program,
                             cl_program_info param_name, size_t param_value_size, void *param_value,
                             size_t *param_value_size_ret)
{
    const cl_icd_dispatch *cl = &entrance->next;
    bool wants_source = param_name == CL_PROGRAM_SOURCE;
    struct record *record = wants_source || param_name == CL_PROGRAM_IL ? records_retain(program) : NULL;

    /* Where the driver has nothing to give, as for SPIR-V that came as a binary, neither have we. */
    size_t drivers_size = 0;
    cl_int status;
    if (record && record->original.length && wants_source == (record->program.route == ROUTE_SOURCE) &&
        cl->clGetProgramInfo(program, param_name, 0, NULL, &drivers_size) == CL_SUCCESS && drivers_size > 1)
        status = opencl_answer(record->original.data, record->original.length + wants_source,
                               param_value_size, param_value, param_value_size_ret);
    else
        status =
            cl->clGetProgramInfo(program, param_name, param_value_size, param_value, param_value_size_ret);
    if (record)
        record_release(record);
    return status;
}

cl_int hook_clGetProgramBuildInfo(const struct opencl_entrance *entrance, cl_program program,
                                  cl_device_id device, cl_program_build_info param_name,
                                  size_t param_value_size, void *param_value, size_t *param_value_size_ret)
{
    AUTO_TEXT struct text options = {0};
    struct record *record = param_name == CL_PROGRAM_BUILD_OPTIONS ? records_retain(program) : NULL;
    bool is_known = record && record_get_options(record, device, &options);
    if (record)
        record_release(record);
    if (is_known)
        return answer_text(&options, param_value_size, param_value, param_value_size_ret);
    return entrance->next.clGetProgramBuildInfo(program, device, param_name, param_value_size, param_value,
                                                param_value_size_ret);
}

/* Programs key their caches of binaries on the driver's version. With the plan's hash in it, a cached binary
 * neither hides a fix nor keeps one. Version parsers stop at the space, and there is no dot after it. */
cl_int hook_clGetDeviceInfo(const struct opencl_entrance *entrance, cl_device_id device,
                            cl_device_info param_name, size_t param_value_size, void *param_value,
                            size_t *param_value_size_ret)
{
    AUTO_TARGETS struct targets targets = {0};
    if (param_name == CL_DRIVER_VERSION || param_name == CL_DEVICE_NAME)
        targets_of_devices(&targets, &entrance->next, &device, 1);
    const struct plan *plan = targets.plans.count ? targets.plans.items[0] : NULL;
    if (plan && param_name == CL_DEVICE_NAME)
        publish_plan_for_chipstar(plan);
    if (param_name != CL_DRIVER_VERSION || !plan || !plan->hash)
        return entrance->next.clGetDeviceInfo(device, param_name, param_value_size, param_value,
                                              param_value_size_ret);

    char version[sizeof(plan->device.version_text) + 32];
    snprintf(version, sizeof(version), "%s" DRIVER_VERSION_SUFFIX "%016" PRIx64, plan->device.version_text,
             plan->hash);
    return opencl_answer(version, strlen(version) + 1, param_value_size, param_value, param_value_size_ret);
}

static void *wrap_extension(const struct opencl_entrance *entrance, const char *name, void *function)
{
    return function && name && strcmp(name, "clCreateProgramWithILKHR") == 0
               ? (void *)entrance->create_with_il_khr
               : function;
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
