/* What an entrance keeps for the life of the host program. Every function is thread-safe. */
#pragma once

#include "engine/core/plan.h"

/* Worked out once for each kind of device. NULL, after a warning, when memory runs out; the next call
 * tries again. */
const struct plan *process_plan(const struct device *device);
/* Whether the quirk is on for any device that has a plan so far. */
bool process_has_quirk_on(const struct quirk *quirk);

/* One lock for all of an entrance's tables, which a fork cannot leave held. Never call a driver under it. */
void process_lock(void);
void process_unlock(void);
