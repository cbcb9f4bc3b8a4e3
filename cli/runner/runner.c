#include "cli/runner/runner.h"

#include "engine/base/record.h"
#include "engine/core/library.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

void add_loader_record(struct text *records, const void *function)
{
    Dl_info info;
    record_add(records, "loader", dladdr(function, &info) ? info.dli_fname : "");
    record_end(records);
}

void add_device_record(struct text *records, uint32_t index, const struct device *device)
{
    record_add_number(records, "index", index);
    struct device known = *device;
    library_identify(&known);
    device_to_record(&known, records);
    record_end(records);
}

bool give_up(struct reply *reply, enum launch_ending ending, const char *format, ...)
{
    if (reply->ending != LAUNCH_DONE)
        return false;
    reply->ending = ending;
    va_list args;
    va_start(args, format);
    text_vprintf(&reply->message, format, args);
    va_end(args);
    return false;
}

bool argument_range(const struct launch *launch, const struct argument *argument, size_t *size,
                    struct reply *reply)
{
    size_t length = launch->buffers[argument->buffer].bytes.length;
    *size = argument->size ? argument->size : length - argument->offset;
    return (argument->offset <= length && *size <= length - argument->offset) ||
           give_up(reply, LAUNCH_FAILED, "argument %td reaches past its buffer",
                   argument - launch->arguments);
}

double runner_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

void fail(enum runner_status status, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vfprintf(stderr, format, args);
    va_end(args);
    fputc('\n', stderr);
    /* Drivers' exit handlers can crash while their threads still run. */
    _exit((int)status);
}

void *runner_allocate(size_t count, size_t size)
{
    void *memory = calloc(count ? count : 1, size);
    if (!memory)
        fail(RUNNER_FAILED, "out of memory");
    return memory;
}
