/* The hooks that answer questions: a program reads back what it gave, and not what the driver got. */
#include "engine/core/chipstar.h"
#include "icd_layer/hooks/aliases.h"
#include "icd_layer/hooks/binaries.h"
#include "icd_layer/hooks/describe.h"
#include "icd_layer/hooks/original.h"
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

cl_int opencl_answer_string(const char *string, size_t size, void *value, size_t *size_ret)
{
    return opencl_answer(string, strlen(string) + 1, size, value, size_ret);
}

/* What knows the devices, the state and the log of the build as the program asked for it. */
static cl_program described_by(const struct record *record)
{
    return record->product.base ? record->product.base : record_executable(record);
}

static cl_uint count_references(const cl_icd_dispatch *cl, cl_program program)
{
    cl_uint count = 0;
    cl->clGetProgramInfo(program, CL_PROGRAM_REFERENCE_COUNT, sizeof(count), &count, NULL);
    return count;
}

/* Some drivers count a program's kernels among its references, and those are on the shadow. */
static cl_uint references_without_ours(const struct record *record)
{
    cl_uint count = count_references(record->cl, record->handle) - (cl_uint)record_pins(record);
    return record->product.shadow ? count + count_references(record->cl, record->product.shadow) - 1 : count;
}

/* Where the driver has nothing to give, as for SPIR-V that came as a binary, neither have we. */
static bool has_mended_il(const struct record *record)
{
    size_t size = 0;
    return record->origin.kind != ORIGIN_SOURCE && record->origin.count &&
           record->cl->clGetProgramInfo(record->handle, CL_PROGRAM_IL, 0, NULL, &size) == CL_SUCCESS &&
           size > 1;
}

cl_int hook_clGetProgramInfo(const struct opencl_entrance *entrance, cl_program program,
                             cl_program_info param_name, size_t param_value_size, void *param_value,
                             size_t *param_value_size_ret)
{
    AUTO_RECORD struct record *record = record_open(program);
    switch (record ? param_name : CL_PROGRAM_SOURCE) {
    case CL_PROGRAM_SOURCE:
    case CL_PROGRAM_CONTEXT:
        break;
    case CL_PROGRAM_IL:
        if (!has_mended_il(record))
            break;
        return opencl_answer(record->origin.codes[0], record->origin.sizes[0], param_value_size, param_value,
                             param_value_size_ret);
    case CL_PROGRAM_REFERENCE_COUNT:
        return opencl_answer(&(cl_uint){references_without_ours(record)}, sizeof(cl_uint), param_value_size,
                             param_value, param_value_size_ret);
    case CL_PROGRAM_BINARY_SIZES:
    case CL_PROGRAM_BINARIES:
        return answer_binaries(record, param_name, param_value_size, param_value, param_value_size_ret);
    default:
        program = described_by(record);
        if (aliases_are_in_use() &&
            (param_name == CL_PROGRAM_KERNEL_NAMES || param_name == CL_PROGRAM_NUM_KERNELS))
            return aliases_list_kernels(record->cl, program, param_name, param_value_size, param_value,
                                        param_value_size_ret);
        break;
    }
    return entrance->next.clGetProgramInfo(program, param_name, param_value_size, param_value,
                                           param_value_size_ret);
}

/* Whether it has a ":LINE:COLUMN", or one of our names. */
static bool is_about_text(const char *log)
{
    for (const char *colon = log; (colon = strchr(colon, ':')); colon++) {
        size_t digits = strspn(colon + 1, "0123456789");
        if (digits && colon[1] != '0' && colon[digits + 1] == ':' && strspn(colon + digits + 2, "0123456789"))
            return true;
    }
    return strstr(log, "spvmend_");
}

/* A log about the mended text can have its lines and names, so it is worth a second build. Other remarks are
 * true of the code that will run. */
static cl_program holder_of_log(struct record *record, cl_device_id device)
{
    AUTO_TEXT struct text log = {0};
    cl_program program = described_by(record);
    if (record->product.hides_log)
        add_build_log(&log, record->cl, program, &device, 1);
    return is_about_text(text_string(&log)) && record_original(record) ? record_original(record) : program;
}

/* A second build would more than double a lifted one's time, and C++'s and Python's bindings always ask for
 * the log. So the warnings go where the runtime puts them: after the line that says that it has started. */
static cl_int answer_lifted_log(const struct record *record, cl_device_id device, size_t size, void *value,
                                size_t *size_ret)
{
    AUTO_TEXT struct text drivers = {0}, log = {0};
    add_build_log(&drivers, record->cl, record->product.shadow, &device, 1);
    const char *start = text_string(&drivers), *rest = strchr(start, '\n') ? strchr(start, '\n') + 1 : start;
    text_printf(&log, "%.*s%s%s", (int)(rest - start), start, record->product.warnings.data, rest);
    return drivers.failed || log.failed ? CL_OUT_OF_HOST_MEMORY
                                        : opencl_answer_string(log.data, size, value, size_ret);
}

cl_int hook_clGetProgramBuildInfo(const struct opencl_entrance *entrance, cl_program program,
                                  cl_device_id device, cl_program_build_info param_name,
                                  size_t param_value_size, void *param_value, size_t *param_value_size_ret)
{
    AUTO_RECORD struct record *record = record_open(program);
    const struct past_call *call = record ? history_find(&record->history, device) : NULL;
    const char *failure = call ? record->product.failure.data : NULL;
    if (call && param_name == CL_PROGRAM_BUILD_OPTIONS)
        return opencl_answer_string(call->options, param_value_size, param_value, param_value_size_ret);
    if (failure && param_name == CL_PROGRAM_BUILD_LOG)
        return opencl_answer_string(failure, param_value_size, param_value, param_value_size_ret);
    if (failure && param_name == CL_PROGRAM_BUILD_STATUS)
        return opencl_answer(&(cl_build_status){CL_BUILD_ERROR}, sizeof(cl_build_status), param_value_size,
                             param_value, param_value_size_ret);
    if (call && record->product.warnings.length && param_name == CL_PROGRAM_BUILD_LOG)
        return answer_lifted_log(record, device, param_value_size, param_value, param_value_size_ret);
    if (record)
        program = param_name == CL_PROGRAM_BUILD_LOG ? holder_of_log(record, device) : described_by(record);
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
    /* A buffer of a fixed size that held the bare version must still do. */
    if (param_value && param_value_size <= strlen(version))
        return entrance->next.clGetDeviceInfo(device, param_name, param_value_size, param_value,
                                              param_value_size_ret);
    return opencl_answer_string(version, param_value_size, param_value, param_value_size_ret);
}
