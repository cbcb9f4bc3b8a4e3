/* A gate stands before one library of OpenCL functions: a loader, or a driver that a program opens itself. */
#pragma once

#include "icd_layer/hooks/hooks.h"

/* Where a gate leads, once that is known. It never changes after that. */
struct passage {
    struct opencl_entrance entrance;
    const char *entrance_name;
    _Atomic enum {
        PASSAGE_UNDECIDED,
        PASSAGE_MENDS,
        PASSAGE_PASSES_ON,
    } role;
};

struct gate {
    const char *prefix; /* what the library puts before "cl" */
    cl_program (*create_with_il_khr)(cl_context context, const void *il, size_t length, cl_int *error);
    struct passage *_Atomic passage;
    _Atomic bool is_room_taken;
    struct passage room;
};

/* For a program that is linked with the loader. NULL if the process has none. */
struct passage *gate_open_for_caller(struct gate *gate, const void *caller);
/* For a program that has found `function` with dlsym. NULL if there is no telling where that is from. */
struct passage *gate_open_for_function(struct gate *gate, const void *function);
/* False where calls should go straight on, as when the layer is further down. */
bool passage_mends(struct passage *passage);
