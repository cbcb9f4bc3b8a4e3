/* Saves a launch: its memory before the kernel is enqueued, so that a crash cannot lose it, and again after.
 *
 * Waiting for a read could deadlock a program whose commands wait for the host. So no wait here is without
 * end, and none begins while a user event is open. A launch whose reads are not done is saved at a later
 * call.
 */
#include "cli/capture/sampling.h"
#include "cli/capture/snapshot.h"
#include "engine/core/events.h"

#include <errno.h>
#include <inttypes.h>

#include <stdatomic.h>
#include <stdio.h>
#include <time.h>

#define WAIT_SECONDS 10.0
#define LEAST_PAUSE 50e-6
#define PAUSE_SHARE 0.04 /* of the wait so far */

struct sample {
    struct sample *following; /* among those put off */
    struct kernel_tally *tally;
    struct recipe *recipe;
    struct store store;
    struct snapshot snapshot;
    struct saved_launch saved;
    uint64_t name;
    bool is_saved;   /* so the snapshot is of its results */
    bool is_refused; /* by the driver */
};

static _Atomic(struct sample *) put_off;
static atomic_long open_user_events;

static bool await_reads(struct sample *sample, double seconds)
{
    double start = capture_clock();
    while (!snapshot_is_read(&sample->snapshot)) {
        double waited = capture_clock() - start;
        if (open_user_events > 0 || waited >= seconds)
            return false;
        double pause = LEAST_PAUSE + waited * PAUSE_SHARE;
        nanosleep(&(struct timespec){.tv_nsec = (long)(pause * 1e9)}, NULL);
    }
    return true;
}

static int write_files(struct sample *sample)
{
    struct snapshot *snapshot = &sample->snapshot;
    size_t count = snapshot->regions.count;
    struct buffer *buffers = arena_new(&snapshot->arena, struct buffer, count + 1);
    struct span *results = arena_new(&snapshot->arena, struct span, count + 1);
    if (snapshot->arena.failed)
        return ENOMEM;
    for (size_t i = 0; i < count; i++) {
        const struct region *region = &snapshot->regions.items[i];
        results[i] = (struct span){region->bytes, region->size};
        buffers[i] = (struct buffer){results[i], region->parent ? 0 : region->start};
    }
    char name[64];
    snprintf(name, sizeof(name), sample->is_saved ? STORE_RESULTS "/%06" PRIu64 "." RECORDED : LAUNCH_NAME,
             sample->name);
    if (sample->is_saved)
        return store_put_result(&sample->store, name,
                                &(struct launch_result){.buffers = results, .buffer_count = count});
    struct launch *launch = &sample->saved.launch;
    launch->buffers = buffers;
    launch->buffer_count = count;
    launch->arguments = snapshot->arguments.items;
    launch->argument_count = snapshot->arguments.count;
    return store_put_launch(&sample->store, name, &sample->saved);
}

static void save(struct sample *sample)
{
    struct snapshot *snapshot = &sample->snapshot;
    if (!sample->is_saved && snapshot_follow_pointers(snapshot))
        snapshot->obstacle = OBSTACLE_LATE_POINTER;
    if (!snapshot->obstacle && !sample->is_refused) {
        struct write_guard guard;
        double start = capture_clock();
        write_guard_begin(&guard);
        snapshot->obstacle = sampling_obstacle(write_files(sample));
        write_guard_end(&guard);
        /* Reading took about as long again. */
        sampling_charge(2 * (capture_clock() - start));
    }
    if (sample->is_saved || sample->is_refused)
        return;
    sample->tally->obstacle = snapshot->obstacle;
    sample->is_saved = !snapshot->obstacle;
    sample->tally->saved += sample->is_saved;
}

static void finish_or_put_off(struct sample *sample, double seconds)
{
    if (!await_reads(sample, seconds)) {
        sample->following = put_off;
        while (!atomic_compare_exchange_weak(&put_off, &sample->following, sample))
            continue;
        return;
    }
    save(sample);
    snapshot_free(&sample->snapshot);
    recipe_let_go(sample->recipe);
    free(sample);
}

static cl_int settle(cl_int status)
{
    for (struct sample *sample = put_off ? atomic_exchange(&put_off, NULL) : NULL, *rest; sample;
         sample = rest) {
        rest = sample->following;
        finish_or_put_off(sample, 0);
    }
    return status;
}

static void describe_origin(struct saved_launch *saved, const struct kernel *kernel, cl_device_id device)
{
    describe_device(saved, device);
    char text[256] = "";
    size_t variables = 0;
    next.clGetDeviceInfo(device, CL_DEVICE_VERSION, sizeof(text) - 1, text, NULL);
    struct version version = version_find(text);
    if (version_in_range(&version, ">=2"))
        next.clGetProgramBuildInfo(kernel->program, device, CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE,
                                   sizeof(variables), &variables, NULL);
    saved->has_variables = variables > 0;
}

static bool is_only_queue(cl_command_queue queue)
{
    static _Atomic(cl_command_queue) first;
    static atomic_bool has_others;
    cl_command_queue known = first;
    if (!known && atomic_compare_exchange_strong(&first, &known, queue))
        known = queue;
    if (known != queue)
        has_others = true;
    return !has_others;
}

/* NULL for a launch that is only counted. */
static struct sample *choose(cl_command_queue queue, cl_kernel handle, const struct launch *sizes)
{
    cl_device_id device;
    if (next.clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &device, NULL) != CL_SUCCESS)
        return NULL;
    struct kernel *kernel = kernel_of(handle);
    struct kernel_tally *tally = tally_of(kernel, device);
    uint64_t number = tally ? ++tally->launches : 0;
    bool is_alone = is_only_queue(queue);
    if (!tally || !sampling_takes(tally, number, hash_bytes(0, sizes->local, sizeof(sizes->local))))
        return NULL;
    struct sample *sample = calloc(1, sizeof(*sample));
    /* It stands if the program ends first. */
    tally->obstacle = sample ? OBSTACLE_UNFINISHED : OBSTACLE_MEMORY;
    if (!sample)
        return NULL;
    *sample = (struct sample){.tally = tally,
                              .recipe = kernel->recipe,
                              .store = sampling_store(!tally->saved),
                              .saved = {*sizes, .number = number, .is_alone = is_alone},
                              .name = sampling_next_name()};
    recipe_hold(sample->recipe);
    cl_context context = NULL;
    cl_command_queue_properties properties = 0;
    next.clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &context, NULL);
    next.clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof(properties), &properties, NULL);
    sample->saved.is_alone &= !(properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    snapshot_plan(&sample->snapshot, kernel, context);
    if (!sample->snapshot.obstacle) {
        sample->saved.launch.build = &sample->recipe->build;
        sample->saved.launch.kernel = arena_strdup(&sample->snapshot.arena, text_string(&kernel->name));
        describe_origin(&sample->saved, kernel, device);
    }
    return sample;
}

/* False if its reads are still under way. */
static bool save_before(struct sample *sample, cl_command_queue queue, cl_uint wait_count,
                        const cl_event *waits)
{
    struct snapshot *snapshot = &sample->snapshot;
    do {
        if (!snapshot->obstacle && *sample->store.used + snapshot_size(snapshot) > sample->store.limit)
            snapshot->obstacle = OBSTACLE_LIMIT;
        snapshot_read(snapshot, queue, wait_count, waits);
        if (!await_reads(sample, WAIT_SECONDS))
            return false;
    } while (snapshot_follow_pointers(snapshot));
    save(sample);
    return true;
}

static void take_back(struct sample *sample)
{
    remove_launch(sample->name);
    sample->tally->saved -= sample->is_saved;
    sample->is_refused = true;
    sample->tally->obstacle = OBSTACLE_NONE;
    sample->tally->next_due = 0;
}

static void uncount(cl_kernel handle)
{
    const struct kernel *kernel = kernel_of(handle);
    if (kernel && kernel->tally && kernel->tally->launches)
        kernel->tally->launches--;
}

cl_int capture_clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                                      const size_t *offset, const size_t *global, const size_t *local, WAITS)
{
    struct launch sizes = {.dimensions = dimensions};
    if (!queue || !kernel || !global || !global[0] || !dimensions || dimensions > COUNT_OF(sizes.global) ||
        !wait_count != !waits)
        return next.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, WAIT_ARGS);
    for (cl_uint i = 0; i < dimensions; i++) {
        sizes.global[i] = global[i];
        sizes.local[i] = local ? local[i] : 0;
        sizes.offset[i] = offset ? offset[i] : 0;
    }
    settle(CL_SUCCESS);
    struct sample *sample = choose(queue, kernel, &sizes);
    cl_event own = NULL;
    if (sample && !save_before(sample, queue, wait_count, waits)) {
        /* The reads wait for all that the kernel was to wait for. */
        wait_count = (cl_uint)sample->snapshot.reads.count;
        waits = sample->snapshot.reads.items;
    }
    event = sample && !event ? &own : event;
    cl_int status = next.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, WAIT_ARGS);
    if (status != CL_SUCCESS)
        uncount(kernel);
    if (!sample)
        return status;
    if (status != CL_SUCCESS) {
        take_back(sample);
    } else if (sample->is_saved) {
        sample->snapshot.read_count = 0;
        sample->store = sampling_store(true);
        snapshot_read(&sample->snapshot, queue, 1, event);
    }
    if (own)
        next.clReleaseEvent(own);
    finish_or_put_off(sample, sample->is_saved ? WAIT_SECONDS : 0);
    return status;
}

cl_int capture_clEnqueueTask(cl_command_queue queue, cl_kernel kernel, WAITS)
{
    const size_t one = 1;
    return capture_clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, &one, WAIT_ARGS);
}

cl_event capture_clCreateUserEvent(cl_context context, cl_int *error)
{
    cl_event event = next.clCreateUserEvent(context, error);
    open_user_events += event != NULL;
    return event;
}

cl_int capture_clSetUserEventStatus(cl_event event, cl_int value)
{
    cl_int status = next.clSetUserEventStatus(event, value);
    open_user_events -= status == CL_SUCCESS;
    return status;
}

cl_int capture_clFinish(cl_command_queue queue)
{
    return settle(next.clFinish(queue));
}

cl_int capture_clWaitForEvents(cl_uint count, const cl_event *events)
{
    return settle(next.clWaitForEvents(count, events));
}

cl_int capture_clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                                   size_t size, void *host, WAITS)
{
    return settle(next.clEnqueueReadBuffer(queue, buffer, blocks, offset, size, host, WAIT_ARGS));
}
