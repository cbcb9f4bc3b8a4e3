#pragma once

#include "cli/process/layers.h"
#include "engine/base/text.h"

/* Runs the command under the layers, with our terminal and our signals, and returns its status as from
 * waitpid. `prepare`, if there is one, runs in the child. `journal->failed` says that no events could be
 * collected. Signals stay blocked afterwards, so that only the command's own fate decides our exit status. */
int run_in_foreground(char *const *command, struct entrances entrances, void (*prepare)(void),
                      struct text *journal);
