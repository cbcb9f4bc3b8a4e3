/* The branch that `when` writes: the replacement on one side, and the matched instruction on the other. */
#pragma once

#include "engine/rules/evaluate.h"

/* What is written next runs only if a component of `condition` holds. */
void branch_open(struct evaluation *e, struct value condition);
/* Does nothing if no branch is open. */
void branch_close(struct evaluation *e);
