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
void targets_of_type(struct targets *targets, const cl_icd_dispatch *cl, cl_platform_id platform,
                     cl_device_type type);
void targets_of_context(struct targets *targets, const cl_icd_dispatch *cl, cl_context context);
void targets_of_program(struct targets *targets, const cl_icd_dispatch *cl, cl_program program);
void targets_free(struct targets *targets);

/* The extension function of the device's platform, or NULL. */
void *function_of_device(const cl_icd_dispatch *cl, cl_device_id device, const char *name);
/* Adds the build log of each of these devices. `program` may be NULL. */
void add_build_log(struct text *log, const cl_icd_dispatch *cl, cl_program program,
                   const cl_device_id *devices, size_t count);
