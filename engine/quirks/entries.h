/* Entries in the order of their files, which can be found by id in constant time. Letter case does not count.
 */
#pragma once

#include "engine/base/list.h"
#include "engine/quirks/quirk.h"

struct name_link {
    uint32_t hash, number;
    uint32_t next; /* counted from 1, as are `heads` */
};

/* From a name to numbers. It keeps only hashes, so the caller confirms what it finds. A zeroed one is empty.
 */
struct name_index {
    LIST(struct name_link) links;
    uint32_t *heads;
    size_t head_count;
};

bool name_index_add(struct name_index *index, struct span name, uint32_t number);
/* The newest first. `cursor` starts at 0. */
bool name_index_next(const struct name_index *index, struct span name, uint32_t *cursor, uint32_t *number);
void name_index_free(struct name_index *index);

struct entries {
    struct quirk *items;
    size_t count, capacity;
    struct name_index index;
};

const struct quirk *entries_find(const struct entries *entries, struct span id);
/* Takes the place of an entry with the same id, or else goes last. NULL when memory runs out. */
const struct quirk *entries_put(struct entries *entries, const struct quirk *entry);
void entries_free(struct entries *entries);
