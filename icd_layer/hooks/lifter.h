/* Runs spvmend-lift from inside the host program. */
#pragma once

#include "engine/base/text.h"

struct lifted {
    struct text code;
    struct text warnings;
    struct text problem; /* why there is no code */
};

/* `request` is as in lifter/protocol.h. False with no problem means no memory. */
bool lifter_run(const struct text *request, struct lifted *lifted);
void lifted_free(struct lifted *lifted);
