/* The quirks of all database files that have been read, later entries replacing earlier ones. */
#pragma once

#include "engine/base/arena.h"
#include "engine/base/datafile.h"
#include "engine/base/list.h"
#include "engine/quirks/quirk.h"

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
    LIST(struct quirk) quirks;
    LIST(struct database_file) files;
};

struct database_reader {
    struct reporter *reporter;
    bool reports_all;       /* and not only the first error of each entry */
    bool wants_only_serial; /* and so stops at the first section after it */
    /* Optional: whether the patch or probe that `key` names exists. */
    bool (*exists)(void *context, enum key key, struct span name);
    void *context;
};

/* An entry with an error is reported and left out, and the rest of the file still counts. Not thread-safe. */
void database_read(struct database *database, const char *path, const struct database_reader *reader);
void database_parse(struct database *database, const char *path, const char *text,
                    const struct database_reader *reader);
const struct quirk *database_find(const struct database *database, struct span id);
void database_free(struct database *database);
