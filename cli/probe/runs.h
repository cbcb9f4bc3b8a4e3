/* Runs probes in child processes. A run that crashes or hangs costs no other. */
#pragma once

#include "cli/probe_file/probe.h"
#include "cli/process/devices.h"

struct run {
    const struct found_device *found;
    const struct probe *probe;
    const struct quirk *fix; /* NULL when bare; only its effects count */
    struct child result;     /* as if the run had a process to itself */

    /* The rest belongs to runs.c. */
    bool is_done;
    const char *output_path;
};

void perform_runs(struct run *const *runs, size_t count, double time_limit);
/* A child that runs the probe on the device, with every quirk off. */
struct child probe_child(const struct found_device *found, const struct probe *probe, double time_limit);
