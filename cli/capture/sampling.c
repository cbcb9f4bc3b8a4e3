#include "cli/capture/sampling.h"

#include "engine/core/events.h"
#include "engine/core/settings.h"
#include "icd_layer/hooks/describe.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define TIME_SHARE 0.04
#define FREE_SECONDS 0.02

enum {
    FAILED_BUILD_LIMIT = 16 /* of those that are saved: a tuner may try thousands */
};

static struct tally *shared;
static const char *folder;
static double start;
static _Atomic uint64_t spent_microseconds;

double capture_clock(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static void open_tally(void)
{
    const char *path = setting(CAPTURE_TALLY_VARIABLE), *given = setting(CAPTURE_FOLDER_VARIABLE);
    if (!path || !given)
        return;
    struct stat status;
    int descriptor = open(path, O_RDWR | O_CLOEXEC);
    void *map = descriptor >= 0 && fstat(descriptor, &status) == 0 && status.st_size == sizeof(*shared)
                    ? mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0)
                    : MAP_FAILED;
    if (descriptor >= 0)
        close(descriptor);
    folder = strdup(given);
    shared = map != MAP_FAILED && folder ? map : NULL;
    if (!shared)
        warn("this process's launches are not saved: `spvmend verify` has ended, or runs on another host");
}

__attribute__((constructor)) static void note_start(void)
{
    start = capture_clock();
}

static bool is_capturing(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_tally);
    return shared;
}

static struct kernel_tally *claim_slot(uint64_t key, const char *name)
{
    for (size_t i = 0; i < TALLY_KERNEL_LIMIT; i++) {
        struct kernel_tally *slot = &shared->kernels[(key / 2 + i) % TALLY_KERNEL_LIMIT];
        uint64_t found = 0;
        if (atomic_compare_exchange_strong(&slot->key, &found, key)) {
            snprintf(slot->name, sizeof(slot->name), "%s", name);
            slot->name_hash = hash_string(0, name);
        }
        if (!found || found == key)
            return slot;
    }
    return &shared->overflow;
}

struct kernel_tally *tally_of(struct kernel *kernel, cl_device_id device)
{
    if (!is_capturing())
        return NULL;
    if (!kernel)
        return &shared->overflow;
    if (!kernel->tally || kernel->device != device) {
        char device_name[256] = "";
        if (device)
            next.clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof(device_name) - 1, device_name, NULL);
        const char *name = text_string(&kernel->name);
        uint64_t key = hash_string(hash_string(kernel->recipe ? kernel->recipe->hash : 0, name), device_name);
        kernel->tally = claim_slot(key | 1, name);
        kernel->device = device;
    }
    return kernel->tally;
}

bool sampling_takes(struct kernel_tally *tally, uint64_t number, uint64_t shape)
{
    uint64_t bit = UINT64_C(1) << shape % 64;
    if (tally == &shared->overflow || (number < tally->next_due && tally->shapes & bit))
        return false;
    if (shared->disk_error) {
        tally->obstacle = OBSTACLE_DISK;
        return false;
    }
    if (number > 1 &&
        (double)spent_microseconds * 1e-6 > FREE_SECONDS + TIME_SHARE * (capture_clock() - start))
        return false;
    tally->shapes |= bit;
    if (number >= tally->next_due)
        tally->next_due = 2 * number;
    return true;
}

struct store sampling_store(bool is_first)
{
    return (struct store){folder, &shared->used, is_first ? shared->limit : shared->limit / 2};
}

uint64_t sampling_next_name(void)
{
    return ++shared->next_name;
}

enum obstacle sampling_obstacle(int error)
{
    if (error == STORE_AT_LIMIT || error == ENOMEM || !error)
        return !error ? OBSTACLE_NONE : error == ENOMEM ? OBSTACLE_MEMORY : OBSTACLE_LIMIT;
    shared->disk_error = error;
    return OBSTACLE_DISK;
}

void sampling_charge(double seconds)
{
    spent_microseconds += (uint64_t)(seconds * 1e6);
}

void describe_device(struct saved_launch *saved, cl_device_id device)
{
    opencl_describe(&next, device, &saved->device);
    Dl_info library;
    const cl_icd_dispatch *driver = *(const cl_icd_dispatch **)device;
    saved->driver_library =
        dladdr((const void *)driver->clGetDeviceInfo, &library) && library.dli_fname ? library.dli_fname : "";
}

void remove_launch(uint64_t name)
{
    AUTO_TEXT struct text path = {0};
    struct stat status;
    text_printf(&path, "%s/" LAUNCH_NAME, folder, name);
    if (!path.failed && stat(path.data, &status) == 0 && unlink(path.data) == 0)
        shared->used -= store_size_on_disk((uint64_t)status.st_size);
}

uint64_t begin_build(const struct build *build, cl_device_id device)
{
    if (!is_capturing() || shared->disk_error || !device || !build->unit_count ||
        shared->failed_builds >= FAILED_BUILD_LIMIT)
        return 0;
    struct saved_launch saved = {.launch = {build, "", .dimensions = 1}};
    struct store store = sampling_store(false);
    struct write_guard guard;
    uint64_t number = sampling_next_name();
    char name[64];
    snprintf(name, sizeof(name), LAUNCH_NAME, number);
    describe_device(&saved, device);
    write_guard_begin(&guard);
    sampling_obstacle(store_put_launch(&store, name, &saved));
    write_guard_end(&guard);
    return number;
}

void end_build(uint64_t name, cl_int status)
{
    bool has_failed = status == CL_BUILD_PROGRAM_FAILURE || status == CL_COMPILE_PROGRAM_FAILURE ||
                      status == CL_LINK_PROGRAM_FAILURE;
    if (has_failed && is_capturing())
        shared->failed_builds++;
    else if (name)
        remove_launch(name);
}
