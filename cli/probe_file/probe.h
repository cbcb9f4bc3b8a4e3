/* A probe: a tiny program with its input and right output. docs/writing-a-fix.md describes the files. */
#pragma once

#include "cli/launch/launch.h"
#include "cli/probe_file/values.h"
#include "engine/base/list.h"
#include "engine/mend/catalog.h"
#include "engine/quirks/quirk.h"

struct probe {
    const char *path;
    const char *text; /* the whole file */
    const char *summary;
    const char *options;
    enum api api;
    enum route route;
    uint32_t items; /* in each group */
    uint32_t groups;
    uint32_t needs;   /* features */
    uint32_t without; /* features to leave off the device */
    struct span code; /* for the driver */
    struct values input, right;
};

struct probe_paths {
    const char **items;
    size_t count, capacity;
};

/* A probe's files are NAME.cl and NAME.spvasm, and any NAME.VARIANT.cl and NAME.VARIANT.spvasm. A file in a
 * stronger folder replaces its namesake. The paths live in `arena`. */
void probe_find_files(struct arena *arena, const struct folders *folders, struct span name,
                      struct probe_paths *paths);
/* Tells a probe from a prelude, whose name may be the same. */
bool is_probe_file(const char *path);
/* Each reports every error, and returns NULL if there was one. The probe lives in `arena`. */
const struct probe *probe_parse(struct arena *arena, const char *path, const char *text,
                                struct reporter *reporter);
const struct probe *probe_read(struct arena *arena, const char *path, struct reporter *reporter);

/* It lives in `arena`, and points into the probe. NULL when memory runs out. */
const struct launch *probe_launch(struct arena *arena, const struct probe *probe);
/* `buffer` is the launch's only one, afterwards. */
bool probe_is_right(const struct probe *probe, struct span buffer);
