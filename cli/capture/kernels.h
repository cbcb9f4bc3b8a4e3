/* The program's kernels, with the arguments that they have now. */
#pragma once

#include "cli/capture/programs.h"
#include "engine/base/list.h"

struct set_argument {
    enum argument_kind kind; /* a value may be a cl_mem, and a buffer is a pointer to shared memory */
    uint64_t number;         /* the local size, or the pointer */
    struct text value;
};

struct kernel {
    struct text name;
    cl_program program;
    struct recipe *recipe; /* may be NULL */
    LIST(struct set_argument) arguments;
    bool lacks_memory;
    /* Of its latest launch. */
    _Atomic(struct kernel_tally *) tally;
    _Atomic(cl_device_id) device;
};

/* NULL only if memory has run out. */
struct kernel *kernel_of(cl_kernel handle);
void note_pointer_argument(cl_kernel handle, cl_uint index, const void *pointer);
