#pragma once

#include "cli/run/run.h"
#include "cli/verify/folder.h"

/* Runs the command with the capture library, and fills the folder's index. */
struct run record_command(struct folder *folder, char *const *command);
