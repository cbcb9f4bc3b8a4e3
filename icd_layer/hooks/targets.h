/* The devices that a call is about, and their plans. */
#pragma once

#include "icd_layer/hooks/hooks.h"

struct targets {
    const cl_device_id *devices;
    size_t device_count;
    struct plan_list plans; /* each distinct one */
    struct text storage;
};

#define AUTO_TARGETS __attribute__((cleanup(targets_free)))

/* Where the handles are bad, these find no plans, and the driver gives its own error. */
void targets_of_devices(struct targets *targets, const cl_icd_dispatch *cl, const cl_device_id *devices,
                        size_t count);
void targets_of_context(struct targets *targets, const cl_icd_dispatch *cl, cl_context context);
void targets_of_program(struct targets *targets, const cl_icd_dispatch *cl, cl_program program);
void targets_free(struct targets *targets);
