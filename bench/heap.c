/* Stands in for glibc's allocator throughout the process, to find the most that the layer holds at once. */
#include "bench/modules.h"
#include "engine/base/macros.h"

#include <malloc.h>

// NOLINTBEGIN(bugprone-reserved-identifier,readability-inconsistent-declaration-parameter-name): glibc's
// names
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *block, size_t size);
void __libc_free(void *block);

static bool is_watching;
static ptrdiff_t held, peak;

void heap_watch(void)
{
    is_watching = true;
    held = peak = 0;
}

size_t heap_peak(void)
{
    return (size_t)peak;
}

static void *count(void *block, ptrdiff_t sign)
{
    if (is_watching) {
        held += sign * (ptrdiff_t)malloc_usable_size(block);
        peak = held > peak ? held : peak;
    }
    return block;
}

EXPORT void *malloc(size_t size)
{
    return count(__libc_malloc(size), 1);
}

EXPORT void *calloc(size_t number, size_t size)
{
    return count(__libc_calloc(number, size), 1);
}

EXPORT void *realloc(void *block, size_t size)
{
    return count(__libc_realloc(count(block, -1), size), 1);
}

EXPORT void free(void *block)
{
    __libc_free(count(block, -1));
}
// NOLINTEND(bugprone-reserved-identifier,readability-inconsistent-declaration-parameter-name)
