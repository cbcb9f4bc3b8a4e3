/* The patches and options that one device gets in one process. */
#pragma once

#include "engine/core/library.h"

enum quirk_state {
    QUIRK_OTHER_DEVICE,
    QUIRK_DISABLED,          /* by --disable */
    QUIRK_DISABLED_BY_ENTRY, /* by another entry's `disables` */
    QUIRK_OFF_BY_DEFAULT,
    QUIRK_OTHER_PROGRAM,
    QUIRK_ON,
    QUIRK_ENABLED, /* by --enable, which lifts its limits */
};

enum quirk_state quirk_state(const struct database *database, const struct settings *settings,
                             const struct quirk *quirk, const struct device *device);
/* The entry that turns `quirk` off on this device, or NULL. */
const struct quirk *find_disabling_entry(const struct database *database, const struct settings *settings,
                                         const struct quirk *quirk, const struct device *device);

/* One patch, or all of a quirk's other effects. */
struct step {
    const struct quirk *quirk; /* NULL for a patch forced with --patch */
    const struct patch *patch; /* NULL for options and variables */
    bool has_limits;
};

struct plan {
    struct device device;
    const struct database *database;
    const struct step *steps;
    size_t step_count;
    bool has_quirks_off; /* that match the device */
    uint64_t hash;       /* changes with anything that changes the code; 0 when nothing does */
};

struct plan_list {
    const struct plan **items;
    size_t count, capacity;
};

/* The plan lives as long as the library. NULL when memory runs out. */
const struct plan *plan_make(struct library *library, const struct settings *settings,
                             const struct device *device);
/* Whether the step is a patch whose quirk prefers variables, and can set them. */
bool step_gives_way(const struct step *step);
/* Changes with anything that changes what the step does. */
uint64_t step_hash(const struct step *step);
/* Adds the step's quirk and patch to lists of words. */
void step_add_names(const struct step *step, struct text *quirks, struct text *patches);
