/* Runs probes on this machine's devices, bare and mended. */
#pragma once

#include "cli/probe/runs.h"

enum verdict {
    VERDICT_FIXED,
    VERDICT_NOT_AFFECTED,
    VERDICT_NOT_FIXED,
    VERDICT_BROKEN_BY_FIX,
    VERDICT_SKIPPED,
    VERDICT_COUNT,
};

enum {
    DEFAULT_PROBE_TIME_LIMIT = 60
};

/* One probe file, on one device, with one quirk's fix. */
struct row {
    const struct found_device *found;
    const struct quirk *quirk;
    const struct probe *probe;
    struct child *bare, *mended; /* NULL when skipped; rows share those that would be the same */
    enum verdict verdict;
    const char *note; /* "" or why it was skipped, or what spvmend warned of */
};

struct rows {
    struct row *items;
    size_t count, capacity;
};

struct trial_choice {
    const char *names;  /* of quirks or probes, as words; NULL for all */
    const char *device; /* part of a device's title; NULL for all */
    bool only_shipped;  /* leaves out the user's own quirks and probes */
    double time_limit;
};

/* The rows come device by device. Errors in probe files go to the library's reporter. */
struct rows run_trials(const struct trial_choice *choice);
/* For `names`. Exits if one is unknown. */
const char *take_probe_names(char *const *arguments);
bool is_chosen_device(const struct trial_choice *choice, const struct device *device);
const char *verdict_name(enum verdict verdict);
bool is_wrong_when_bare(const struct row *row);
const char *right_values(const struct probe *probe);
/* The values that the run gave, or what befell it. It holds nothing that the driver printed. */
const char *outcome_of(const struct probe *probe, const struct child *run);
bool probe_came_right(const struct probe *probe, const struct child *run);
