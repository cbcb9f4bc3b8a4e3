/* Lists of compiler options. One option may have several words, as "-D NAME" has. */
#pragma once

#include "engine/base/words.h"

/* Takes the next option off `*cursor`, which may be NULL. Its length is 0 at the end. */
struct span next_option(const char **cursor);
bool options_contain(const char *options, struct span option);
/* Whether `options` choose another version of the language than `option` does. */
bool options_contradict(const char *options, struct span option);
/* Adds each of `more` that `options` neither contain nor contradict. */
void options_merge(struct text *options, const char *more);
