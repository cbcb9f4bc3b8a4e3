#pragma once

#include "engine/core/plan.h"

/* chipStar keys its cache of binaries on the device's name and on every IGC_* variable, and not on the
 * driver's version. This sets such a variable to the plan's hash. Call it when the program finds the device.
 */
void publish_plan_for_chipstar(const struct plan *plan);
