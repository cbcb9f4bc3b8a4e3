/* Runs spvmend-lift from inside the host program. */
#pragma once

#include "engine/base/text.h"

/* `request` is as in lifter/protocol.h. Without a module, it says why in `problem`. */
bool lifter_run(const struct text *request, struct text *module, struct text *problem);
