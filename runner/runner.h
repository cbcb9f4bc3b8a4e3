/* A runner is a small program that lists one API's devices, or runs one kernel. The command starts one for
 * each probe, so that a driver that crashes or hangs cannot take it along, and so that it links no loader
 * itself.
 *
 *     spvmend-API devices        prints a record for the loader, and then one for each device
 *     spvmend-API run [--device N] [--items N] [--groups N] [--options TEXT] [--without FEATURES] CODE
 *                                reads a buffer from stdin, and writes it to stdout after the kernel has run
 */
#pragma once

#include "quirks/device.h"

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
    uint32_t without; /* features to leave off a Vulkan device */
    struct text code; /* OpenCL C or SPIR-V, with a kernel "k" or an entry point "main" */
    struct text buffer;
};

/* Each API has these two. */
void list_devices(struct text *records);
void run_kernel(struct launch *launch);

/* `function` is any of the loader's. */
void add_loader_record(struct text *records, const void *function);
void add_device_record(struct text *records, uint32_t index, const struct device *device);
_Noreturn void fail(enum runner_status status, const char *format, ...) PRINTF_LIKE(2);
