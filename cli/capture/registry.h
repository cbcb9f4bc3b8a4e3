/* What we know about the program's OpenCL objects, by handle. A record stays until its handle is used again.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum record_kind {
    RECORD_PROGRAM,
    RECORD_BINARY, /* its key is a hash of the binary */
    RECORD_KERNEL,
    RECORD_MEMORY,
    RECORD_SAMPLER,
};

/* Replaces the key's record, which `drop`, if there is one, frees in its turn. Without memory, the key has
 * none. */
void registry_put(uint64_t key, enum record_kind kind, void *record, void (*drop)(void *record));
/* NULL unless the key has a record of this kind. `hold`, if there is one, is called before that can be
 * dropped.
 */
void *registry_get(uint64_t key, enum record_kind kind, void (*hold)(void *record));
/* Unless the key has another record by now. */
void registry_remove(uint64_t key, const void *record);
