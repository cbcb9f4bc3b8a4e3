/* The entries that `spvmend bisect` wrote for this machine's devices. */
#pragma once

#include "cli/probe/trials.h"

struct bisected {
    const struct quirk **items;
    size_t count, capacity;
};

/* Those of the files; with no file, those of the last bisect, or else of the user's drop-ins. Exits if the
 * finding is the program's own bug. */
struct bisected find_bisected(const struct strings *files, const struct trial_choice *choice);
bool is_bisected_on(const struct bisected *bisected, const struct device *device);
/* The quirks that have one of the same fixes, as words; NULL if none has. */
const char *quirks_like(const struct bisected *bisected);
void print_bisected(const struct bisected *bisected, const struct device *device);
