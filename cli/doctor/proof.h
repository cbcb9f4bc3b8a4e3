/* Proves that interception works: a kernel that writes 1 is sent on its way, and spvmend swaps in one that
 * writes 2. */
#pragma once

#include "cli/process/devices.h"

struct proof {
    const char *entrance; /* "layer" or "preload", whichever worked; NULL if neither did */
    const char *problem;  /* "" when the layer worked */
};

struct proof prove_interception(const struct found_device *found);
