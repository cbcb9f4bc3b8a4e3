/* A typed array that grows. A zeroed list is empty. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>

#define LIST(type)       \
    struct {             \
        type *items;     \
        size_t count;    \
        size_t capacity; \
    }

/* `items` is the address of the list's pointer. */
bool list_grow(void *items, size_t *capacity, size_t item_size);

/* False when memory runs out; the list is then unchanged. Pointers to items do not survive a push. */
#define list_push(list, ...)                                                \
    (((list).count < (list).capacity ||                                     \
      list_grow(&(list).items, &(list).capacity, sizeof(*(list).items))) && \
     ((list).items[(list).count] = __VA_ARGS__, ++(list).count))

#define list_free(list) (free((list).items), (list).items = NULL, (list).count = (list).capacity = 0)

// NOLINTBEGIN(bugprone-macro-parentheses): `item` is a name being declared
#define list_for_each(item, list) \
    for (__typeof__((list).items + 0) item = (list).items; item && item < (list).items + (list).count; item++)
// NOLINTEND(bugprone-macro-parentheses)
