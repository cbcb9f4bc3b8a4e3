/* Runs patches over PTX, each on the output of the one before. A comment after .version then names the
 * patches that the code has been through, so that none is applied twice. It holds the number of instructions,
 * and so lapses when the code is linked with other code. */
#pragma once

#include "engine/mend/pipeline.h"
#include "engine/ptx/rules.h"

/* Returns the mended code, to free, or NULL if nothing changed. What follows a NUL is kept, with the NUL.
 * Jobs whose patch has no PTX form are left alone. */
char *ptx_mend(struct span code, struct job *jobs, size_t count, size_t *size);
/* The same, for code that has been opened. */
char *ptx_mend_module(const struct ptx_module *module, struct span code, struct job *jobs, size_t count,
                      size_t *size);
/* Adds the names of the patches that have changed this code before, as words. */
void ptx_add_earlier_patches(const struct ptx_module *module, struct text *patches);
