/* Which values of a kernel a compiler may work out by itself, within one function. */
#pragma once

#include "engine/spirv/builder.h"

enum origin {
    ORIGIN_LITERAL,    /* a constant, perhaps passed through variables */
    ORIGIN_WORKED_OUT, /* from constants alone, as a counter is once its loop is unrolled */
    ORIGIN_RUN_TIME,
};

/* An enum origin for each slot; for a variable, that of all it may hold. NULL after an error. */
const uint8_t *find_origins(struct spv_builder *b);
/* The value that an instruction gives, or the variable that it stores to; 0 if there is neither. */
spv_id destination_of(struct spv_builder *b, struct spv_inst inst);
