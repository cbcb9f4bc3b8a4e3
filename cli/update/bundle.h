/* A data bundle in memory: quirks.db, and the rules, preludes and probes that go with it. */
#pragma once

#include "engine/base/list.h"

struct bundle_file {
    const char *name; /* a plain name, which may be in patches/ or probes/ */
    const char *content;
    size_t size;
};

struct bundle {
    const char *source;
    LIST(struct bundle_file) files; /* sorted by name */
    size_t entries_seen, bytes_seen;
};

/* Reads a folder or a tar archive, and passes over files that are not data. Exits if it is unfit. */
void bundle_read(struct bundle *bundle, const char *source);
bool bundle_equal(const struct bundle *a, const struct bundle *b);
void bundle_free(struct bundle *bundle);

/* For the archive's reader. Each exits past a limit. */
void bundle_count_entry(struct bundle *bundle, unsigned long long size);
void bundle_check_file_size(const struct bundle *bundle, const char *name, unsigned long long size);
bool is_data_name(const char *name);
/* Exits with "SOURCE: NAME PROBLEM". */
_Noreturn void bundle_refuse(const struct bundle *bundle, const char *name, const char *problem);
