#include "icd_layer/hooks/lifter.h"

#include "engine/base/file.h"
#include "engine/base/words.h"
#include "engine/core/events.h"
#include "engine/core/locations.h"
#include "icd_layer/lifter/protocol.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    STREAMS = 3,
    MESSAGE_LIMIT = 1024 * 1024,
};

/* Above the standard streams, which the host program may have closed. */
static int open_stream(void)
{
    int low = memfd_create(LIFTER_NAME, MFD_CLOEXEC);
    int high = low < 0 ? -1 : fcntl(low, F_DUPFD_CLOEXEC, STREAMS), error = errno;
    if (low >= 0)
        close(low);
    errno = error;
    return high;
}

/* The signals that a scheduler sends to a whole job are for the host program, so the child blocks them. */
static int spawn(char *path, const int *streams, pid_t *child)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t all;
    sigfillset(&all);
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &all);
    int error = posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    for (int i = 0; i < STREAMS && !error; i++)
        error = posix_spawn_file_actions_adddup2(&actions, streams[i], i);
    if (!error)
        error = posix_spawn(child, path, &actions, &attributes, (char *[]){path, NULL}, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

static int read_stream(int stream, size_t limit, struct text *content)
{
    return lseek(stream, 0, SEEK_SET) < 0 ? errno : read_descriptor(stream, limit, content);
}

static int exchange(char *path, const int *streams, const struct text *request, struct text *answer,
                    struct text *message)
{
    pid_t child = 0;
    int error = write_descriptor(streams[STDIN_FILENO], request->data, request->length);
    if (!error)
        error = lseek(streams[STDIN_FILENO], 0, SEEK_SET) < 0 ? errno : spawn(path, streams, &child);
    if (error)
        return error;
    /* The host program may collect the child before us, so its status cannot be counted on. */
    while (waitpid(child, NULL, 0) < 0 && errno == EINTR) {
    }
    read_stream(streams[STDERR_FILENO], MESSAGE_LIMIT, message);
    return read_stream(streams[STDOUT_FILENO], LIFT_SIZE_LIMIT, answer);
}

static bool take_module(const struct text *answer, struct lifted *lifted)
{
    size_t size = 0;
    if (answer->length > sizeof(size))
        memcpy(&size, answer->data, sizeof(size));
    if (!size || size > answer->length - sizeof(size))
        return false;
    text_add_bytes(&lifted->code, answer->data + sizeof(size), size);
    text_add(&lifted->warnings, answer->data + sizeof(size) + size);
    return true;
}

bool lifter_run(const struct text *request, struct lifted *lifted)
{
    struct text *problem = &lifted->problem;
    AUTO_TEXT struct text path = {0}, answer = {0}, message = {0};
    if (getauxval(AT_SECURE)) {
        text_add(problem, "spvmend starts no process from a setuid program");
        return false;
    }
    if (!add_installed_path(&path, SPVMEND_LIB_DIR "/" LIFTER_NAME))
        return false;

    struct write_guard guard;
    write_guard_begin(&guard);
    int streams[STREAMS], opened = 0;
    while (opened < STREAMS && (streams[opened] = open_stream()) >= 0)
        opened++;
    int error = opened < STREAMS ? errno : exchange(path.data, streams, request, &answer, &message);
    while (opened)
        close(streams[--opened]);
    write_guard_end(&guard);

    if (error) {
        text_printf(problem, "cannot run %s: %s", path.data, strerror(error));
    } else if (!take_module(&answer, lifted)) {
        text_add(problem, "it gives no SPIR-V for this source:");
        for_each_word (line, message.length ? message.data : "it crashed", "\n")
            text_printf(problem, " %.*s", SPAN_ARGS(span_trim(line)));
    }
    return lifted->code.length && !lifted->warnings.failed;
}

void lifted_free(struct lifted *lifted)
{
    text_free(&lifted->code);
    text_free(&lifted->warnings);
    text_free(&lifted->problem);
}
