#include "cli/runner/opencl.h"
#include "engine/spirv/module.h"

#include <stdlib.h>
#include <string.h>

static void refuse(const struct opencl_device *device, cl_program program, const char *step, cl_int status,
                   struct reply *reply)
{
    size_t size = 0;
    AUTO_TEXT struct text log = {0};
    if (program)
        clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    if (size && text_extend(&log, size) &&
        clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, size, log.data, NULL) == CL_SUCCESS)
        text_printf(&reply->message, "%s\n", log.data);
    give_up(reply, LAUNCH_REFUSED, "cannot %s the program: OpenCL error %d", step, status);
}

/* Oclgrind takes no SPIR-V, but takes the LLVM bitcode that is made from it. */
static bool is_bitcode(struct span code)
{
    return code.length >= 4 && memcmp(code.start, "BC\xc0\xde", 4) == 0;
}

static cl_program create(const struct opencl_device *device, const struct build *build, struct span code,
                         struct reply *reply)
{
    cl_int status;
    bool is_spirv = spv_has_magic(code.start, code.length);
    cl_program program =
        is_spirv ? clCreateProgramWithIL(device->context, code.start, code.length, &status)
        : is_bitcode(code)
            ? clCreateProgramWithBinary(device->context, 1, &device->id, &code.length,
                                        (const unsigned char **)&code.start, NULL, &status)
            : clCreateProgramWithSource(device->context, 1, &code.start, &code.length, &status);
    for (size_t i = 0; is_spirv && status == CL_SUCCESS && i < build->constant_count; i++) {
        const struct build_constant *constant = &build->constants[i];
        status = clSetProgramSpecializationConstant(program, constant->id, constant->value.length,
                                                    constant->value.start);
        /* It is another unit's. */
        status = status == CL_INVALID_SPEC_ID ? CL_SUCCESS : status;
    }
    if (status != CL_SUCCESS)
        refuse(device, NULL, "create", status, reply);
    return program;
}

static cl_program compile_and_link(const struct opencl_device *device, const struct build *build,
                                   struct reply *reply)
{
    cl_program *units = runner_allocate(build->unit_count, sizeof(cl_program)), program = NULL;
    cl_int status;
    for (size_t i = 0; i < build->unit_count && reply->ending == LAUNCH_DONE; i++) {
        units[i] = create(device, build, build->units[i].code, reply);
        status = units[i] ? clCompileProgram(units[i], 1, &device->id, build->units[i].options, 0, NULL, NULL,
                                             NULL, NULL)
                          : CL_SUCCESS;
        if (status != CL_SUCCESS)
            refuse(device, units[i], "compile", status, reply);
    }
    if (reply->ending == LAUNCH_DONE) {
        program = clLinkProgram(device->context, 1, &device->id, build->options, (cl_uint)build->unit_count,
                                units, NULL, NULL, &status);
        if (status != CL_SUCCESS)
            refuse(device, program, "link", status, reply);
    }
    for (size_t i = 0; i < build->unit_count && units[i]; i++)
        clReleaseProgram(units[i]);
    free(units);
    return program;
}

cl_program build_program(const struct opencl_device *device, const struct build *build, struct reply *reply)
{
    cl_program program = build->is_linked ? compile_and_link(device, build, reply)
                                          : create(device, build, build->units[0].code, reply);
    if (!build->is_linked && reply->ending == LAUNCH_DONE) {
        cl_int status = clBuildProgram(program, 1, &device->id, build->options, NULL, NULL);
        if (status != CL_SUCCESS)
            refuse(device, program, "build", status, reply);
    }
    if (reply->ending == LAUNCH_DONE)
        return program;
    if (program)
        clReleaseProgram(program);
    return NULL;
}
