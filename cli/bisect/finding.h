/* What bisect found, as `spvmend report` knows it again: by an entry's summary, and by a copy of the last
 * drop-in in the user's state folder. */
#pragma once

#include "engine/base/text.h"

#define FOUND_BY_BISECT "Found by spvmend bisect"
#define HIDES_OWN_BUG "Found by spvmend bisect, but it may only hide a bug in the program"

/* Adds the entries, with the second summary if the program has a bug. */
void add_entries_as_judged(struct text *file, const char *entries, bool has_own_bug);
/* It is no error if that cannot be done. */
void remember_finding(const struct text *entries);
/* NULL if there is none. */
const char *last_finding_path(void);
