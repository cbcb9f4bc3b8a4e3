#include "icd_layer/hooks/aliases.h"

#include "engine/spirv/aliases.h"
#include "icd_layer/hooks/globals.h"
#include "patches/pass.h"

#include <stdatomic.h>
#include <string.h>

static atomic_bool is_in_use;

void aliases_note_plans(const struct plan_list *plans)
{
    list_for_each (plan, *plans)
        for (const struct step *step = (*plan)->steps; step < (*plan)->steps + (*plan)->step_count; step++)
            if (step->patch && step->patch->pass && step->patch->pass->gives_aliases)
                is_in_use = true;
}

bool aliases_are_in_use(void)
{
    return is_in_use;
}

bool read_kernel_name(const cl_icd_dispatch *cl, cl_kernel kernel, struct text *name)
{
    size_t size = 0;
    return cl->clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, 0, NULL, &size) == CL_SUCCESS &&
           text_extend(name, size) &&
           cl->clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, size, name->data, NULL) == CL_SUCCESS;
}

/* The driver's names for the program's own kernels. */
struct kernel_names {
    struct text storage;
    LIST(const char *) own;
};

static void kernel_names_free(struct kernel_names *names)
{
    text_free(&names->storage);
    list_free(names->own);
}

#define AUTO_KERNEL_NAMES __attribute__((cleanup(kernel_names_free)))

static cl_int read_names(const cl_icd_dispatch *cl, cl_program program, struct kernel_names *names)
{
    size_t size = 0;
    cl_int status = cl->clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, 0, NULL, &size);
    if (status != CL_SUCCESS || !size)
        return status;
    char *all = text_extend(&names->storage, size), *rest = NULL;
    status =
        all ? cl->clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, size, all, NULL) : CL_OUT_OF_HOST_MEMORY;
    for (const char *name; status == CL_SUCCESS && (name = strtok_r(all, ";", &rest)); all = NULL)
        if (*alias_original(name) && !list_push(names->own, name))
            status = CL_OUT_OF_HOST_MEMORY;
    return status;
}

static cl_kernel create_by_alias(struct record *record, const char *alias, cl_int *status)
{
    cl_kernel kernel = record->cl->clCreateKernel(record_executable(record), alias, status);
    if (!kernel || !alias_globals(alias, NULL) ||
        (*status = globals_give(record, kernel, alias)) == CL_SUCCESS)
        return kernel;
    record->cl->clReleaseKernel(kernel);
    return NULL;
}

cl_kernel aliases_create_kernel(struct record *record, const char *name, cl_int *status)
{
    AUTO_KERNEL_NAMES struct kernel_names names = {0};
    cl_int ignored;
    /* What is wrong with the program or the name, the driver says below. */
    if (name && read_names(record->cl, record_executable(record), &names) == CL_SUCCESS)
        list_for_each (alias, names.own)
            if (strcmp(alias_original(*alias), name) == 0)
                return create_by_alias(record, *alias, status ? status : &ignored);
    return record->cl->clCreateKernel(record_executable(record), name, status);
}

cl_int aliases_create_kernels(struct record *record, cl_uint room, cl_kernel *kernels, cl_uint *count)
{
    AUTO_KERNEL_NAMES struct kernel_names names = {0};
    cl_int status = read_names(record->cl, record_executable(record), &names);
    if (status == CL_SUCCESS && kernels && room < names.own.count)
        return CL_INVALID_VALUE;
    for (size_t i = 0; status == CL_SUCCESS && kernels && i < names.own.count; i++) {
        kernels[i] = create_by_alias(record, names.own.items[i], &status);
        for (size_t made = 0; status != CL_SUCCESS && made < i; made++)
            record->cl->clReleaseKernel(kernels[made]);
    }
    if (status == CL_SUCCESS && count)
        *count = (cl_uint)names.own.count;
    return status;
}

cl_int aliases_list_kernels(const cl_icd_dispatch *cl, cl_program program, cl_program_info question,
                            size_t size, void *value, size_t *size_ret)
{
    AUTO_KERNEL_NAMES struct kernel_names names = {0};
    AUTO_TEXT struct text list = {0};
    cl_int status = read_names(cl, program, &names);
    if (status != CL_SUCCESS)
        return status;
    if (question == CL_PROGRAM_NUM_KERNELS)
        return opencl_answer(&(size_t){names.own.count}, sizeof(size_t), size, value, size_ret);
    list_for_each (alias, names.own)
        text_join(&list, ";", alias_original(*alias));
    return list.failed ? CL_OUT_OF_HOST_MEMORY
                       : opencl_answer_string(text_string(&list), size, value, size_ret);
}
