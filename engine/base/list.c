#include "engine/base/list.h"

#include "engine/base/shortage.h"

#include <string.h>

bool list_grow(void *items, size_t *capacity, size_t item_size)
{
    void *pointer;
    memcpy(&pointer, items, sizeof(pointer));
    size_t larger = *capacity ? *capacity + *capacity / 2 : 16;
    pointer = reallocarray(pointer, larger, item_size);
    if (!pointer) {
        note_shortage();
        return false;
    }
    memcpy(items, &pointer, sizeof(pointer));
    *capacity = larger;
    return true;
}
