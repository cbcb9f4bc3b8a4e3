/* Where a quirk stands on a device, in words. */
#pragma once

#include "engine/core/plan.h"

struct standing {
    enum quirk_state state;
    const char *name;   /* for JSON: on, off, disabled, other-program or other-device */
    const char *reason; /* for people; "" when it is simply on */
    bool is_near;       /* the quirk is about this device's API and driver */
};

struct standing standing_of(const struct quirk *quirk, const struct device *device,
                            const struct settings *settings);
/* Such as "patch volatile-local". */
const char *describe_effects(const struct quirk *quirk);
/* One of the quirk's values, or "". */
const char *value_or_empty(const struct quirk *quirk, enum key key);
