/* Launches and their results, as files. docs/spvmend-verify.1 describes the folder. */
#pragma once

#include "cli/launch/launch.h"
#include "engine/base/arena.h"
#include "engine/quirks/device.h"

#define STORE_DATA "data"
#define STORE_LAUNCHES "launches"
#define STORE_RESULTS "results"
/* Ends the name of the result that the program itself got. */
#define RECORDED "recorded"

enum {
    /* What a write returns when the store is at its limit, beside errno's values. */
    STORE_AT_LIMIT = -1,
};

struct store {
    const char *folder;
    _Atomic uint64_t *used; /* bytes; processes may share it */
    uint64_t limit;
};

struct saved_launch {
    struct launch launch;
    struct device device;
    const char *driver_library;
    uint64_t number;    /* among the launches of this kernel, in this program on this device; from 1 */
    bool has_variables; /* at program scope, which keep their values between launches and are not saved */
    bool is_alone;      /* the process had used no other queue */
};

static inline uint64_t store_size_on_disk(uint64_t size)
{
    enum {
        BLOCK_SIZE = 4096
    };
    return (size / BLOCK_SIZE + 1) * BLOCK_SIZE;
}

/* `name` is a path in the folder. Equal content is stored once. Each returns 0, an errno value or
 * STORE_AT_LIMIT, and a file is whole or absent. */
int store_put_launch(const struct store *store, const char *name, const struct saved_launch *saved);
int store_put_result(const struct store *store, const char *name, const struct launch_result *result);
/* Adds a checksum. */
int store_put_records(const struct store *store, const char *name, struct text *records);

/* Each returns NULL, or what is wrong with the file. What it gives lives in `arena`, and is not to be freed.
 */
const char *store_get_launch(const char *folder, const char *name, struct arena *arena,
                             struct saved_launch *saved);
const char *store_get_result(const char *folder, const char *name, struct arena *arena,
                             struct launch_result *result);
const char *store_get_records(const char *folder, const char *name, struct arena *arena,
                              struct text *records);
