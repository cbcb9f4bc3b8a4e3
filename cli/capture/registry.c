#include "cli/capture/registry.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>

struct registered {
    uint64_t key;
    enum record_kind kind;
    void *record;
    void (*drop)(void *record);
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *tree;

static int compare_keys(const void *a, const void *b)
{
    uint64_t first = ((const struct registered *)a)->key, second = ((const struct registered *)b)->key;
    return (first > second) - (first < second);
}

static struct registered *find(uint64_t key)
{
    struct registered **found = tfind(&(struct registered){.key = key}, &tree, compare_keys);
    return found ? *found : NULL;
}

void registry_put(uint64_t key, enum record_kind kind, void *record, void (*drop)(void *record))
{
    struct registered fresh = {key, kind, record, drop}, dropped = fresh;
    pthread_mutex_lock(&lock);
    struct registered *entry = find(key);
    if (entry) {
        dropped = *entry;
        *entry = fresh;
    } else if ((entry = malloc(sizeof(*entry)))) {
        *entry = fresh;
        if (tsearch(entry, &tree, compare_keys))
            dropped.record = NULL;
        else
            free(entry);
    }
    pthread_mutex_unlock(&lock);
    if (dropped.drop && dropped.record)
        dropped.drop(dropped.record);
}

void *registry_get(uint64_t key, enum record_kind kind, void (*hold)(void *record))
{
    pthread_mutex_lock(&lock);
    const struct registered *entry = find(key);
    void *record = entry && entry->kind == kind ? entry->record : NULL;
    if (record && hold)
        hold(record);
    pthread_mutex_unlock(&lock);
    return record;
}

void registry_remove(uint64_t key, const void *record)
{
    pthread_mutex_lock(&lock);
    struct registered *entry = find(key);
    if (entry && entry->record == record) {
        tdelete(entry, &tree, compare_keys);
        free(entry);
    }
    pthread_mutex_unlock(&lock);
}
