/* The OpenCL devices that launches can be replayed on, and how a runner finds each. */
#pragma once

#include "cli/launch/client.h"

struct driver {
    struct found_device found;
    struct strings variables; /* that make a loader show it */
    const char *title;        /* such as "pocl 7.1" */
    const char *manifest;     /* NULL for one that the loader shows anyway */
};

struct drivers {
    const struct driver **items;
    size_t count, capacity;
};

/* One device of each driver in these manifests; with none, of each driver that the loader shows. Exits if a
 * manifest is of no use. */
struct drivers find_references(const struct strings *manifests);
/* NULL unless this very device and driver version is here. `library` is where its driver was. */
const struct driver *find_own_driver(const struct device *device, const char *library);
/* NULL if it is not installed. */
const struct driver *find_oclgrind(void);
/* On PATH; NULL if it is not there. */
const char *find_program(const char *name);

bool is_same_driver(const struct device *a, const struct device *b);
/* Versions of one driver share faults. */
bool is_same_family(const struct device *a, const struct device *b);
const char *driver_title(const struct device *device);
