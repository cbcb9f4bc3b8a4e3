#include "vk_layer/records.h"

#include "engine/core/process.h"

#include <stdatomic.h>
#include <string.h>

union any_record {
    struct vulkan_instance instance;
    struct vulkan_device device;
};

static struct record *records;

/* Without a record no call can be passed on, so some are set aside for when memory runs out. */
static union any_record spares[4];
static atomic_bool is_spare_taken[COUNT_OF(spares)];

void *record_new(void)
{
    void *record = calloc(1, sizeof(union any_record));
    for (size_t i = 0; !record && i < COUNT_OF(spares); i++)
        if (!atomic_exchange(&is_spare_taken[i], true))
            record = memset(&spares[i], 0, sizeof(spares[i]));
    return record;
}

void record_free(void *record)
{
    for (size_t i = 0; i < COUNT_OF(spares); i++) {
        if (record == &spares[i]) {
            is_spare_taken[i] = false;
            return;
        }
    }
    free(record);
}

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
