#include "engine/base/arena.h"

#include "engine/base/shortage.h"

#include <stdalign.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    FIRST_BLOCK = 4096,
    LARGEST_BLOCK = 256 * 1024,
    ALIGNMENT = alignof(uint64_t),
};

/* AddressSanitizer sees an overrun only if each piece is a block of its own. */
#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define SHARES_BLOCKS false
#endif
#endif
#ifndef SHARES_BLOCKS
#define SHARES_BLOCKS true
#endif

struct arena_block {
    struct arena_block *previous;
    alignas(ALIGNMENT) char data[];
};

static char *add_block(struct arena *arena, size_t size)
{
    struct arena_block *block = calloc(1, sizeof(*block) + size);
    if (!block) {
        note_shortage();
        arena->failed = true;
        return NULL;
    }
    block->previous = arena->blocks;
    arena->blocks = block;
    return block->data;
}

void *arena_alloc(struct arena *arena, size_t count, size_t size)
{
    if (__builtin_mul_overflow(count, size, &size) || size > PTRDIFF_MAX / 2) {
        arena->failed = true;
        return NULL;
    }
    if (!SHARES_BLOCKS)
        return add_block(arena, size);
    size = size ? (size + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1) : ALIGNMENT;

    if (size > arena->left) {
        size_t block_size = arena->block_size ? arena->block_size : FIRST_BLOCK;
        if (size > block_size / 2)
            return add_block(arena, size);
        char *block = add_block(arena, block_size);
        if (!block)
            return NULL;
        arena->next = block;
        arena->left = block_size;
        arena->block_size = block_size < LARGEST_BLOCK ? 2 * block_size : block_size;
    }
    char *piece = arena->next;
    arena->next += size;
    arena->left -= size;
    return piece;
}

void *arena_copy(struct arena *arena, const void *data, size_t size)
{
    void *copy = arena_alloc(arena, 1, size);
    return copy && size ? memcpy(copy, data, size) : copy;
}

char *arena_strndup(struct arena *arena, const char *string, size_t length)
{
    char *copy = arena_alloc(arena, 1, length + 1);
    return copy ? memcpy(copy, string, length) : NULL;
}

char *arena_strdup(struct arena *arena, const char *string)
{
    return arena_strndup(arena, string, strlen(string));
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, args) + 1;
    va_end(args);

    char *string = arena_alloc(arena, 1, size);
    if (string) {
        va_start(args, format);
        vsnprintf(string, size, format, args);
        va_end(args);
    }
    return string;
}

void arena_free(struct arena *arena)
{
    while (arena->blocks) {
        struct arena_block *previous = arena->blocks->previous;
        free(arena->blocks);
        arena->blocks = previous;
    }
    *arena = (struct arena){0};
}
