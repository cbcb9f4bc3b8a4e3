#include "cli/hunt/kinds/memory.h"

#include <string.h>

struct memory memory_open(struct arena *arena, uint32_t size, const char *input)
{
    return (struct memory){make(arena, size / 2, sizeof(struct slot)), size, 0, input};
}

static struct slot *slot_at(struct memory *memory, uint64_t offset, struct spv_shape type)
{
    struct slot *slot = &memory->slots[offset / 2];
    if (!slot->type.kind) {
        slot->type = type;
        slot->answer = memory->input ? exactly(0) : undefined();
        if (memory->input)
            memcpy(&slot->answer.bits, memory->input + offset, type.bits / 8u);
    }
    return slot;
}

struct answer *memory_use(struct memory *memory, uint64_t offset, struct spv_shape type, enum access access,
                          unsigned group, unsigned item)
{
    if (offset + type.bits / 8u > memory->size)
        return NULL;
    struct slot *slot = slot_at(memory, offset, type);
    if (slot->epoch != memory->epoch)
        memset(slot->items, 0, sizeof(slot->items));
    slot->epoch = memory->epoch;
    for (enum access other = 0; other < ACCESS_COUNT; other++)
        if ((other != access || access == ACCESS_WRITE) &&
            (slot->items[other] & ~(UINT64_C(1) << item) || slot->groups[other] & ~(1u << group)))
            return NULL;
    slot->items[access] |= UINT64_C(1) << item;
    slot->groups[access] |= (uint8_t)(1u << group);
    return &slot->answer;
}

struct cells memory_cells(struct arena *arena, struct memory *memory)
{
    struct cells cells = {make(arena, memory->size / 2, sizeof(struct cell)), 0};
    for (uint32_t offset = 0; offset < memory->size;) {
        bool is_word = offset % 4 == 0 && !memory->slots[offset / 2 + 1].type.kind;
        const struct slot *slot = &memory->slots[offset / 2];
        slot = slot->type.kind || !is_word ? slot : slot_at(memory, offset, WORD);
        if (slot->type.kind)
            cells.items[cells.count++] = (struct cell){offset, slot->type, slot->answer};
        offset += slot->type.kind ? slot->type.bits / 8u : 2;
    }
    return cells;
}
