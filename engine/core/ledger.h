/* A program that saves binaries gives them back in a later run, when nothing can be read from them. So each
 * binary that the driver hands out gets a note in the user's cache folder, of the fixes that it holds. */
#pragma once

#include "engine/core/account.h"

/* Call this with each binary that the program is given for the device of `plan`. */
void ledger_remember(const struct account *account, const struct plan *plan, struct span binary);
/* Notes each step of the plan as the ledger has it, or else as OUTCOME_BINARY. */
void ledger_recall(struct account *account, const struct plan *plan, struct span binary);
