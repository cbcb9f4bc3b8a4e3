/* An OpenCL layer that renames a real device, to stand in for hardware that the tests lack.
 * It goes before spvmend's layer in OPENCL_LAYERS, which puts it nearer the driver.
 *
 *   FAKE_CL_PLATFORM, FAKE_CL_DEVICE, FAKE_CL_DRIVER_VERSION   the names to report
 *   FAKE_CL_DEVICE_ID                                          Intel's and AMD's PCI id, such as 0x56a0
 *   FAKE_CL_OPTIONS   a file that gets a line for each build, compile and link, with the options as they came
 *   FAKE_CL_IL        a file that gets the last SPIR-V module as it came
 *   FAKE_CL_ONE_FAILS each build fails as if for some other device, and is done all the same
 *
 * AMD's -Wb, options stop here, as the real driver would refuse them. */
#include "tests/support/test_layer/layer.h"
#include "engine/base/text.h"
#include "engine/base/words.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    DEVICE_ID_INTEL = 0x4251,
    DEVICE_PCIE_ID_AMD = 0x4034,
};

typedef void (*callback)(cl_program program, void *user_data);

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
    cl_int status = next->clBuildProgram(program, device_count, devices, options, notify, data);
    return getenv("FAKE_CL_ONE_FAILS") ? CL_BUILD_PROGRAM_FAILURE : status;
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

const cl_icd_dispatch TEST_LAYER = {
    .clGetPlatformInfo = get_platform_info,
    .clGetDeviceInfo = get_device_info,
    .clBuildProgram = build_program,
    .clCompileProgram = compile_program,
    .clLinkProgram = link_program,
    .clCreateProgramWithIL = create_program_with_il,
};
