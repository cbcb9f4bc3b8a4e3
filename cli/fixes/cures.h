/* What may be tried against a fault that no quirk mends: every patch, and the build options and variables
 * that the database knows for the device's driver. bisect, verify and hunt share this list. */
#pragma once

#include "cli/process/child.h"
#include "engine/mend/catalog.h"
#include "engine/quirks/quirk.h"

/* What a cure costs the user, least first. */
enum cost {
    COST_PATCH,
    COST_VARIABLE,
    COST_OPTION,
    COST_CHANGED_RESULTS,
    COST_NO_OPTIMIZATION, /* and anything else that can make kernels several times slower */
    COST_COUNT,
};

struct cure {
    const char *name; /* such as "patch volatile-local" */
    const char *stem; /* for an id */
    struct quirk effects;
    const struct patch *patch; /* NULL for an option or a variable */
    enum cost cost;
};

struct cures {
    struct cure *items;
    size_t count, capacity;
};

/* Cheapest first; among equals, what has helped on this driver before. Free the list with list_free. */
struct cures cures_for_device(const struct device *device);
/* Whether the patch has a form that code of this kind can get on the device, by any route. */
bool patch_reaches(const struct patch *patch, const struct device *device, enum route route);
/* False if trying it on this code is a waste of time. `options` are the build's, and may be NULL. */
bool cure_can_change(const struct cure *cure, const struct device *device, enum route route, struct span code,
                     const char *options);
/* Adds the variables that give a child the user's own choices, and these cures on this device too. */
void add_trial_variables(struct strings *variables, const struct cure *cures, size_t count,
                         const struct device *device);

/* An entry that gives the cure to this device and driver version, and to code that has one of `kernels`
 * (patterns, see word_pattern) if that is not NULL. Its id starts with `prefix`. Set its summary, and write
 * it with quirk_add_text. */
struct quirk cure_entry(const struct cure *cure, const struct device *device, const char *prefix,
                        const char *kernels);
/* Copies the files of a patch that is the user's own into `folder`, so that a drop-in there works anywhere.
 */
void cure_copy_patch(const struct cure *cure, const char *folder);
