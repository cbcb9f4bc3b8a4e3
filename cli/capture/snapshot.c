#include "cli/capture/snapshot.h"

#include "cli/capture/extensions.h"
#include "cli/capture/memory.h"
#include "cli/capture/registry.h"

#include <string.h>

static void hinder(struct snapshot *snapshot, bool is_hindered, enum obstacle obstacle)
{
    if (is_hindered && !snapshot->obstacle)
        snapshot->obstacle = obstacle;
}

static bool holds(const struct region *outer, const struct region *inner)
{
    return outer->parent == inner->parent && outer->start <= inner->start &&
           inner->start + inner->size <= outer->start + outer->size;
}

/* Arguments that overlap must share their memory in a replay too. */
static void add_region(struct snapshot *snapshot, struct region region)
{
    list_for_each (known, snapshot->regions)
        if (holds(known, &region))
            return;
    for (size_t i = snapshot->regions.count; region.parent && i-- > 0;) {
        struct region *known = &snapshot->regions.items[i];
        uint64_t end = region.start + region.size, known_end = known->start + known->size;
        if (known->parent != region.parent || known->start >= end || region.start >= known_end)
            continue;
        region.whole = holds(&region, known) ? region.whole : NULL;
        region.start = known->start < region.start ? known->start : region.start;
        region.size = (known_end > end ? known_end : end) - region.start;
        *known = snapshot->regions.items[--snapshot->regions.count];
    }
    hinder(snapshot, !list_push(snapshot->regions, region), OBSTACLE_MEMORY);
}

static bool region_of_pointer(const struct snapshot *snapshot, uint64_t pointer, struct region *region)
{
    struct allocation allocation;
    if (!find_allocation(pointer, &allocation) || allocation.context != snapshot->context)
        return false;
    *region =
        (struct region){.start = allocation.start, .size = allocation.size, .is_usm = allocation.is_usm};
    return true;
}

static void add_pointers(struct snapshot *snapshot, const char *bytes, size_t length)
{
    uint64_t low, high, word;
    struct region region = {0};
    allocation_bounds(&low, &high);
    for (size_t at = 0; low <= high && at + sizeof(word) <= length; at += sizeof(word)) {
        memcpy(&word, bytes + at, sizeof(word));
        if (word >= low && word <= high && word - region.start >= region.size &&
            region_of_pointer(snapshot, word, &region))
            add_region(snapshot, region);
    }
}

/* False for an argument that is no memory. */
static bool region_of_argument(struct snapshot *snapshot, const struct set_argument *argument,
                               struct region *region)
{
    if (argument->kind == ARGUMENT_BUFFER) {
        hinder(snapshot, !region_of_pointer(snapshot, argument->number, region), OBSTACLE_UNKNOWN_POINTER);
        return !snapshot->obstacle;
    }
    cl_mem memory, parent = NULL;
    if (argument->value.length != sizeof(cl_mem))
        return false;
    memcpy(&memory, argument->value.data, sizeof(cl_mem));
    hinder(snapshot, registry_get((uintptr_t)memory, RECORD_SAMPLER, NULL), OBSTACLE_OBJECT);
    if (!registry_get((uintptr_t)memory, RECORD_MEMORY, NULL))
        return false;
    cl_mem_object_type type = 0;
    size_t offset = 0, size = 0;
    next.clGetMemObjectInfo(memory, CL_MEM_TYPE, sizeof(type), &type, NULL);
    next.clGetMemObjectInfo(memory, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof(cl_mem), &parent, NULL);
    next.clGetMemObjectInfo(memory, CL_MEM_OFFSET, sizeof(offset), &offset, NULL);
    next.clGetMemObjectInfo(memory, CL_MEM_SIZE, sizeof(size), &size, NULL);
    hinder(snapshot, type != CL_MEM_OBJECT_BUFFER, OBSTACLE_OBJECT);
    *region = (struct region){parent ? parent : memory, offset, size, .whole = memory};
    return true;
}

static struct argument describe(struct snapshot *snapshot, const struct set_argument *given)
{
    struct region region;
    if (!region_of_argument(snapshot, given, &region)) {
        const char *value = arena_copy(&snapshot->arena, text_string(&given->value), given->value.length + 1);
        hinder(snapshot, !value, OBSTACLE_MEMORY);
        return (struct argument){given->kind, .size = given->number, .value = {value, given->value.length}};
    }
    uint32_t index = 0;
    while (index + 1 < snapshot->regions.count && !holds(&snapshot->regions.items[index], &region))
        index++;
    uint64_t start = snapshot->regions.items[index].start;
    return (struct argument){ARGUMENT_BUFFER, index, (region.parent ? region.start : given->number) - start,
                             .size = region.parent ? region.size : 0};
}

void snapshot_plan(struct snapshot *snapshot, const struct kernel *kernel, cl_context context)
{
    snapshot->context = context;
    hinder(snapshot, kernel->lacks_memory, OBSTACLE_MEMORY);
    hinder(snapshot, !kernel->recipe, OBSTACLE_UNKNOWN_PROGRAM);
    if (kernel->recipe)
        hinder(snapshot, kernel->recipe->obstacle, kernel->recipe->obstacle);
    list_for_each (argument, kernel->arguments) {
        struct region region;
        if (region_of_argument(snapshot, argument, &region))
            add_region(snapshot, region);
        else
            add_pointers(snapshot, argument->value.data, argument->value.length);
    }
    list_for_each (argument, kernel->arguments)
        if (!snapshot->obstacle)
            hinder(snapshot, !list_push(snapshot->arguments, describe(snapshot, argument)), OBSTACLE_MEMORY);
}

uint64_t snapshot_size(const struct snapshot *snapshot)
{
    uint64_t size = 0;
    list_for_each (region, snapshot->regions)
        size += region->size;
    return size;
}

static cl_int read_buffer(cl_context context, const struct region *region, cl_command_queue queue, WAITS)
{
    cl_mem source = region->whole ? region->whole : region->parent;
    size_t offset = region->whole ? 0 : region->start;
    cl_mem_flags flags = 0;
    next.clGetMemObjectInfo(source, CL_MEM_FLAGS, sizeof(flags), &flags, NULL);
    if (!(flags & (CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_WRITE_ONLY)))
        return next.clEnqueueReadBuffer(queue, source, CL_FALSE, offset, region->size, region->bytes,
                                        WAIT_ARGS);

    cl_int status;
    cl_event copied;
    cl_mem copy = next.clCreateBuffer(context, CL_MEM_READ_WRITE, region->size, NULL, &status);
    if (!copy)
        return status;
    status =
        next.clEnqueueCopyBuffer(queue, source, copy, offset, 0, region->size, wait_count, waits, &copied);
    if (status == CL_SUCCESS) {
        status = next.clEnqueueReadBuffer(queue, copy, CL_FALSE, 0, region->size, region->bytes, 1, &copied,
                                          event);
        next.clReleaseEvent(copied);
    }
    next.clReleaseMemObject(copy);
    return status;
}

static cl_int read_region(cl_context context, const struct region *region, cl_command_queue queue, WAITS)
{
    if (region->parent)
        return read_buffer(context, region, queue, WAIT_ARGS);
    /* The two have one signature. */
    __typeof__(next.clEnqueueSVMMemcpy) copy = region->is_usm
                                                   ? extension_function(context, "clEnqueueMemcpyINTEL")
                                                   : (void *)next.clEnqueueSVMMemcpy;
    const void *source = (const void *)(uintptr_t)region->start; // NOLINT(performance-no-int-to-ptr)
    return copy ? copy(queue, CL_FALSE, region->bytes, source, region->size, WAIT_ARGS)
                : CL_INVALID_OPERATION;
}

void snapshot_read(struct snapshot *snapshot, cl_command_queue queue, cl_uint wait_count,
                   const cl_event *waits)
{
    for (; snapshot->read_count < snapshot->regions.count && !snapshot->obstacle; snapshot->read_count++) {
        struct region *region = &snapshot->regions.items[snapshot->read_count];
        region->bytes = region->bytes ? region->bytes : malloc(region->size);
        hinder(snapshot, !region->bytes || !list_push(snapshot->reads, NULL), OBSTACLE_MEMORY);
        if (!snapshot->obstacle &&
            read_region(snapshot->context, region, queue, wait_count, waits,
                        &snapshot->reads.items[snapshot->reads.count - 1]) != CL_SUCCESS) {
            snapshot->reads.count--;
            snapshot->obstacle = OBSTACLE_UNREADABLE;
        }
    }
    next.clFlush(queue);
}

bool snapshot_is_read(struct snapshot *snapshot)
{
    for (; snapshot->reads.count; snapshot->reads.count--) {
        cl_event read = snapshot->reads.items[snapshot->reads.count - 1];
        cl_int state = CL_QUEUED;
        next.clGetEventInfo(read, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof(state), &state, NULL);
        if (state > CL_COMPLETE)
            return false;
        hinder(snapshot, state != CL_COMPLETE, OBSTACLE_UNREADABLE);
        next.clReleaseEvent(read);
    }
    return true;
}

bool snapshot_follow_pointers(struct snapshot *snapshot)
{
    for (; snapshot->scanned_count < snapshot->read_count && !snapshot->obstacle; snapshot->scanned_count++) {
        const struct region *region = &snapshot->regions.items[snapshot->scanned_count];
        add_pointers(snapshot, region->bytes, region->size);
    }
    return !snapshot->obstacle && snapshot->regions.count > snapshot->read_count;
}

void snapshot_free(struct snapshot *snapshot)
{
    list_for_each (region, snapshot->regions)
        free(region->bytes);
    list_free(snapshot->regions);
    list_free(snapshot->arguments);
    list_free(snapshot->reads);
    arena_free(&snapshot->arena);
}
