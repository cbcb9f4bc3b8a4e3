#pragma once

#include "engine/source/survey.h"

/* The source with the files that it includes in place, so that it builds anywhere. That is in `whole`, or is
 * the input's own text. An #include that cannot be read stays. */
struct span with_includes(const struct source_input *input, struct text *whole);
