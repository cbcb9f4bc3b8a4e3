/* Memory that `spvmend run` shares with the programs under it. An event is written to the journal once in
 * each process, and its repeats are counted here, with no system call. Thread-safe. */
#pragma once

#include "engine/base/words.h"

#include <stdatomic.h>

/* The first field of an event that has a counter. */
#define TALLY_FIELD "slot"

enum {
    TALLY_SLOTS = 8190,
    /* So many of a job's programs are saved, for the summary to try the quirks that are off on. */
    SAMPLE_LIMIT = 8,
    SAMPLE_SIZE_LIMIT = 2 * 1024 * 1024,
};

struct tally {
    _Atomic uint32_t last_slot, samples;
    _Atomic uint32_t repeats[TALLY_SLOTS];
};

/* The file has the host's name in its own, as a mapping is shared within one host only. */
void add_tally_path(struct text *path, const char *journal);

/* True if the key has been seen, and this repeat is counted. Otherwise sets `slot`, if one is left. */
bool tally_repeats(uint64_t key, uint32_t *slot);
/* Sets `path` if the code was saved. */
void tally_save_sample(struct span code, struct text *path);
