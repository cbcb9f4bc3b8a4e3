#include "cli/capture/sampling.h"

#include "engine/core/events.h"
#include "engine/core/settings.h"

#include <errno.h>
#include <fcntl.h>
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

void sampling_note_failed_build(void)
{
    if (is_capturing())
        shared->failed_builds++;
}
