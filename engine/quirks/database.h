/* The entries of all database files that have been read, later entries replacing earlier ones. */
#pragma once

#include "engine/base/arena.h"
#include "engine/base/datafile.h"
#include "engine/base/list.h"
#include "engine/quirks/entries.h"

enum {
    DATABASE_LINE_LIMIT = 4096,
    DATABASE_ENTRY_LIMIT = 10000,
};

struct database_file {
    const char *path;
    uint32_t serial; /* 0: none */
    unsigned entries;
};

struct database {
    struct arena arena;
    struct entries quirks, faults, drivers, facts, cures;
    struct name_index disablers; /* from an id to the quirks that disable it */
    LIST(struct database_file) files;
};

struct database_reader {
    struct reporter *reporter;
    bool reports_all;       /* and not only the first error of each entry */
    bool wants_only_serial; /* and so stops at the first section after it */
    /* Optional: whether the patch or probe that `key` names exists. */
    bool (*exists)(void *context, enum key key, struct span name);
    void *context;
    const struct database *below; /* optional: more drivers and faults that entries may name */
};

/* An entry with an error is reported and left out, and the rest of the file still counts. Not thread-safe. */
void database_read(struct database *database, const char *path, const struct database_reader *reader);
void database_parse(struct database *database, const char *path, const char *text,
                    const struct database_reader *reader);
const struct quirk *database_find(const struct database *database, struct span id);
/* Each quirk whose `disables` names `quirk`, and then NULL. `cursor` starts at 0. */
const struct quirk *database_next_disabler(const struct database *database, const struct quirk *quirk,
                                           uint32_t *cursor);
/* Sets the device's driver and facts, and adds the features that its driver has but denies. */
void database_identify(const struct database *database, struct device *device);
void database_free(struct database *database);
