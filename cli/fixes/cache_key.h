/* chipStar before 1.3 keys its cache of binaries on its build flags, and on nothing that a layer can change:
 * it reads them before main. So the command adds a macro there, which stands for the user's fixes. */
#pragma once

#include "cli/process/child.h"

#define CHIPSTAR_FLAGS "CHIP_JIT_FLAGS"

/* "-DSPVMEND_FIXES_" and a hash. It is new every time if code is dumped or overridden. */
const char *cache_key_flag(bool is_watching);
/* Adds "NAME=VALUE" for chipStar's variables: our flag, and then the user's own. */
void add_cache_key_variables(struct strings *variables, bool is_watching);
/* Sets them in this process. */
void set_cache_key_variables(void);
