#include "cli/capture/kernels.h"

#include "cli/capture/registry.h"

static void drop_kernel(void *record)
{
    struct kernel *kernel = record;
    list_for_each (argument, kernel->arguments)
        text_free(&argument->value);
    list_free(kernel->arguments);
    text_free(&kernel->name);
    recipe_let_go(kernel->recipe);
    free(kernel);
}

static cl_kernel note_kernel(cl_kernel handle, cl_program program, struct recipe *recipe)
{
    struct kernel *kernel = handle ? calloc(1, sizeof(*kernel)) : NULL;
    size_t size = 0;
    if (kernel) {
        next.clGetKernelInfo(handle, CL_KERNEL_FUNCTION_NAME, 0, NULL, &size);
        if (size && text_extend(&kernel->name, size))
            next.clGetKernelInfo(handle, CL_KERNEL_FUNCTION_NAME, size, kernel->name.data, NULL);
        kernel->lacks_memory = kernel->name.failed;
        kernel->program = program;
        kernel->recipe = recipe;
    } else {
        recipe_let_go(recipe);
    }
    if (handle)
        registry_put((uintptr_t)handle, RECORD_KERNEL, kernel, drop_kernel);
    return handle;
}

struct kernel *kernel_of(cl_kernel handle)
{
    return registry_get((uintptr_t)handle, RECORD_KERNEL, NULL);
}

cl_kernel capture_clCreateKernel(cl_program program, const char *name, cl_int *error)
{
    return note_kernel(next.clCreateKernel(program, name, error), program, recipe_of(program));
}

cl_int capture_clCreateKernelsInProgram(cl_program program, cl_uint count, cl_kernel *kernels,
                                        cl_uint *count_ret)
{
    cl_uint made = 0;
    count_ret = count_ret ? count_ret : &made;
    cl_int status = next.clCreateKernelsInProgram(program, count, kernels, count_ret);
    for (cl_uint i = 0; status == CL_SUCCESS && kernels && i < *count_ret && i < count; i++)
        note_kernel(kernels[i], program, recipe_of(program));
    return status;
}

static void note_argument(struct kernel *kernel, size_t index, enum argument_kind kind, uint64_t number,
                          struct span value)
{
    while (kernel && !kernel->lacks_memory && kernel->arguments.count <= index)
        kernel->lacks_memory = !list_push(kernel->arguments, (struct set_argument){.kind = ARGUMENT_NULL});
    if (!kernel || kernel->lacks_memory)
        return;
    struct set_argument *argument = &kernel->arguments.items[index];
    argument->kind = kind;
    argument->number = number;
    text_truncate(&argument->value, 0);
    text_add_bytes(&argument->value, value.start, value.length);
    kernel->lacks_memory = argument->value.failed;
}

cl_kernel capture_clCloneKernel(cl_kernel source, cl_int *error)
{
    cl_kernel handle = next.clCloneKernel(source, error);
    const struct kernel *old = handle ? kernel_of(source) : NULL;
    recipe_hold(old ? old->recipe : NULL);
    note_kernel(handle, old ? old->program : NULL, old ? old->recipe : NULL);
    for (size_t i = 0; old && i < old->arguments.count; i++) {
        const struct set_argument *argument = &old->arguments.items[i];
        note_argument(kernel_of(handle), i, argument->kind, argument->number,
                      (struct span){text_string(&argument->value), argument->value.length});
    }
    return handle;
}

/* A null pointer that is given as no value passes for local memory here, and is set again in the same way. */
cl_int capture_clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
    cl_int status = next.clSetKernelArg(kernel, index, size, value);
    if (status == CL_SUCCESS && value)
        note_argument(kernel_of(kernel), index, ARGUMENT_VALUE, 0, (struct span){value, size});
    else if (status == CL_SUCCESS)
        note_argument(kernel_of(kernel), index, ARGUMENT_LOCAL, size, span_of(""));
    return status;
}

void note_pointer_argument(cl_kernel handle, cl_uint index, const void *pointer)
{
    note_argument(kernel_of(handle), index, pointer ? ARGUMENT_BUFFER : ARGUMENT_NULL, (uintptr_t)pointer,
                  span_of(""));
}

cl_int capture_clSetKernelArgSVMPointer(cl_kernel kernel, cl_uint index, const void *pointer)
{
    cl_int status = next.clSetKernelArgSVMPointer(kernel, index, pointer);
    if (status == CL_SUCCESS)
        note_pointer_argument(kernel, index, pointer);
    return status;
}
