/* Warnings on stderr, and events for the log and for `spvmend run`. Nothing here can stop the program. */
#pragma once

#include "engine/base/record.h"

#include <signal.h>

/* Prints each distinct warning once, and logs it. */
void warn(const char *format, ...) PRINTF_LIKE(1);
void warn_out_of_memory(void);

/* Whether a `spvmend run` hears of this process. */
bool has_journal(void);
/* Starts a record; false if nobody listens. */
bool event_start(struct text *event, const char *kind);
void event_send(struct text *event);
/* Says that this entrance is in the process, and which loader it serves. `loader_code` is any address in
 * that. */
void event_loaded(const char *entrance, const void *loader_code);
void record_add_hash(struct text *record, const char *name, uint64_t hash);

/* Between these two, a closed pipe or a file size limit makes a write fail, where it would kill the program,
 * and the thread cannot be cancelled. */
struct write_guard {
    sigset_t mask, pending;
    int cancel_state;
};
void write_guard_begin(struct write_guard *guard);
void write_guard_end(const struct write_guard *guard);
