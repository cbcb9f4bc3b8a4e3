#pragma once

#include "cli/bisect/fixes.h"

/* The check fails as it is. Adds the entries that make it pass to `file`, and says what they are in
 * `finding`. `trial` gets the same under other ids. Exits if nothing helps. */
void find_cure(struct check *check, struct scene *scene, struct text *file, struct text *trial,
               struct text *finding);
