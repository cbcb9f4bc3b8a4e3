/* Warnings on stderr, and events for the log and for `spvmend run`. Nothing here can stop the program. */
#pragma once

#include "engine/base/record.h"
#include "engine/core/append.h"

/* Prints each distinct warning once, and logs it. */
void warn(const char *format, ...) PRINTF_LIKE(1);
void warn_out_of_memory(void);

/* Whether a `spvmend run` hears of this process. */
bool has_journal(void);
/* Starts a record; false if nobody listens. */
bool event_start(struct text *event, const char *kind);
/* The same, but false too if the event could be counted as a repeat of an earlier one with this key. */
bool event_start_counted(struct text *event, const char *kind, uint64_t key);
void event_send(struct text *event);
/* Says that this entrance is in the process, and which loader it serves. `loader_code` is any address in
 * that. */
void event_loaded(const char *entrance, const void *loader_code);
void record_add_hash(struct text *record, const char *name, uint64_t hash);
