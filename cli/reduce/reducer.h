/* Lets C-Vise or spirv-reduce shrink one piece of code. Their test script asks us through a pipe, so that the
 * drivers start once and not for each try. */
#pragma once

#include "engine/base/words.h"

struct reducer {
    struct span code;
    uint32_t function; /* the one to shrink, in SPIR-V */
    double seconds;
    bool (*accepts)(void *context, struct span code);
    void *context;
};

/* Exits if the tool is not installed. */
void need_reducer(struct span code);
/* False if the time ran out before the tool was done. */
bool run_reducer(const struct reducer *reducer);
