/* The last stage of a build on a driver whose binaries are its intermediate code, PTX or SPIR-V: mends those,
 * and builds a shadow from them. */
#pragma once

#include "icd_layer/hooks/attempt.h"

/* Whether the stage has anything to do for this call. */
bool binary_stage_applies(const struct work *work);
/* Call this after every call that succeeded. With a new shadow, what had been built becomes the product's
 * base. */
void binary_stage_run(struct work *work);
