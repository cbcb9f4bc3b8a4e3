/* Writing from inside someone else's process, to files that many processes share. */
#pragma once

#include "engine/base/text.h"

#include <signal.h>

/* Between these two, a closed pipe or a file size limit makes a write fail, where it would kill the program,
 * and the thread cannot be cancelled. */
struct write_guard {
    sigset_t mask, pending;
    int cancel_state;
};
void write_guard_begin(struct write_guard *guard);
void write_guard_end(const struct write_guard *guard);

/* Adds all of `line` to the file or pipe, or none of it. `flags` are more for open. Returns 0 or an errno
 * value.
 */
int append_line(const char *path, int flags, const struct text *line);
