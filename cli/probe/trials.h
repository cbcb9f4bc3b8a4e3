/* Runs probes on this machine's devices, bare and mended. */
#pragma once

#include "cli/probe/runs.h"

enum verdict {
    VERDICT_FIXED,
    VERDICT_NOT_AFFECTED,
    VERDICT_NOT_FIXED,
    VERDICT_BROKEN_BY_FIX,
    VERDICT_SKIPPED,
    VERDICT_WARNED, /* no cure is known, and the quirk says so of the probe */
    VERDICT_COUNT,
};

enum {
    DEFAULT_PROBE_TIME_LIMIT = 60
};

/* One probe file, on one device, with one quirk's fix or with the device's default ones. */
struct row {
    const struct found_device *found;
    const struct quirk *quirk; /* NULL for a file that the user named */
    const struct probe *probe;
    const struct launch_result *bare,
        *mended; /* NULL when skipped; rows share those that would be the same */
    enum verdict verdict;
    const char *note; /* "" or why it was skipped, or what spvmend warned of */
};

struct rows {
    struct row *items;
    size_t count, capacity;
};

struct trial_choice {
    const char *names; /* of quirks or probes, as words; NULL for all, unless there are files */
    struct strings files;
    const char *device; /* part of a device's title; NULL for all */
    bool only_shipped;  /* leaves out the user's own quirks and probes */
    double time_limit;
};

/* The rows come device by device. Errors in probe files go to the library's reporter. */
struct rows run_trials(const struct trial_choice *choice);
/* Fills `names` and `files`. Exits if a name is unknown. */
void take_probe_names(struct trial_choice *choice, char *const *arguments);
bool is_probe_or_quirk(const char *name);
bool is_chosen_device(const struct trial_choice *choice, const struct device *device);
const char *verdict_name(enum verdict verdict);
bool is_wrong_when_bare(const struct row *row);
const char *right_values(const struct probe *probe);
/* The values that the run gave, or what befell it. It holds nothing that the driver printed. */
const char *outcome_of(const struct probe *probe, const struct launch_result *run);
/* The quirks that acted on its mended run, as words. */
const char *quirks_applied(const struct row *row);
