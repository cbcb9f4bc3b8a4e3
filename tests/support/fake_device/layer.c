/* An OpenCL layer that renames a real device, to stand in for hardware that the tests lack.
 * It goes before spvmend's layer in OPENCL_LAYERS, which puts it nearer the driver.
 *
 *   FAKE_CL_PLATFORM, FAKE_CL_DEVICE, FAKE_CL_DRIVER_VERSION   the names to report
 *   FAKE_CL_DEVICE_ID                                          Intel's and AMD's PCI id, such as 0x56a0
 *   FAKE_CL_OPTIONS   a file that gets a line for each build, compile and link, with the options as they came
 *   FAKE_CL_IL        a file that gets the last SPIR-V module as it came
 *
 * AMD's -Wb, options stop here, as the real driver would refuse them. */
#include "engine/base/macros.h"
#include "engine/base/text.h"
#include "engine/base/words.h"
#include "icd_layer/hooks/api.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    DEVICE_ID_INTEL = 0x4251,
    DEVICE_PCIE_ID_AMD = 0x4034,
};

typedef void (*callback)(cl_program program, void *user_data);

static const cl_icd_dispatch *next;

static cl_int answer(const void *value, size_t value_size, size_t size, void *out, size_t *size_out)
{
    if (out && size < value_size)
        return CL_INVALID_VALUE;
    if (out)
        memcpy(out, value, value_size);
    if (size_out)
        *size_out = value_size;
    return CL_SUCCESS;
}

static cl_int get_platform_info(cl_platform_id id, cl_platform_info what, size_t size, void *out,
                                size_t *size_out)
{
    const char *name = what == CL_PLATFORM_NAME ? getenv("FAKE_CL_PLATFORM") : NULL;
    return name ? answer(name, strlen(name) + 1, size, out, size_out)
                : next->clGetPlatformInfo(id, what, size, out, size_out);
}

static cl_int get_device_info(cl_device_id id, cl_device_info what, size_t size, void *out, size_t *size_out)
{
    const char *pci_id = getenv("FAKE_CL_DEVICE_ID");
    if (pci_id && (what == DEVICE_ID_INTEL || what == DEVICE_PCIE_ID_AMD))
        return answer(&(cl_uint){(cl_uint)strtoul(pci_id, NULL, 0)}, sizeof(cl_uint), size, out, size_out);

    const char *name = what == CL_DEVICE_NAME      ? getenv("FAKE_CL_DEVICE")
                       : what == CL_DRIVER_VERSION ? getenv("FAKE_CL_DRIVER_VERSION")
                                                   : NULL;
    return name ? answer(name, strlen(name) + 1, size, out, size_out)
                : next->clGetDeviceInfo(id, what, size, out, size_out);
}

static FILE *open_record(const char *variable, const char *mode)
{
    const char *path = getenv(variable);
    return path ? fopen(path, mode) : NULL;
}

static const char *take_options(const char *call, const char *options, struct text *kept)
{
    FILE *file = open_record("FAKE_CL_OPTIONS", "ae");
    if (file) {
        fprintf(file, "%s: %s\n", call, options ? options : "");
        fclose(file);
    }
    for_each_word (option, options, " ")
        if (!has_prefix(option.start, "-Wb,"))
            text_printf(kept, "%.*s ", SPAN_ARGS(option));
    return text_string(kept);
}

static cl_int build_program(cl_program program, cl_uint device_count, const cl_device_id *devices,
                            const char *options, callback notify, void *data)
{
    AUTO_TEXT struct text kept = {0};
    options = take_options("build", options, &kept);
    return next->clBuildProgram(program, device_count, devices, options, notify, data);
}

static cl_int compile_program(cl_program program, cl_uint device_count, const cl_device_id *devices,
                              const char *options, cl_uint header_count, const cl_program *headers,
                              const char **names, callback notify, void *data)
{
    AUTO_TEXT struct text kept = {0};
    options = take_options("compile", options, &kept);
    return next->clCompileProgram(program, device_count, devices, options, header_count, headers, names,
                                  notify, data);
}

static cl_program link_program(cl_context context, cl_uint device_count, const cl_device_id *devices,
                               const char *options, cl_uint input_count, const cl_program *inputs,
                               callback notify, void *data, cl_int *status)
{
    AUTO_TEXT struct text kept = {0};
    options = take_options("link", options, &kept);
    return next->clLinkProgram(context, device_count, devices, options, input_count, inputs, notify, data,
                               status);
}

static cl_program create_program_with_il(cl_context context, const void *il, size_t size, cl_int *status)
{
    FILE *file = open_record("FAKE_CL_IL", "we");
    if (file) {
        fwrite(il, 1, size, file);
        fclose(file);
    }
    return next->clCreateProgramWithIL(context, il, size, status);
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
    static const cl_icd_dispatch DISPATCH = {
        .clGetPlatformInfo = get_platform_info,
        .clGetDeviceInfo = get_device_info,
        .clBuildProgram = build_program,
        .clCompileProgram = compile_program,
        .clLinkProgram = link_program,
        .clCreateProgramWithIL = create_program_with_il,
    };
    const cl_uint ours = sizeof(DISPATCH) / sizeof(void *);
    next = target_dispatch;
    *num_entries_ret = num_entries < ours ? num_entries : ours;
    *layer_dispatch_ret = &DISPATCH;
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
