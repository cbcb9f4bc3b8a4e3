/* Runs probes in runner processes. A run that crashes or hangs costs no other. */
#pragma once

#include "cli/launch/client.h"
#include "cli/probe_file/probe.h"

struct probe_run {
    const struct found_device *found;
    const struct probe *probe;
    const struct quirk *fix; /* only its effects count */
    bool has_defaults;       /* without `fix`: it gets the user's fixes, or else is bare */
    struct job job;          /* its result lasts until the command ends */
};

void perform_runs(struct probe_run *const *runs, size_t count, double time_limit);
/* Runs one probe with every quirk off, and with more variables. The caller frees the result. */
struct launch_result run_probe_alone(const struct found_device *found, const struct probe *probe,
                                     struct strings variables, double time_limit);
/* The most telling line of what a run that failed has said. */
const char *last_words(const struct launch_result *result);
bool probe_came_right(const struct probe *probe, const struct launch_result *result);
