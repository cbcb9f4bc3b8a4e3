/* The entry points of the preload shim: those that programs are linked with, and those that the auditor
 * gives out in answer to dlsym. */
#include "engine/core/events.h"
#include "engine/core/interpose.h"
#include "icd_layer/preload/gate.h"

#include <string.h>

static struct gate loader, pocl;

#define DEFINE_KHR_ENTRY(gate)                                                                            \
    static cl_program gate##_create_khr(cl_context context, const void *il, size_t length, cl_int *error) \
    {                                                                                                     \
        return hook_clCreateProgramWithILKHR(&(gate).passage->entrance, context, il, length, error);      \
    }
DEFINE_KHR_ENTRY(loader)
DEFINE_KHR_ENTRY(pocl)

static struct gate loader = {.prefix = "", .create_with_il_khr = loader_create_khr};
/* PoCL, built with RENAME_POCL, as Julia's KernelAbstractions has it. */
static struct gate pocl = {.prefix = "PO", .create_with_il_khr = pocl_create_khr};

/* Only a program with weak references to OpenCL can call us where there is no such function. The parameter
 * errcode_ret, in the calls that have one, hides this variable. */
static cl_int *const errcode_ret = NULL;

static cl_int refuse(const char *name, cl_int *error)
{
    warn("the program calls %s, but has loaded no OpenCL library with that function", name);
    if (error)
        *error = CL_INVALID_OPERATION;
    return CL_INVALID_OPERATION;
}

#define REFUSAL(type) _Generic((type)0, cl_int : CL_INVALID_OPERATION, default : NULL)

#define DEFINE_ENTRY(gate, type, name, parameters, arguments)                                 \
    static type gate##_##name parameters                                                      \
    {                                                                                         \
        struct passage *passage = gate_open_for_caller(&(gate), __builtin_return_address(0)); \
        if (!passage || !passage->entrance.next.name) {                                       \
            refuse(#name, errcode_ret);                                                       \
            return REFUSAL(type);                                                             \
        }                                                                                     \
        return passage_mends(passage) ? hook_##name(&passage->entrance, UNWRAP arguments)     \
                                      : passage->entrance.next.name(UNWRAP arguments);        \
    }
#define DEFINE_ENTRIES(type, name, parameters, arguments)   \
    DEFINE_ENTRY(loader, type, name, parameters, arguments) \
    DEFINE_ENTRY(pocl, type, name, parameters, arguments)   \
    INTERPOSE(loader_##name, #name "@OPENCL_1.0")
OPENCL_HOOKS(DEFINE_ENTRIES)

INTERPOSE(loader_clCompileProgram, "clCompileProgram@OPENCL_1.2")
INTERPOSE(loader_clLinkProgram, "clLinkProgram@OPENCL_1.2")
INTERPOSE(loader_clCreateProgramWithBuiltInKernels, "clCreateProgramWithBuiltInKernels@OPENCL_1.2")
INTERPOSE(loader_clGetExtensionFunctionAddressForPlatform,
          "clGetExtensionFunctionAddressForPlatform@OPENCL_1.2")
INTERPOSE(loader_clGetKernelArgInfo, "clGetKernelArgInfo@OPENCL_1.2")
INTERPOSE(loader_clCreateProgramWithIL, "clCreateProgramWithIL@OPENCL_2.1")
INTERPOSE(loader_clCloneKernel, "clCloneKernel@OPENCL_2.1")
INTERPOSE(loader_clSetProgramSpecializationConstant, "clSetProgramSpecializationConstant@OPENCL_2.2")

static const struct entry {
    const char *name;
    size_t offset; /* in cl_icd_dispatch */
    void *for_loader, *for_pocl;
} ENTRIES[] = {
#define LIST_ENTRY(type, name, parameters, arguments) \
    {#name, offsetof(cl_icd_dispatch, name), (void *)loader_##name, (void *)pocl_##name},
    OPENCL_HOOKS(LIST_ENTRY)};

static void *redirect(struct gate *gate, const struct entry *entry, void *function)
{
    const struct passage *passage = gate_open_for_function(gate, function);
    void *ours = gate == &pocl ? entry->for_pocl : entry->for_loader, *next = NULL;
    if (passage)
        memcpy(&next, (const char *)&passage->entrance.next + entry->offset, sizeof(next));
    if (next == function)
        return ours;
    warn("the program has a second library of %scl functions; only the OpenCL layer can mend the code that "
         "goes there",
         gate->prefix);
    return function;
}

EXPORT redirect_function spvmend_redirect_opencl;
void *spvmend_redirect_opencl(const char *name, void *function)
{
    struct gate *gate = has_prefix(name, "POcl") ? &pocl : &loader;
    name += strlen(gate->prefix);
    for (size_t i = 0; has_prefix(name, "cl") && i < COUNT_OF(ENTRIES); i++)
        /* Loaders look these names up in their drivers, and must get the drivers' own. */
        if (strcmp(name, ENTRIES[i].name) == 0 &&
            (gate == &pocl || is_in_library_named(function, "libOpenCL")))
            return redirect(gate, &ENTRIES[i], function);
    return function;
}

__attribute__((constructor)) static void start(void)
{
    show_to_auditor(REDIRECT_PREFIX "opencl");
}
