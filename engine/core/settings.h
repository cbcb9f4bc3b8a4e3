/* What the user asked for, through the SPVMEND_* variables. */
#pragma once

#include "engine/base/arena.h"

/* Each is NULL when it is not set. */
struct settings {
    const char *patch, *enable, *disable; /* words */
    const char *require;                  /* words */
    bool is_strict;
    const char *db; /* paths, with colons between them */
    const char *log, *dump, *override;
    const char *journal;          /* where `spvmend run` collects events */
    const char *program_names[3]; /* ends with NULL */
    bool is_incomplete;           /* memory ran out */
};

/* NULL for a variable that is empty, and for all of them in a setuid program. */
const char *setting(const char *variable);
/* Copies the values, as the program may change its environment. */
void settings_read(struct settings *settings, struct arena *arena);
/* Those of the host program, read when they are first asked for. Thread-safe. */
const struct settings *process_settings(void);

static inline bool settings_insist(const struct settings *settings)
{
    return settings->require || settings->is_strict;
}

/* Whether someone wants to see even the code that needs no mending. */
static inline bool settings_watch_code(const struct settings *settings)
{
    return settings->log || settings->dump || settings->override;
}
