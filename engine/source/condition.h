/* Guesses which way the driver will take an #if. */
#pragma once

#include "engine/source/macros.h"

/* `word` is the directive's name: if, ifdef, ifndef, elif or else. */
bool condition_is_likely(struct expander *x, const struct token *word, const struct token *end);
