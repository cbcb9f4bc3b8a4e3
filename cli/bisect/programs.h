/* The programs that the check has given to the driver. */
#pragma once

#include "cli/bisect/check.h"
#include "engine/quirks/quirk.h"

struct seen_program {
    const char *hash;
    const char *kernels; /* words */
    const char *device;  /* its name */
    const char *host_program;
    const char *options; /* of its last build; may be NULL */
    enum api api;
    enum route route;
    struct span code;
};

struct seen_programs {
    struct seen_program *items;
    size_t count, capacity;
};

/* Adds those that are new. */
void collect_programs(const struct check *check, struct seen_programs *programs);
bool is_on_device(const struct seen_program *program, const struct device *device);
