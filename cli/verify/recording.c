#include "cli/verify/recording.h"

#include "cli/common/cli.h"
#include "cli/common/scratch.h"
#include "cli/saved/tally.h"
#include "engine/base/file.h"
#include "engine/base/record.h"
#include "engine/core/locations.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

/* It keeps room for the index and the verdicts on a disk that fills up. */
#define RESERVE "reserve"

enum {
    RESERVE_SIZE = 128 * 1024
};

static const char *const OBSTACLES[OBSTACLE_COUNT] = {
    [OBSTACLE_NONE] = "",
    [OBSTACLE_BINARY] = "its code came as a binary; turn the program's kernel cache off",
    [OBSTACLE_UNKNOWN_PROGRAM] = "its program was made in a way that verify does not follow",
    [OBSTACLE_OBJECT] = "it takes an image, a sampler or a pipe",
    [OBSTACLE_UNKNOWN_POINTER] = "it takes a pointer to memory that OpenCL did not allocate",
    [OBSTACLE_LATE_POINTER] = "its memory holds pointers, and it waited for the host",
    [OBSTACLE_COMMAND_BUFFER] = "it runs from a command buffer",
    [OBSTACLE_UNREADABLE] = "its memory could not be read",
    [OBSTACLE_UNFINISHED] = "the program ended before its memory had been read",
    [OBSTACLE_LIMIT] = "its memory is past the limit on disk; raise that with --max-size",
    [OBSTACLE_DISK] = "it could not be written",
    [OBSTACLE_MEMORY] = "there was no memory to copy it to",
};

static struct {
    const char *folder, *tally_path, *library;
    bool preloads;
} capture;

static void add_to_list(const char *variable, const char *item, bool goes_first)
{
    const char *old = setting(variable);
    setenv(variable,
           !old         ? item
           : goes_first ? format("%s:%s", item, old)
                        : format("%s:%s", old, item),
           true);
}

/* The last layer, and the first preloaded library, is the nearest to the program. */
static void prepare(void)
{
    add_to_list("OPENCL_LAYERS", capture.library, false);
    if (capture.preloads)
        add_to_list("LD_PRELOAD", strchr(capture.library, ' ') ? CAPTURE_LIBRARY : capture.library, true);
    setenv(CAPTURE_LAYERS_VARIABLE, setting("OPENCL_LAYERS"), true);
    setenv(CAPTURE_FOLDER_VARIABLE, capture.folder, true);
    setenv(CAPTURE_TALLY_VARIABLE, capture.tally_path, true);
    /* Code from these caches would come as binaries. */
    setenv("PYOPENCL_NO_CACHE", "1", true);
    setenv("SYCL_CACHE_PERSISTENT", "0", true);
    setenv("CHIP_MODULE_CACHE_DIR", "", true);
}

static void add_kernel_record(struct text *index, const struct tally *tally,
                              const struct kernel_tally *kernel)
{
    bool is_overflow = kernel == &tally->overflow;
    uint32_t obstacle = kernel->obstacle < OBSTACLE_COUNT ? kernel->obstacle : OBSTACLE_NONE;
    if (!kernel->launches)
        return;
    record_add(index, "kernel",
               is_overflow ? "(other kernels)" : format("%.*s", (int)sizeof(kernel->name), kernel->name));
    record_add_number(index, "name_hash", kernel->name_hash);
    record_add_number(index, "launches", kernel->launches);
    record_add_number(index, "saved", kernel->saved);
    record_add(index, "obstacle",
               is_overflow ? format("verify follows at most %d kernels", TALLY_KERNEL_LIMIT)
               : obstacle == OBSTACLE_DISK
                   ? format("%s: %s", OBSTACLES[obstacle], strerror(tally->disk_error))
                   : OBSTACLES[obstacle]);
    record_end(index);
}

/* `tally` is NULL before the run. */
static void write_index(struct folder *folder, char *const *command, const struct tally *tally)
{
    AUTO_TEXT struct text index = {0};
    add_run_record(&index, command, folder->store.limit);
    record_add(&index, "entrances", capture.preloads ? " --preload" : "");
    record_add_number(&index, "is_counted", tally != NULL);
    record_add_number(&index, "failed_builds", tally ? tally->failed_builds : 0);
    record_end(&index);
    for (size_t i = 0; tally && i <= TALLY_KERNEL_LIMIT; i++)
        add_kernel_record(&index, tally, i < TALLY_KERNEL_LIMIT ? &tally->kernels[i] : &tally->overflow);
    folder->index = (struct text){(char *)keep(&index).start, .length = index.length};
    struct store unlimited = {folder->store.folder, folder->store.used, UINT64_MAX};
    int error = store_put_records(&unlimited, FOLDER_INDEX, &index);
    if (error)
        say("cannot write %s/" FOLDER_INDEX ": %s", folder->path, strerror(error));
}

struct run record_command(struct folder *folder, char *const *command)
{
    AUTO_TEXT struct text library = {0}, counted = {0};
    need_memory(add_installed_path(&library, SPVMEND_LIB_DIR "/" CAPTURE_LIBRARY));
    if (access(library.data, R_OK) != 0)
        die("cannot use %s: %s", library.data, strerror(errno));
    struct entrances entrances = chosen_entrances(command);
    struct tally *tally = allocate(1, sizeof(*tally));
    tally->limit = folder->store.limit;
    tally->used = RESERVE_SIZE;
    capture.folder = folder->store.folder;
    capture.tally_path = scratch_file("", (struct span){(const char *)tally, sizeof(*tally)});
    capture.library = keep(&library).start;
    capture.preloads = entrances.preload || entrances.audit;
    write_index(folder, command, NULL);
    const char *reserve = format("%s/" RESERVE, capture.folder);
    put_file(reserve, tally, RESERVE_SIZE);

    struct run run = run_command(command, prepare);
    unlink(reserve);
    if (read_file(capture.tally_path, sizeof(*tally), &counted) != 0 || counted.length != sizeof(*tally))
        die("the command has removed %s, so its launches were not counted", capture.tally_path);
    memcpy(tally, counted.data, sizeof(*tally));
    *folder->store.used = tally->used;
    write_index(folder, command, tally);
    if (tally->disk_error)
        say("saving stopped: %s: %s", folder->path, strerror(tally->disk_error));
    return run;
}
