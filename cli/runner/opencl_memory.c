#include "cli/runner/opencl.h"

#include <stdlib.h>
#include <string.h>

enum {
    SVM_ALIGNMENT = 128, /* that of the widest type */
    SPARE_BYTES = 16,    /* so that a pointer to a buffer's end is not one to the next, and none is empty */
};

struct placed_buffer {
    cl_mem memory;
    char *shared; /* instead of `memory` */
    size_t lead;  /* bytes before the content, which let a part of it be aligned for this device */
};

struct launch_memory {
    const struct opencl_device *device;
    const struct launch *launch;
    struct reply *reply;
    struct placed_buffer *buffers;
    cl_mem *parts; /* for each argument */
};

static uint64_t address_of(const struct launch_memory *memory, size_t index, bool is_now)
{
    uint64_t known = memory->launch->buffers[index].address;
    return known && is_now ? (uintptr_t)memory->buffers[index].shared : known;
}

/* The buffer that `word` points into, or else to the end of; the count of buffers if there is none. */
static size_t find_target(const struct launch_memory *memory, uint64_t word, bool is_now)
{
    size_t found = memory->launch->buffer_count;
    for (size_t i = 0; i < memory->launch->buffer_count; i++) {
        uint64_t start = address_of(memory, i, is_now), length = memory->launch->buffers[i].bytes.length;
        if (start && word - start < length)
            return i;
        found = start && word - start == length ? i : found;
    }
    return found;
}

/* Moves the pointers among these bytes to where their buffers are now, or back. Returns whether there is one.
 */
static bool move_pointers(const struct launch_memory *memory, struct span bytes, bool is_back)
{
    bool has_pointer = false, has_target = false;
    for (size_t i = 0; i < memory->launch->buffer_count; i++)
        has_target |= memory->launch->buffers[i].address != 0;
    for (uint64_t at = 0, word; has_target && at + sizeof(word) <= bytes.length; at += sizeof(word)) {
        memcpy(&word, bytes.start + at, sizeof(word));
        size_t target = find_target(memory, word, is_back);
        if (target == memory->launch->buffer_count)
            continue;
        has_pointer = true;
        word += address_of(memory, target, !is_back) - address_of(memory, target, is_back);
        memcpy((char *)bytes.start + at, &word, sizeof(word));
    }
    return has_pointer;
}

static void move_pointers_in(const struct launch_memory *memory, struct span bytes)
{
    if (move_pointers(memory, bytes, false) && !memory->device->has_svm)
        give_up(memory->reply, LAUNCH_FAILED, "the device has no shared virtual memory");
}

/* Devices differ in where a sub-buffer may start. */
static void place(struct launch_memory *memory, uint32_t index)
{
    const struct opencl_device *device = memory->device;
    const struct launch *launch = memory->launch;
    struct placed_buffer *placed = &memory->buffers[index];
    bool is_shared = launch->buffers[index].address, is_first = true;
    for (const struct argument *each = launch->arguments; each < launch->arguments + launch->argument_count;
         each++) {
        if (each->kind != ARGUMENT_BUFFER || each->buffer != index)
            continue;
        if (is_first)
            placed->lead = -each->offset % device->alignment;
        is_first = false;
        is_shared |= (placed->lead + each->offset) % device->alignment != 0;
    }
    size_t size = launch->buffers[index].bytes.length;
    cl_int status = CL_SUCCESS;
    if (is_shared && device->has_svm)
        placed->shared = clSVMAlloc(device->context, CL_MEM_READ_WRITE, size + SPARE_BYTES, SVM_ALIGNMENT);
    else
        placed->memory = clCreateBuffer(device->context, CL_MEM_READ_WRITE,
                                        size ? placed->lead + size : SPARE_BYTES, NULL, &status);
    succeeds(placed->shared || placed->memory || status ? status : CL_OUT_OF_RESOURCES, "create a buffer",
             memory->reply);
}

static void transfer(struct launch_memory *memory, size_t index, bool is_back)
{
    const struct placed_buffer *placed = &memory->buffers[index];
    cl_command_queue queue = memory->device->queue;
    struct span bytes = memory->launch->buffers[index].bytes;
    char *host = (char *)bytes.start;
    if (!bytes.length)
        return;
    cl_int status = placed->shared
                        ? clEnqueueSVMMemcpy(queue, CL_TRUE, is_back ? host : placed->shared,
                                             is_back ? placed->shared : host, bytes.length, 0, NULL, NULL)
                    : is_back ? clEnqueueReadBuffer(queue, placed->memory, CL_TRUE, placed->lead,
                                                    bytes.length, host, 0, NULL, NULL)
                              : clEnqueueWriteBuffer(queue, placed->memory, CL_TRUE, placed->lead,
                                                     bytes.length, host, 0, NULL, NULL);
    succeeds(status, is_back ? "read the result" : "fill a buffer", memory->reply);
}

static cl_int set_buffer(struct launch_memory *memory, cl_kernel kernel, cl_uint index)
{
    const struct argument *argument = &memory->launch->arguments[index];
    const struct placed_buffer *placed = &memory->buffers[argument->buffer];
    cl_buffer_region region = {placed->lead + argument->offset, 0};
    if (!argument_range(memory->launch, argument, &region.size, memory->reply))
        return CL_INVALID_VALUE;
    if (placed->shared)
        return clSetKernelArgSVMPointer(kernel, index, placed->shared + argument->offset);
    if (!region.origin && region.size == memory->launch->buffers[argument->buffer].bytes.length)
        return clSetKernelArg(kernel, index, sizeof(cl_mem), &placed->memory);
    cl_int status;
    memory->parts[index] =
        clCreateSubBuffer(placed->memory, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &status);
    return status == CL_SUCCESS ? clSetKernelArg(kernel, index, sizeof(cl_mem), &memory->parts[index])
                                : status;
}

static void set_argument(struct launch_memory *memory, cl_kernel kernel, cl_uint index)
{
    const struct argument *argument = &memory->launch->arguments[index];
    cl_int status;
    if (argument->kind == ARGUMENT_VALUE) {
        move_pointers_in(memory, argument->value);
        status = clSetKernelArg(kernel, index, argument->value.length, argument->value.start);
    } else if (argument->kind == ARGUMENT_LOCAL) {
        status = clSetKernelArg(kernel, index, argument->size, NULL);
    } else if (argument->kind == ARGUMENT_NULL) {
        status = clSetKernelArg(kernel, index, sizeof(cl_mem), &(cl_mem){NULL});
    } else {
        status = set_buffer(memory, kernel, index);
    }
    if (status != CL_SUCCESS)
        give_up(memory->reply, LAUNCH_FAILED, "cannot set argument %u: OpenCL error %d", index, status);
}

static void declare_shared_buffers(const struct launch_memory *memory, cl_kernel kernel)
{
    void **pointers = runner_allocate(memory->launch->buffer_count, sizeof(void *));
    size_t count = 0;
    for (size_t i = 0; i < memory->launch->buffer_count; i++)
        if (memory->buffers[i].shared)
            pointers[count++] = memory->buffers[i].shared;
    /* Drivers that need not be told may refuse it. */
    if (count)
        clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, count * sizeof(void *), pointers);
    free(pointers);
}

struct launch_memory *memory_prepare(const struct opencl_device *device, cl_kernel kernel,
                                     const struct launch *launch, struct reply *reply)
{
    struct launch_memory *memory = runner_allocate(1, sizeof(*memory));
    *memory = (struct launch_memory){device, launch, reply,
                                     runner_allocate(launch->buffer_count, sizeof(struct placed_buffer)),
                                     runner_allocate(launch->argument_count, sizeof(cl_mem))};
    for (uint32_t i = 0; i < launch->buffer_count && reply->ending == LAUNCH_DONE; i++)
        place(memory, i);
    for (size_t i = 0; i < launch->buffer_count && reply->ending == LAUNCH_DONE; i++) {
        move_pointers_in(memory, launch->buffers[i].bytes);
        transfer(memory, i, false);
    }
    for (cl_uint i = 0; i < launch->argument_count && reply->ending == LAUNCH_DONE; i++)
        set_argument(memory, kernel, i);
    declare_shared_buffers(memory, kernel);
    return memory;
}

void memory_read_back(struct launch_memory *memory)
{
    for (size_t i = 0; i < memory->launch->buffer_count; i++) {
        transfer(memory, i, true);
        move_pointers(memory, memory->launch->buffers[i].bytes, true);
    }
}

void memory_release(struct launch_memory *memory)
{
    for (size_t i = 0; i < memory->launch->argument_count; i++)
        if (memory->parts[i])
            clReleaseMemObject(memory->parts[i]);
    for (size_t i = 0; i < memory->launch->buffer_count; i++) {
        if (memory->buffers[i].shared)
            clSVMFree(memory->device->context, memory->buffers[i].shared);
        if (memory->buffers[i].memory)
            clReleaseMemObject(memory->buffers[i].memory);
    }
    free(memory->parts);
    free(memory->buffers);
    free(memory);
}
