/* Lets opencl_client.py call OpenCL as a Python extension does: linked with the loader, under RTLD_LOCAL. */
#include "icd_layer/hooks/hooks.h"

#include <string.h>

/* NULL for the functions that spvmend has no hook for. */
EXPORT void *linked_function(const char *wanted)
{
#define RETURN_IF_WANTED(type, name, parameters, arguments) \
    if (strcmp(wanted, #name) == 0)                         \
        return (void *)(name);
    OPENCL_HOOKS(RETURN_IF_WANTED)
    return NULL;
}
