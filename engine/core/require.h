/* SPVMEND_REQUIRE and SPVMEND_STRICT, inside the program. */
#pragma once

#include "engine/core/plan.h"

/* `quirk` is NULL for a patch forced with --patch. */
bool is_required(const struct settings *settings, const char *quirk);
/* Adds a line to `reason` for each required quirk that this device should have had, and has not. */
void require_quirks_on(const struct plan *plan, struct text *reason);
/* Why the quirk is not on for the device, as a clause. Adds nothing if it is on. */
void add_why_off(struct text *text, const struct database *database, const struct settings *settings,
                 const struct quirk *quirk, const struct device *device);
