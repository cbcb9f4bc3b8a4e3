#include "engine/quirks/entries.h"

#include "engine/base/shortage.h"

enum {
    FIRST_HEAD_COUNT = 128
};

/* FNV-1a. Setting one bit in each byte is enough to make the two cases alike. */
static uint32_t hash_name(struct span name)
{
    uint32_t hash = 2166136261u;
    for (size_t i = 0; i < name.length; i++)
        hash = (hash ^ ((unsigned char)name.start[i] | 0x20u)) * 16777619u;
    return hash;
}

static uint32_t *head_of(const struct name_index *index, uint32_t hash)
{
    return &index->heads[hash & (index->head_count - 1)];
}

static void link_in(struct name_index *index, struct name_link *link)
{
    link->next = *head_of(index, link->hash);
    *head_of(index, link->hash) = (uint32_t)(link - index->links.items) + 1;
}

static bool grow(struct name_index *index)
{
    size_t count = index->head_count ? 4 * index->head_count : FIRST_HEAD_COUNT;
    uint32_t *heads = calloc(count, sizeof(*heads));
    if (!heads) {
        note_shortage();
        return false;
    }
    free(index->heads);
    index->heads = heads;
    index->head_count = count;
    list_for_each (link, index->links)
        link_in(index, link);
    return true;
}

bool name_index_add(struct name_index *index, struct span name, uint32_t number)
{
    if ((index->links.count == index->head_count && !grow(index)) ||
        !list_push(index->links, (struct name_link){.hash = hash_name(name), .number = number}))
        return false;
    link_in(index, &index->links.items[index->links.count - 1]);
    return true;
}

bool name_index_next(const struct name_index *index, struct span name, uint32_t *cursor, uint32_t *number)
{
    if (!index->links.count)
        return false;
    const struct name_link *links = index->links.items;
    uint32_t hash = hash_name(name);
    for (uint32_t at = *cursor ? links[*cursor - 1].next : *head_of(index, hash); at;
         at = links[at - 1].next) {
        if (links[at - 1].hash == hash) {
            *cursor = at;
            *number = links[at - 1].number;
            return true;
        }
    }
    return false;
}

void name_index_free(struct name_index *index)
{
    list_free(index->links);
    free(index->heads);
    *index = (struct name_index){0};
}

const struct quirk *entries_find(const struct entries *entries, struct span id)
{
    for (uint32_t cursor = 0, at; name_index_next(&entries->index, id, &cursor, &at);)
        if (span_is(id, entries->items[at].id))
            return &entries->items[at];
    return NULL;
}

const struct quirk *entries_put(struct entries *entries, const struct quirk *entry)
{
    const struct quirk *earlier = entries_find(entries, span_of(entry->id));
    if (earlier) {
        unsigned twin_line = earlier->path == entry->path ? earlier->line : 0;
        struct quirk *place = &entries->items[earlier - entries->items];
        *place = *entry;
        place->twin_line = twin_line;
        return place;
    }
    if (!list_push(*entries, *entry))
        return NULL;
    if (name_index_add(&entries->index, span_of(entry->id), (uint32_t)entries->count - 1))
        return &entries->items[entries->count - 1];
    entries->count--;
    return NULL;
}

void entries_free(struct entries *entries)
{
    list_free(*entries);
    name_index_free(&entries->index);
}
