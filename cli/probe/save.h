#pragma once

#include "cli/probe/trials.h"

/* Writes a drop-in, into the user's configuration folder, for each device that has rows. */
void save_verdicts(const struct rows *rows);
/* Whether --save would turn on this row's fix, which the device does not get now. */
bool would_turn_on(const struct rows *rows, const struct row *row);
