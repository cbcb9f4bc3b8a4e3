/* What one set of data does differently from another, on this machine's devices. */
#pragma once

#include "engine/base/text.h"

/* Adds lines for the user. Each folder holds a quirks.db; the user's drop-ins count on both sides. */
void describe_changes(struct text *lines, const char *old_folder, const char *new_folder);
