#pragma once

#include "engine/base/words.h"

/* Adds "NAME=VALUE" to the environment, unless NAME is set already and `replace` is false. Returns whether
 * NAME has that value afterwards. */
bool publish_variable(struct span assignment, bool replace);
/* Whether NAME is set, to another value. */
bool variable_conflicts(struct span assignment);
/* What NAME is set to now, or NULL. */
const char *variable_value(struct span assignment);
void withdraw_variable(struct span assignment);
