/* A runner is a small program that lists one API's devices, or does launches on one of them. A driver that
 * crashes or hangs there cannot take the command along, and the command links no loader itself.
 *
 *     spvmend-API devices    prints a record for the loader, and then one for each device
 *     spvmend-API serve N    does launches on device N, by the messages of cli/launch/wire.h on stdin
 *     spvmend-API run [--device N] [--items N] [--groups N] [--options TEXT] [--without FEATURES]
 *                     [--kernel NAME] [--input FILE] [--output FILE] CODE [run ...]...
 *                            reads one buffer, from stdin by default, and writes it out after the launch
 *
 * All runs of one process are on one device. With --output, a run's status goes to the journal as a
 * "launched" event, and the next run follows even if the driver refused the code. */
#pragma once

#include "cli/launch/launch.h"
#include "engine/quirks/device.h"

enum runner_status {
    RUNNER_FAILED = 1,
    RUNNER_BAD_USAGE = 2,
    RUNNER_CODE_REFUSED = 3,
};

struct reply {
    enum launch_ending ending;
    struct text message, types;
    double run_seconds;
    size_t subgroup_size;
};

/* Each API has these. */
extern const enum api RUNNER_API;
void list_devices(struct text *records);
/* NULL, with the reason in `reply`, if it cannot. */
struct built_code *build_code(uint32_t index, const struct build *build, struct reply *reply);
void release_code(struct built_code *code);
/* Leaves the results in the launch's own buffers, which are writable here. */
void run_kernel(struct built_code *code, const struct launch *launch, struct reply *reply);

/* `function` is any of the loader's. */
void add_loader_record(struct text *records, const void *function);
void add_device_record(struct text *records, uint32_t index, const struct device *device);
/* Ends the launch in this way, unless it has ended. Returns false. */
bool give_up(struct reply *reply, enum launch_ending ending, const char *format, ...) PRINTF_LIKE(3);
/* The bytes that a buffer argument covers. False if they are not all inside its buffer. */
bool argument_range(const struct launch *launch, const struct argument *argument, size_t *size,
                    struct reply *reply);
double runner_clock(void);
/* For what no launch could get past. */
_Noreturn void fail(enum runner_status status, const char *format, ...) PRINTF_LIKE(2);
/* Zeroed. Fails if there is no memory. */
void *runner_allocate(size_t count, size_t size);
