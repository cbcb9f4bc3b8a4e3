/* A driver's binary that is a short header and then a SPIR-V module, whose size in bytes is a word of the
 * header. Both of Rusticl's formats are such. */
#pragma once

#include "engine/base/words.h"

/* The module, which need not be aligned. Empty if the binary is of another kind. */
struct span spv_envelope_content(struct span binary);
/* Writes the binary again, with another module in it. */
void spv_envelope_refill(struct text *output, struct span binary, struct span module);
