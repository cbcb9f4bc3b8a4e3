/* The quirks that a user might expect on a device, and that were not on. */
#pragma once

#include "cli/run/tellings.h"

/* Adds a sentence for those that are off, and for each saved entry that is pinned to another driver version.
 */
void add_absent_quirks(struct strings *lines, const struct device_use *use);
/* As a clause. */
const char *why_off(const struct quirk *quirk, const struct device *device);
/* Where the entry is and what to do about it, if it is pinned to another version of this driver; else NULL.
 */
const char *advice_if_pinned(const struct quirk *quirk, const struct device *device);
