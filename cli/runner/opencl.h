#pragma once

#include "cli/runner/runner.h"
#include "icd_layer/hooks/api.h"

/* Launches share it, as PoCL loads its library of built-ins for each context. */
struct opencl_device {
    cl_device_id id;
    cl_context context;
    cl_command_queue queue;
    bool has_svm, has_subgroups;
    size_t alignment; /* of a sub-buffer, in bytes */
};

struct built_code {
    const struct opencl_device *device;
    cl_program program;
};

static inline bool succeeds(cl_int status, const char *what, struct reply *reply)
{
    return status == CL_SUCCESS || give_up(reply, LAUNCH_FAILED, "cannot %s: OpenCL error %d", what, status);
}

/* NULL if the driver refuses the code. */
cl_program build_program(const struct opencl_device *device, const struct build *build, struct reply *reply);

/* Makes the launch's memory and sets the kernel's arguments. Release it even after a failure. */
struct launch_memory *memory_prepare(const struct opencl_device *device, cl_kernel kernel,
                                     const struct launch *launch, struct reply *reply);
void memory_read_back(struct launch_memory *memory);
void memory_release(struct launch_memory *memory);
