/* The hooks for kernels: they come from the shadow, and say that they come from the program's own handle.
 * None of these calls sets an argument or enqueues. */
#include "icd_layer/hooks/original.h"

cl_kernel hook_clCreateKernel(const struct opencl_entrance *entrance, cl_program program,
                              const char *kernel_name, cl_int *errcode_ret)
{
    const cl_icd_dispatch *cl = &entrance->next;
    AUTO_RECORD struct record *record = record_open(program);
    cl_kernel kernel =
        cl->clCreateKernel(record ? record_executable(record) : program, kernel_name, errcode_ret);
    if (record)
        records_count_kernel(cl, kernel, true);
    return kernel;
}

cl_int hook_clCreateKernelsInProgram(const struct opencl_entrance *entrance, cl_program program,
                                     cl_uint num_kernels, cl_kernel *kernels, cl_uint *num_kernels_ret)
{
    const cl_icd_dispatch *cl = &entrance->next;
    AUTO_RECORD struct record *record = record_open(program);
    if (!record)
        return cl->clCreateKernelsInProgram(program, num_kernels, kernels, num_kernels_ret);
    cl_uint own_count = 0, *count = num_kernels_ret || !kernels ? num_kernels_ret : &own_count;
    cl_int status = cl->clCreateKernelsInProgram(record_executable(record), num_kernels, kernels, count);
    for (cl_uint i = 0; status == CL_SUCCESS && kernels && i < *count && i < num_kernels; i++)
        records_count_kernel(cl, kernels[i], true);
    return status;
}

cl_kernel hook_clCloneKernel(const struct opencl_entrance *entrance, cl_kernel source_kernel,
                             cl_int *errcode_ret)
{
    cl_kernel kernel = entrance->next.clCloneKernel(source_kernel, errcode_ret);
    records_count_kernel(&entrance->next, kernel, true);
    return kernel;
}

cl_int hook_clRetainKernel(const struct opencl_entrance *entrance, cl_kernel kernel)
{
    cl_int status = entrance->next.clRetainKernel(kernel);
    if (status == CL_SUCCESS)
        records_count_kernel(&entrance->next, kernel, true);
    return status;
}

cl_int hook_clReleaseKernel(const struct opencl_entrance *entrance, cl_kernel kernel)
{
    records_count_kernel(&entrance->next, kernel, false);
    return entrance->next.clReleaseKernel(kernel);
}

/* Only a kernel that was built from source knows how it is declared. Returns such a twin, to release, or NULL
 * if `kernel` has to answer itself. */
static cl_kernel create_twin(const cl_icd_dispatch *cl, cl_kernel kernel)
{
    AUTO_RECORD struct record *record = record_open_for_kernel(cl, kernel);
    if (!record)
        return NULL;
    cl_program program = record->product.hides_arguments ? record_original(record)
                         : record->product.asks_base     ? record->product.base
                                                         : NULL;
    size_t size = 0;
    if (!program || cl->clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, 0, NULL, &size) != CL_SUCCESS)
        return NULL;
    AUTO_TEXT struct text storage = {0};
    char *name = text_extend(&storage, size);
    if (!name || cl->clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, size, name, NULL) != CL_SUCCESS)
        return NULL;
    return cl->clCreateKernel(program, name, NULL);
}

cl_int hook_clGetKernelInfo(const struct opencl_entrance *entrance, cl_kernel kernel,
                            cl_kernel_info param_name, size_t param_value_size, void *param_value,
                            size_t *param_value_size_ret)
{
    const cl_icd_dispatch *cl = &entrance->next;
    cl_kernel twin = param_name == CL_KERNEL_ATTRIBUTES ? create_twin(cl, kernel) : NULL;
    cl_int status = cl->clGetKernelInfo(twin ? twin : kernel, param_name, param_value_size, param_value,
                                        param_value_size_ret);
    if (twin)
        cl->clReleaseKernel(twin);
    if (status != CL_SUCCESS || param_name != CL_KERNEL_PROGRAM || !param_value)
        return status;
    AUTO_RECORD struct record *record = record_open_for_kernel(cl, kernel);
    return record ? opencl_answer(&record->handle, sizeof(cl_program), param_value_size, param_value, NULL)
                  : status;
}

cl_int hook_clGetKernelArgInfo(const struct opencl_entrance *entrance, cl_kernel kernel, cl_uint arg_indx,
                               cl_kernel_arg_info param_name, size_t param_value_size, void *param_value,
                               size_t *param_value_size_ret)
{
    const cl_icd_dispatch *cl = &entrance->next;
    cl_kernel twin = create_twin(cl, kernel);
    cl_int status = cl->clGetKernelArgInfo(twin ? twin : kernel, arg_indx, param_name, param_value_size,
                                           param_value, param_value_size_ret);
    if (twin)
        cl->clReleaseKernel(twin);
    return status;
}
