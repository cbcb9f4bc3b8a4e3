/* Runs patches over PTX, each on the output of the one before. A comment after .version then names the
 * patches that the code has been through, so that none is applied twice. It holds the number of instructions,
 * and so lapses when the code is linked with other code. */
#pragma once

#include "engine/mend/pipeline.h"
#include "engine/ptx/rules.h"

/* Returns the mended code, to free, or NULL if nothing changed. What follows a NUL is kept, with the NUL.
 * Jobs whose patch has no PTX form are left alone. `earlier`, which is empty or NULL, gets the names of the
 * patches that changed this code before, as words. */
char *ptx_mend(struct span code, struct job *jobs, size_t count, size_t *size, struct text *earlier);
