#include "vk_layer/records.h"

#include "core/process.h"

static struct record *records;

static const void *table_of(const void *handle)
{
    return *(const void *const *)handle;
}

static struct record **link_to(const void *handle)
{
    struct record **link = &records;
    while (*link && (*link)->table != table_of(handle))
        link = &(*link)->next;
    return link;
}

void records_add(struct record *record, const void *handle)
{
    process_lock();
    *record = (struct record){records, table_of(handle)};
    records = record;
    process_unlock();
}

void *records_find(const void *handle)
{
    if (!handle)
        return NULL;
    process_lock();
    struct record *record = *link_to(handle);
    process_unlock();
    return record;
}

void *records_take(const void *handle)
{
    if (!handle)
        return NULL;
    process_lock();
    struct record **link = link_to(handle), *record = *link;
    if (record)
        *link = record->next;
    process_unlock();
    return record;
}
