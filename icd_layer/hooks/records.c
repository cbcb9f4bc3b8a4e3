/* A released program lives on in its kernels, which can still be asked for it, and no call tells us when it
 * is really gone. So the records of the latest released programs linger, within fixed limits. */
#include "icd_layer/hooks/records.h"

#include "engine/core/events.h"
#include "engine/core/process.h"

#include <string.h>

enum {
    BUCKETS = 4096,
    LINGERING_COUNT = 256,
    LINGERING_BYTES = 16 * 1024 * 1024,
};

static struct record *buckets[BUCKETS];
static struct {
    struct record *oldest, *newest;
    size_t count, bytes;
} released;

struct record *record_new(void)
{
    struct record *record = calloc(1, sizeof(*record));
    if (!record)
        warn_out_of_memory();
    return record;
}

void record_free(struct record *record)
{
    if (!record)
        return;
    list_for_each (given, record->options)
        free(given->options);
    list_free(record->options);
    program_free(&record->program);
    text_free(&record->original);
    free(record);
}

/* The link that points to the handle's record, or that would. */
static struct record **find(cl_program handle)
{
    uintptr_t address = (uintptr_t)handle;
    struct record **link = &buckets[hash_bytes(0, &address, sizeof(address)) % BUCKETS];
    while (*link && (*link)->handle != handle)
        link = &(*link)->next_in_bucket;
    return link;
}

static void stop_lingering(struct record *record)
{
    *(record->older ? &record->older->newer : &released.oldest) = record->newer;
    *(record->newer ? &record->newer->older : &released.newest) = record->older;
    record->older = record->newer = NULL;
    released.count--;
    released.bytes -= record->original.length;
}

static void forget(cl_program handle)
{
    struct record **link = find(handle), *record = *link;
    if (!record)
        return;
    *link = record->next_in_bucket;
    record->handle = NULL;
    /* A build's callback may release its program while that build still holds the record. */
    if (!record->references) {
        stop_lingering(record);
        record_free(record);
    }
}

static void start_lingering(struct record *record)
{
    record->older = released.newest;
    *(record->older ? &record->older->newer : &released.oldest) = record;
    released.newest = record;
    released.count++;
    released.bytes += record->original.length;
    while (released.count > LINGERING_COUNT || released.bytes > LINGERING_BYTES)
        forget(released.oldest->handle);
}

void records_created(cl_program handle, struct record *record)
{
    if (!handle) {
        record_free(record);
        return;
    }
    process_lock();
    forget(handle);
    if (record) {
        /* The driver has its own copy now. */
        free(record->program.code);
        record->program.code = NULL;
        record->handle = handle;
        record->references = 1;
        *find(handle) = record;
    }
    process_unlock();
}

struct record *records_retain(cl_program handle)
{
    process_lock();
    struct record *record = *find(handle);
    if (record && record->references++ == 0)
        stop_lingering(record);
    process_unlock();
    return record;
}

static void drop_reference(struct record *record)
{
    if (!record || !record->references || --record->references)
        return;
    if (record->handle)
        start_lingering(record);
    else
        record_free(record);
}

void record_release(struct record *record)
{
    process_lock();
    drop_reference(record);
    process_unlock();
}

void records_release(cl_program handle)
{
    process_lock();
    drop_reference(*find(handle));
    process_unlock();
}

static struct given_options *options_for(struct record *record, cl_device_id device)
{
    list_for_each (given, record->options)
        if (given->device == device)
            return given;
    return NULL;
}

void record_set_options(struct record *record, const cl_device_id *devices, size_t count, const char *options)
{
    bool has_memory = true;
    process_lock();
    for (size_t i = 0; i < count && has_memory; i++) {
        has_memory = options_for(record, devices[i]) ||
                     list_push(record->options, (struct given_options){devices[i], NULL});
        struct given_options *given = options_for(record, devices[i]);
        if (given) {
            free(given->options);
            given->options = strdup(options ? options : "");
            has_memory = given->options;
        }
    }
    process_unlock();
    if (!has_memory)
        warn("out of memory: the program may read back build options that it did not give");
}

bool record_get_options(struct record *record, cl_device_id device, struct text *options)
{
    process_lock();
    const struct given_options *given = options_for(record, device);
    bool is_known = given && given->options;
    if (is_known)
        text_add(options, given->options);
    process_unlock();
    return is_known;
}
