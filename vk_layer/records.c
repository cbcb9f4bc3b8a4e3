#include "vk_layer/records.h"

#include "core/process.h"

#include <stdatomic.h>
#include <string.h>

union any_record {
    struct vulkan_instance instance;
    struct vulkan_device device;
};

static struct record *records;

/* Without a record no call can be passed on, so one is set aside for when memory runs out. */
static union any_record spare;
static atomic_flag is_spare_taken = ATOMIC_FLAG_INIT;

void *record_new(void)
{
    void *record = calloc(1, sizeof(union any_record));
    return record || atomic_flag_test_and_set(&is_spare_taken) ? record : memset(&spare, 0, sizeof(spare));
}

void record_free(void *record)
{
    if (record == &spare)
        atomic_flag_clear(&is_spare_taken);
    else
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
