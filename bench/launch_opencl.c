#include "bench/clock.h"
#include "icd_layer/hooks/api.h"

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names
__typeof__(clEnqueueNDRangeKernel) __real_clEnqueueNDRangeKernel, __wrap_clEnqueueNDRangeKernel;

cl_int __wrap_clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                                     const size_t *offset, const size_t *global, const size_t *local,
                                     cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    cl_int status = CL_SUCCESS;
    TIME_LAUNCHES(status |= __real_clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local,
                                                          wait_count, waits, event);
                  status |= clFinish(queue));
    return status;
}
// NOLINTEND(bugprone-reserved-identifier)
