#include "engine/source/names.h"

static struct name **slot_for(const struct names *names, struct span text)
{
    uint64_t hash = hash_bytes(0, text.start, text.length);
    for (size_t i = (size_t)(hash ^ hash >> 32);; i++) {
        struct name **slot = &names->slots[i & (names->capacity - 1)];
        if (!*slot || span_equal((*slot)->text, text))
            return slot;
    }
}

struct name *names_find(const struct names *names, struct span text)
{
    return names->capacity ? *slot_for(names, text) : NULL;
}

static bool grow(struct names *names, struct arena *arena)
{
    struct names larger = {.count = names->count, .capacity = names->capacity ? 2 * names->capacity : 256};
    larger.slots = arena_new(arena, struct name *, larger.capacity);
    if (!larger.slots)
        return false;
    for (size_t i = 0; i < names->capacity; i++)
        if (names->slots[i])
            *slot_for(&larger, names->slots[i]->text) = names->slots[i];
    *names = larger;
    return true;
}

struct name *names_add(struct names *names, struct arena *arena, struct span text)
{
    if (2 * names->count >= names->capacity && !grow(names, arena))
        return NULL;
    struct name **slot = slot_for(names, text);
    if (!*slot && (*slot = arena_new(arena, struct name, 1))) {
        (*slot)->text = text;
        names->count++;
    }
    return *slot;
}
