/* A runner is a small program that lists one API's devices, or runs one kernel. The command starts one for
 * each probe, so that a driver that crashes or hangs cannot take it along, and so that it links no loader
 * itself.
 *
 *     spvmend-API devices        prints a record for the loader, and then one for each device
 *     spvmend-API run [--device N] [--items N] [--groups N] [--options TEXT] [--without FEATURES] [--kernel
 * NAME]
 *                     [--input FILE] [--output FILE] CODE [run ...]...
 *                                reads a buffer, from stdin by default, and writes it out after the kernel
 * has run
 *
 * All runs of one process are on one device. With --output, a run's status goes to the journal as a
 * "launched" event, and the next run follows even if the driver refused the code. */
#pragma once

#include "engine/quirks/device.h"

enum runner_status {
    RUNNER_FAILED = 1,
    RUNNER_BAD_USAGE = 2,
    RUNNER_CODE_REFUSED = 3,
};

struct launch {
    uint32_t device;
    uint32_t items; /* in each group; a shader says that itself */
    uint32_t groups;
    const char *options;
    const char *kernel, *input, *output;
    uint32_t without; /* features to leave off a Vulkan device */
    struct text code; /* OpenCL C or SPIR-V, whose entry point is "main" in a shader */
    struct text buffer;
    struct text refusal; /* why the driver would not build the code */
};

/* Each API has these two. */
void list_devices(struct text *records);
void run_kernel(struct launch *launch);

/* `function` is any of the loader's. */
void add_loader_record(struct text *records, const void *function);
void add_device_record(struct text *records, uint32_t index, const struct device *device);
_Noreturn void fail(enum runner_status status, const char *format, ...) PRINTF_LIKE(2);
