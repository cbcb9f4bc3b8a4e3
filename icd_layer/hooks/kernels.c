/* The hooks for kernels: they come from the shadow, and say that they come from the program's own handle. */
#include "engine/spirv/aliases.h"
#include "icd_layer/hooks/aliases.h"
#include "icd_layer/hooks/original.h"

cl_kernel hook_clCreateKernel(const struct opencl_entrance *entrance, cl_program program,
                              const char *kernel_name, cl_int *errcode_ret)
{
    const cl_icd_dispatch *cl = &entrance->next;
    AUTO_RECORD struct record *record = record_open(program);
    cl_kernel kernel =
        record && aliases_are_in_use()
            ? aliases_create_kernel(record, kernel_name, errcode_ret)
            : cl->clCreateKernel(record ? record_executable(record) : program, kernel_name, errcode_ret);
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
    cl_int status = aliases_are_in_use() ? aliases_create_kernels(record, num_kernels, kernels, count)
                                         : cl->clCreateKernelsInProgram(record_executable(record),
                                                                        num_kernels, kernels, count);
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
static cl_kernel create_twin(struct record *record, cl_kernel kernel)
{
    if (!record)
        return NULL;
    cl_program program = record->product.hides_arguments ? record_original(record)
                         : record->product.asks_base     ? record->product.base
                                                         : NULL;
    AUTO_TEXT struct text name = {0};
    if (!program || !read_kernel_name(record->cl, kernel, &name))
        return NULL;
    return record->cl->clCreateKernel(program, alias_original(name.data), NULL);
}

/* Empty if the kernel has no alias. */
static const char *find_alias(const cl_icd_dispatch *cl, cl_kernel kernel, struct text *name)
{
    bool has_alias =
        aliases_are_in_use() && read_kernel_name(cl, kernel, name) && has_prefix(name->data, ALIAS_PREFIX);
    return has_alias ? name->data : "";
}

/* Of a kernel that takes its unit's variables as one more. */
static cl_uint count_own_arguments(const cl_icd_dispatch *cl, cl_kernel kernel)
{
    cl_uint count = 1;
    cl->clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof(count), &count, NULL);
    return count - 1;
}

cl_int hook_clGetKernelInfo(const struct opencl_entrance *entrance, cl_kernel kernel,
                            cl_kernel_info param_name, size_t param_value_size, void *param_value,
                            size_t *param_value_size_ret)
{
    const cl_icd_dispatch *cl = &entrance->next;
    /* Bindings ask for a kernel's name or arguments at each launch, and a build may hold the record. */
    bool needs_record = param_name == CL_KERNEL_PROGRAM || param_name == CL_KERNEL_ATTRIBUTES;
    AUTO_RECORD struct record *record = needs_record ? record_open_for_kernel(cl, kernel) : NULL;
    AUTO_TEXT struct text name = {0};
    const char *alias = find_alias(cl, kernel, &name);
    if (record && param_name == CL_KERNEL_PROGRAM)
        return opencl_answer(&record->handle, sizeof(cl_program), param_value_size, param_value,
                             param_value_size_ret);
    if (*alias && param_name == CL_KERNEL_FUNCTION_NAME)
        return opencl_answer_string(alias_original(alias), param_value_size, param_value,
                                    param_value_size_ret);
    if (param_name == CL_KERNEL_NUM_ARGS && alias_globals(alias, NULL))
        return opencl_answer(&(cl_uint){count_own_arguments(cl, kernel)}, sizeof(cl_uint), param_value_size,
                             param_value, param_value_size_ret);

    cl_kernel twin = param_name == CL_KERNEL_ATTRIBUTES ? create_twin(record, kernel) : NULL;
    cl_int status = cl->clGetKernelInfo(twin ? twin : kernel, param_name, param_value_size, param_value,
                                        param_value_size_ret);
    if (twin)
        cl->clReleaseKernel(twin);
    return status;
}

cl_int hook_clGetKernelArgInfo(const struct opencl_entrance *entrance, cl_kernel kernel, cl_uint arg_indx,
                               cl_kernel_arg_info param_name, size_t param_value_size, void *param_value,
                               size_t *param_value_size_ret)
{
    const cl_icd_dispatch *cl = &entrance->next;
    AUTO_RECORD struct record *record = record_open_for_kernel(cl, kernel);
    AUTO_TEXT struct text name = {0};
    /* The driver's own error for an index past the last. */
    if (alias_globals(find_alias(cl, kernel, &name), NULL) && arg_indx == count_own_arguments(cl, kernel))
        arg_indx++;
    cl_kernel twin = create_twin(record, kernel);
    cl_int status = cl->clGetKernelArgInfo(twin ? twin : kernel, arg_indx, param_name, param_value_size,
                                           param_value, param_value_size_ret);
    if (twin)
        cl->clReleaseKernel(twin);
    return status;
}
