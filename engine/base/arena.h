/* Memory that is handed out piece by piece and freed all at once. Pieces never move. */
#pragma once

#include "engine/base/macros.h"

#include <stdbool.h>
#include <stddef.h>

struct arena {
    struct arena_block *blocks;
    char *next;
    size_t left;
    size_t block_size;
    bool failed; /* some request returned NULL */
};

#define AUTO_ARENA __attribute__((cleanup(arena_free)))

/* Each returns NULL and sets `failed` when memory runs out. arena_alloc zeroes what it returns. */
void *arena_alloc(struct arena *arena, size_t count, size_t size);
void *arena_copy(struct arena *arena, const void *data, size_t size);
char *arena_strndup(struct arena *arena, const char *string, size_t length);
char *arena_strdup(struct arena *arena, const char *string);
char *arena_printf(struct arena *arena, const char *format, ...) PRINTF_LIKE(2);
void arena_free(struct arena *arena);

#define arena_new(arena, type, count) ((type *)arena_alloc((arena), (count), sizeof(type)))
