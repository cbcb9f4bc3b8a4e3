/* The interpreter's global and local memory, which notices races. */
#pragma once

#include "cli/hunt/kinds/interpret.h"

/* Accesses of one sort do not race with each other, but for writes. */
enum access {
    ACCESS_READ,
    ACCESS_WRITE,
    ACCESS_ATOMIC, /* plus the combiner, when the old value is dropped */
    ACCESS_COUNT = ACCESS_ATOMIC + COMBINE_SUB,
};

struct slot {
    struct answer answer;
    struct spv_shape type; /* none until it is used */
    uint32_t epoch;
    uint64_t items[ACCESS_COUNT]; /* that have used it since the last barrier */
    uint8_t groups[ACCESS_COUNT];
};

struct memory {
    struct slot *slots; /* one for every two bytes */
    uint32_t size, epoch;
    const char *input; /* NULL for local memory, which starts undefined */
};

struct memory memory_open(struct arena *arena, uint32_t size, const char *input);
/* NULL if the access is out of bounds, or races. */
struct answer *memory_use(struct memory *memory, uint64_t offset, struct spv_shape type, enum access access,
                          unsigned group, unsigned item);
struct cells memory_cells(struct arena *arena, struct memory *memory);
