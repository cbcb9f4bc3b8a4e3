/* A private temporary folder, which goes when the command ends. */
#pragma once

#include "engine/base/words.h"

/* Makes the folder if need be. Returns 0 or an errno value. */
int scratch_open(void);
/* Each returns a path that no earlier call gave, and exits if it cannot. */
const char *scratch_folder(void);
const char *scratch_file(const char *ending, struct span content);
void scratch_remove(void);
