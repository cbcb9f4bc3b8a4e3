/* One saved launch under examination, and its replays. Each is done once. */
#pragma once

#include "cli/fixes/cures.h"
#include "cli/saved/store.h"
#include "cli/verify/analysis/compare.h"
#include "cli/verify/judge/drivers.h"
#include "cli/verify/variants/variant.h"

struct side {
    const struct driver *driver; /* NULL for a device that is not here: only its stored results serve */
    const struct device *device;
    bool is_suspect;
    const struct cure *cures;
    size_t cure_count;
    struct runner *runner;
};

/* What the examination of all launches shares. */
struct session {
    struct store store;
    double time_limit;
    bool are_references_named; /* so the program's own driver may be one */
    LIST(struct side *) suspects, references, cured;
    LIST(uint64_t) hangs; /* of a kernel on a reference */
    void (*show_step)(const char *step);
};

struct trial {
    struct session *session;
    const char *name; /* of the launch in the store; NULL for one whose results are not stored */
    struct saved_launch saved;
    struct side *suspect;
    struct traits traits; /* valid after the first comparison that finds other bits */
    const char *types;
    double time_limit; /* 0 for the session's */
    struct arena arena;
    LIST(struct replay {
        uint64_t key;
        const struct side *side;
        bool is_owned;

        struct launch_result *result;
    })
    replays;
};

void session_open(struct session *session, const struct strings *manifests);
void session_close(struct session *session);
/* The suspect with these cures. Its process lasts until a few others have been asked for. */
struct side *cured_side(struct trial *trial, const struct cure *cures, size_t count);
/* Its references, those of other families first. Free the list with list_free. */
struct sides {
    struct side **items;
    size_t count, capacity;
} references_of(const struct trial *trial);

/* Call this once `saved` is set. */
void trial_begin(struct trial *trial);
void trial_end(struct trial *trial);
const struct traits *trial_traits(struct trial *trial);

/* For the suspect's plain variant, this is what the program itself got, if that was saved. It has failed if
 * the device is not here and no result is stored. */
const struct launch_result *replay(struct trial *trial, struct side *side, struct variant variant);

/* Frees its results, each of which is as large as the launch. */
void forget_replays(struct trial *trial, const struct side *side);
struct comparison compare_in(struct trial *trial, const struct launch_result *found,
                             const struct launch_result *wanted);
/* Such as "pocl 7.1 cannot build it: ...", on one line. */
const char *describe_ending(const struct side *side, const struct launch_result *result);
