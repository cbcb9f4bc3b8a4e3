#include "icd_layer/preload/gate.h"

#include "engine/core/events.h"
#include "engine/core/interpose.h"

#include <stdatomic.h>
#include <stdio.h>

static void *find_prefixed(void *library, const char *prefix, const char *name)
{
    char symbol[64];
    snprintf(symbol, sizeof(symbol), "%s%s", prefix, name);
    return find_function(library, symbol);
}

/* Threads may race here, and the first wins. A lock could deadlock with the dynamic linker's. */
static struct passage *open_gate(struct gate *gate, void *library, const char *entrance_name)
{
    struct passage found = {.entrance.create_with_il_khr = gate->create_with_il_khr,
                            .entrance_name = entrance_name};
#define FIND_HELPER(name) found.entrance.next.name = find_prefixed(library, gate->prefix, #name);
#define FIND_HOOKED(type, name, parameters, arguments) FIND_HELPER(name)
    OPENCL_HOOKS(FIND_HOOKED)
    OPENCL_HELPERS(FIND_HELPER)

    /* Without a passage no call can be passed on, so the first thread here needs no memory. */
    bool is_first = !atomic_exchange(&gate->is_room_taken, true);
    struct passage *passage = is_first ? &gate->room : malloc(sizeof(*passage)), *earlier = NULL;
    if (!passage) {
        warn_out_of_memory();
        return NULL;
    }
    *passage = found;
    if (atomic_compare_exchange_strong(&gate->passage, &earlier, passage))
        return passage;
    if (!is_first)
        free(passage);
    return earlier;
}

struct passage *gate_open_for_caller(struct gate *gate, const void *caller)
{
    struct passage *passage = gate->passage;
    void *library;
    if (!passage && find_next_library("clBuildProgram", caller, "libOpenCL", &library))
        passage = open_gate(gate, library, "preload");
    return passage;
}

struct passage *gate_open_for_function(struct gate *gate, const void *function)
{
    struct passage *passage = gate->passage;
    void *library = passage ? NULL : keep_library_of(function);
    return library ? open_gate(gate, library, "audit") : passage;
}

static bool has_layer(const cl_icd_dispatch *cl)
{
    return cl->clGetExtensionFunctionAddress && cl->clGetExtensionFunctionAddress(LAYER_PRESENCE_FUNCTION);
}

static bool can_describe_devices(const cl_icd_dispatch *cl)
{
    bool can = cl->clGetDeviceInfo && cl->clGetPlatformInfo && cl->clGetContextInfo && cl->clGetProgramInfo &&
               cl->clReleaseProgram && cl->clRetainProgram && cl->clGetProgramBuildInfo &&
               cl->clGetKernelInfo && cl->clGetDeviceIDs;
    if (!can)
        warn("the program's OpenCL library lacks functions of OpenCL 1.0, so its code goes to the driver "
             "unmended");
    return can;
}

bool passage_mends(struct passage *passage)
{
    if (passage->role == PASSAGE_UNDECIDED) {
        const cl_icd_dispatch *cl = &passage->entrance.next;
        bool mends = !has_layer(cl) && can_describe_devices(cl);
        if (atomic_exchange(&passage->role, mends ? PASSAGE_MENDS : PASSAGE_PASSES_ON) == PASSAGE_UNDECIDED &&
            mends)
            event_loaded(passage->entrance_name, (const void *)cl->clGetDeviceInfo);
    }
    return passage->role == PASSAGE_MENDS;
}
