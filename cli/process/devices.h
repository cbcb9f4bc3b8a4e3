/* This machine's loaders and devices, as the runners see them. */
#pragma once

#include "cli/process/child.h"
#include "engine/quirks/device.h"

struct found_loader {
    enum api api;
    const char *path;    /* "" if the runner could not say */
    const char *problem; /* NULL if the devices could be listed */
    bool takes_layers;
};

struct found_device {
    struct device device;
    const struct found_loader *loader;
    uint32_t index; /* for the runner */
};

struct machine {
    struct found_loader loaders[2];
    LIST(struct found_device) devices;
};

/* Looks on the first call. An API with no loader or no driver has no devices. */
const struct machine *this_machine(void);
/* Whether it is among them, whatever features a program chose for it. */
bool is_machine_device(const struct device *device);
/* Tells of each API whose drivers could not be asked. */
void warn_of_loader_problems(void);
/* Such as "llvmpipe (vulkan, lavapipe 22.3.6)". */
const char *device_title(const struct device *device);

/* A child that starts this API's runner, with none of the user's choices, logs or dumps. */
struct child runner_child(enum api api, double time_limit);
