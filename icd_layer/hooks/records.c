#include "icd_layer/hooks/records.h"

#include "engine/core/events.h"
#include "engine/core/process.h"

#include <stdatomic.h>

enum {
    BUCKETS = 4096
};

/* A record is found by its handle and by each of its shadows, to which the key holds a reference. */
struct record_key {
    cl_program program;
    struct record *record;
    struct record_key *next_in_bucket, *next_of_record;
};

static struct record_key *buckets[BUCKETS];
static _Atomic size_t key_count;

/* The link that points to the program's key, or that would. */
static struct record_key **find(cl_program program)
{
    uintptr_t address = (uintptr_t)program;
    struct record_key **link = &buckets[hash_bytes(0, &address, sizeof(address)) % BUCKETS];
    while (*link && (*link)->program != program)
        link = &(*link)->next_in_bucket;
    return link;
}

static void unlist(struct record_key *key)
{
    struct record_key **link = find(key->program);
    if (*link == key) {
        *link = key->next_in_bucket;
        key_count--;
    }
}

static void change_count(struct record *record, size_t *count, bool is_gained)
{
    /* A retain may have gone past us. */
    if (is_gained || *count) {
        *count = is_gained ? *count + 1 : *count - 1;
        record->references = is_gained ? record->references + 1 : record->references - 1;
    }
}

static void destroy(struct record *record);

/* Every function that lowers `references` ends with this in place of process_unlock. */
static void unlock_and_collect(struct record *record)
{
    bool is_dead = record && !record->references;
    for (struct record_key *key = is_dead ? record->keys : NULL; key; key = key->next_of_record)
        unlist(key);
    process_unlock();
    if (is_dead)
        destroy(record);
}

static void count_pin(cl_program handle, bool is_gained)
{
    process_lock();
    struct record *record = *find(handle) ? (*find(handle))->record : NULL;
    if (record)
        change_count(record, &record->pins, is_gained);
    unlock_and_collect(record);
}

void product_free(struct product *product, const struct record *record)
{
    const cl_program programs[] = {product->shadow, product->base, product->original};
    for (size_t i = 0; i < COUNT_OF(programs); i++)
        if (programs[i] && programs[i] != record->handle)
            record->cl->clReleaseProgram(programs[i]);
    list_for_each (globals, product->globals)
        record->cl->clReleaseMemObject(globals->memory);
    list_free(product->globals);
    program_free(&product->program);
    text_free(&product->warnings);
    text_free(&product->failure);
    *product = (struct product){0};
}

static void free_keys(const struct record *record, struct record_key *keys)
{
    for (struct record_key *key = keys, *next; key; key = next) {
        next = key->next_of_record;
        if (key->program != record->handle)
            record->cl->clReleaseProgram(key->program);
        free(key);
    }
}

static void destroy(struct record *record)
{
    record->product.shadow = NULL;
    product_free(&record->product, record);
    free_keys(record, record->keys);
    free(record->spare_key);
    if (record->is_pinned_by_shadow)
        record->cl->clReleaseProgram(record->handle);
    list_for_each (input, record->inputs) {
        count_pin(*input, false);
        record->cl->clReleaseProgram(*input);
    }
    list_free(record->inputs);
    arena_free(&record->history.arena);
    program_free(&record->given);
    origin_free(&record->origin);
    pthread_mutex_destroy(&record->lock);
    free(record);
}

struct record *record_new(const cl_icd_dispatch *cl, struct origin origin)
{
    struct record *record = malloc(sizeof(*record));
    struct record_key *key = calloc(1, sizeof(*key));
    if (!record || !key) {
        warn_out_of_memory();
        free(record);
        free(key);
        return NULL;
    }
    *record = (struct record){.cl = cl, .origin = origin, .keys = key, .references = 1};
    key->record = record;
    /* A driver may call the program back, and the program then ask about this very build. */
    pthread_mutexattr_t recursive;
    pthread_mutexattr_init(&recursive);
    pthread_mutexattr_settype(&recursive, PTHREAD_MUTEX_RECURSIVE);
    pthread_mutex_init(&record->lock, &recursive);
    pthread_mutexattr_destroy(&recursive);
    pthread_mutex_lock(&record->lock);
    return record;
}

/* An older key with this address is of a program whose release went past us. `key` may be NULL. */
static void take_address(cl_program program, struct record_key *key)
{
    process_lock();
    struct record_key *stale = *find(program);
    struct record *gone = stale ? stale->record : NULL;
    if (gone) {
        unlist(stale);
        gone->references -= gone->owners + gone->kernels;
        gone->owners = gone->kernels = 0;
    }
    if (key) {
        key->program = program;
        *find(program) = key;
        key_count++;
    }
    unlock_and_collect(gone);
}

void records_created(cl_program handle, struct record *record)
{
    if (handle && record) {
        record->handle = handle;
        change_count(record, &record->owners, true);
    }
    if (handle)
        take_address(handle, record ? record->keys : NULL);
}

struct record *record_open(cl_program handle)
{
    process_lock();
    struct record *record = *find(handle) ? (*find(handle))->record : NULL;
    if (record)
        record->references++;
    process_unlock();
    if (record)
        pthread_mutex_lock(&record->lock);
    return record;
}

static cl_program program_of(const cl_icd_dispatch *cl, cl_kernel kernel)
{
    cl_program program = NULL;
    if (kernel && key_count)
        cl->clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof(cl_program), &program, NULL);
    return program;
}

struct record *record_open_for_kernel(const cl_icd_dispatch *cl, cl_kernel kernel)
{
    cl_program program = program_of(cl, kernel);
    return program ? record_open(program) : NULL;
}

void record_close(struct record *record)
{
    if (!record)
        return;
    pthread_mutex_unlock(&record->lock);
    process_lock();
    record->references--;
    unlock_and_collect(record);
}

void record_close_at(struct record **record)
{
    record_close(*record);
}

void record_unlock(struct record *record)
{
    pthread_mutex_unlock(&record->lock);
}

void record_lock(struct record *record)
{
    pthread_mutex_lock(&record->lock);
}

static void count_reference(cl_program program, bool is_kernel, bool is_gained)
{
    if (!program)
        return;
    process_lock();
    struct record *record = *find(program) ? (*find(program))->record : NULL;
    if (record)
        change_count(record, is_kernel ? &record->kernels : &record->owners, is_gained);
    unlock_and_collect(record);
}

void records_count_owner(cl_program handle, bool is_gained)
{
    count_reference(handle, false, is_gained);
}

void records_count_kernel(const cl_icd_dispatch *cl, cl_kernel kernel, bool is_gained)
{
    count_reference(program_of(cl, kernel), true, is_gained);
}

bool record_has_kernels(const struct record *record)
{
    process_lock();
    bool has_kernels = record->kernels;
    process_unlock();
    return has_kernels;
}

size_t record_pins(const struct record *record)
{
    process_lock();
    size_t pins = record->pins + record->is_pinned_by_shadow;
    process_unlock();
    return pins;
}

bool record_keep_input(struct record *record, cl_program input)
{
    if (!list_push(record->inputs, input))
        return false;
    record->cl->clRetainProgram(input);
    count_pin(input, true);
    return true;
}

bool record_reserve_shadow(struct record *record)
{
    if (!record->spare_key)
        record->spare_key = malloc(sizeof(*record->spare_key));
    return record->spare_key;
}

void record_set_product(struct record *record, const struct product *product)
{
    /* The first key is the handle's. An earlier shadow stays only while there may be kernels of it. */
    process_lock();
    struct record_key *earlier = record->kernels ? NULL : record->keys->next_of_record;
    for (struct record_key *each = earlier; each; each = each->next_of_record)
        unlist(each);
    if (earlier)
        record->keys->next_of_record = NULL;
    process_unlock();
    free_keys(record, earlier);
    record->product.shadow = NULL;
    product_free(&record->product, record);
    record->product = *product;
    if (!product->shadow)
        return;

    struct record_key *key = record->spare_key;
    record->spare_key = NULL;
    *key = (struct record_key){.record = record, .next_of_record = record->keys->next_of_record};
    record->keys->next_of_record = key;
    take_address(product->shadow, key);
    /* The shadow's kernels give the handle as their program, and the driver does not know that. */
    if (!record->is_pinned_by_shadow)
        record->cl->clRetainProgram(record->handle);
    record->is_pinned_by_shadow = true;
}
