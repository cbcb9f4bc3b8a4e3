#include "engine/spirv/module.h"
#include "icd_layer/hooks/api.h"
#include "tests/safety/host.h"

struct session {
    cl_context context;
};

struct session *session_open(void)
{
    cl_platform_id platform;
    cl_device_id device;
    require(clGetPlatformIDs(1, &platform, NULL) == CL_SUCCESS);
    require(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL) == CL_SUCCESS);
    struct session *session = malloc(sizeof(*session));
    require(session);
    session->context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    require(session->context);
    return session;
}

void session_close(struct session *session)
{
    require(clReleaseContext(session->context) == CL_SUCCESS);
    free(session);
}

void session_cycle(struct session *session, struct span code, enum fate fate)
{
    bool is_spirv = spv_has_magic(code.start, code.length);
    cl_program program =
        is_spirv ? clCreateProgramWithIL(session->context, code.start, code.length, NULL)
                 : clCreateProgramWithSource(session->context, 1, &code.start, &code.length, NULL);
    require(program && clRetainProgram(program) == CL_SUCCESS);
    /* Only source gets options at this point, and building SPIR-V is slow. */
    if (fate == BUILD_AND_RELEASE && !is_spirv)
        require(clBuildProgram(program, 0, NULL, "-DOWN", NULL, NULL) == CL_SUCCESS);

    /* Another thread's program, or a released one, must never answer for this one. */
    size_t size = 0;
    cl_program_info query = is_spirv ? CL_PROGRAM_IL : CL_PROGRAM_SOURCE;
    require(clGetProgramInfo(program, query, 0, NULL, &size) == CL_SUCCESS);
    require(size == code.length + !is_spirv);
    for (int references = 2; references && fate != KEEP; references--)
        require(clReleaseProgram(program) == CL_SUCCESS);
}
