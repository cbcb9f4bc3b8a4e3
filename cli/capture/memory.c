#include "cli/capture/memory.h"

#include "cli/capture/registry.h"
#include "engine/base/list.h"

#include <pthread.h>
#include <string.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static LIST(struct allocation) allocations; /* sorted */

static void CL_CALLBACK forget_memory(cl_mem memory, void *record)
{
    registry_remove((uintptr_t)memory, record);
    free(record);
}

/* The record only tells this object from the next that has its handle. */
cl_mem note_cl_mem(cl_mem memory)
{
    void *record = memory ? malloc(1) : NULL;
    if (record) {
        registry_put((uintptr_t)memory, RECORD_MEMORY, record, NULL);
        next.clSetMemObjectDestructorCallback(memory, forget_memory, record);
    }
    return memory;
}

static cl_sampler note_cl_sampler(cl_sampler sampler)
{
    if (sampler)
        registry_put((uintptr_t)sampler, RECORD_SAMPLER, sampler, NULL);
    return sampler;
}

#define DEFINE_HOOK(version, type, name, parameters, arguments) \
    type capture_##name parameters                              \
    {                                                           \
        return note_##type(next.name arguments);                \
    }
OBJECT_HOOKS(DEFINE_HOOK)

/* How many start at or below `pointer`. */
static size_t count_up_to(uint64_t pointer)
{
    size_t low = 0, high = allocations.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (allocations.items[middle].start <= pointer)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void *note_allocation(cl_context context, void *pointer, size_t size, bool is_usm)
{
    struct allocation allocation = {(uintptr_t)pointer, size, context, is_usm};
    pthread_mutex_lock(&lock);
    size_t place = count_up_to(allocation.start);
    if (pointer && list_push(allocations, allocation)) {
        memmove(allocations.items + place + 1, allocations.items + place,
                (allocations.count - 1 - place) * sizeof(allocation));
        allocations.items[place] = allocation;
    }
    pthread_mutex_unlock(&lock);
    return pointer;
}

void forget_allocation(const void *pointer)
{
    pthread_mutex_lock(&lock);
    size_t after = count_up_to((uintptr_t)pointer);
    if (after && allocations.items[after - 1].start == (uintptr_t)pointer) {
        memmove(allocations.items + after - 1, allocations.items + after,
                (allocations.count - after) * sizeof(struct allocation));
        allocations.count--;
    }
    pthread_mutex_unlock(&lock);
}

bool find_allocation(uint64_t pointer, struct allocation *found)
{
    pthread_mutex_lock(&lock);
    size_t after = count_up_to(pointer);
    if (after)
        *found = allocations.items[after - 1];
    pthread_mutex_unlock(&lock);
    return after && pointer - found->start <= found->size;
}

void allocation_bounds(uint64_t *low, uint64_t *high)
{
    pthread_mutex_lock(&lock);
    const struct allocation *last = allocations.count ? &allocations.items[allocations.count - 1] : NULL;
    *low = last ? allocations.items[0].start : 1;
    *high = last ? last->start + last->size : 0;
    pthread_mutex_unlock(&lock);
}

void *capture_clSVMAlloc(cl_context context, cl_svm_mem_flags flags, size_t size, cl_uint alignment)
{
    return note_allocation(context, next.clSVMAlloc(context, flags, size, alignment), size, false);
}

void capture_clSVMFree(cl_context context, void *pointer)
{
    forget_allocation(pointer);
    next.clSVMFree(context, pointer);
}

cl_int capture_clEnqueueSVMFree(cl_command_queue queue, cl_uint count, void **pointers, free_callback notify,
                                void *data, WAITS)
{
    for (cl_uint i = 0; pointers && i < count; i++)
        forget_allocation(pointers[i]);
    return next.clEnqueueSVMFree(queue, count, pointers, notify, data, WAIT_ARGS);
}
