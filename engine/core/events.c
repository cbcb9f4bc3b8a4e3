#include "engine/core/events.h"

#include "engine/base/file.h"
#include "engine/base/json.h"
#include "engine/base/words.h"
#include "engine/core/settings.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>

enum {
    WARNING_LIMIT = 256,
    LOCK_ATTEMPTS = 2000, /* a millisecond apart */
    SECONDS_BETWEEN_VAIN_WAITS = 600,
};

static const int WRITE_SIGNALS[] = {SIGPIPE, SIGXFSZ};

void write_guard_begin(struct write_guard *guard)
{
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &guard->cancel_state);
    sigset_t signals;
    sigemptyset(&signals);
    for (size_t i = 0; i < COUNT_OF(WRITE_SIGNALS); i++)
        sigaddset(&signals, WRITE_SIGNALS[i]);
    pthread_sigmask(SIG_BLOCK, &signals, &guard->mask);
    sigpending(&guard->pending);
}

void write_guard_end(const struct write_guard *guard)
{
    sigset_t pending, ours;
    sigpending(&pending);
    for (size_t i = 0; i < COUNT_OF(WRITE_SIGNALS); i++) {
        if (sigismember(&pending, WRITE_SIGNALS[i]) && !sigismember(&guard->pending, WRITE_SIGNALS[i])) {
            sigemptyset(&ours);
            sigaddset(&ours, WRITE_SIGNALS[i]);
            sigtimedwait(&ours, NULL, &(struct timespec){0});
        }
    }
    pthread_sigmask(SIG_SETMASK, &guard->mask, NULL);
    pthread_setcancelstate(guard->cancel_state, NULL);
}

/* A holder that has been stopped must not stop us, so the wait has an end, and a wait in vain is not soon
 * repeated. */
static bool lock_log(int descriptor)
{
    static _Atomic time_t next_wait;
    bool may_wait = time(NULL) >= next_wait;
    for (int attempt = 0; flock(descriptor, LOCK_EX | LOCK_NB) != 0; attempt++) {
        if (errno != EWOULDBLOCK || !may_wait)
            return false;
        if (attempt == LOCK_ATTEMPTS) {
            next_wait = time(NULL) + SECONDS_BETWEEN_VAIN_WAITS;
            return false;
        }
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    }
    return true;
}

/* One write with O_APPEND is whole on a local disk. The lock makes it so on NFS, and lets us take back a line
 * that a full disk cut short. */
static int append_whole(int descriptor, const struct text *line)
{
    bool is_locked = lock_log(descriptor);
    off_t end = lseek(descriptor, 0, SEEK_END);
    int error = write_descriptor(descriptor, line->data, line->length);
    if (error && is_locked && end >= 0 && ftruncate(descriptor, end) != 0)
        errno = error;
    /* Closing is not enough: a child forked meanwhile shares the lock. */
    flock(descriptor, LOCK_UN);
    return error;
}

static int append(const char *path, int flags, const struct text *line)
{
    if (line->failed)
        return ENOMEM;
    int descriptor = open(path, O_WRONLY | O_APPEND | O_CLOEXEC | O_NOCTTY | O_NONBLOCK | flags, 0666);
    if (descriptor < 0)
        return errno;
    struct write_guard guard;
    write_guard_begin(&guard);
    int error = append_whole(descriptor, line);
    write_guard_end(&guard);
    close(descriptor);
    return error;
}

static bool is_first_time(const char *message)
{
    static _Atomic uint64_t said[WARNING_LIMIT];
    uint64_t hash = hash_string(0, message) | 1;
    for (size_t i = 0; i < WARNING_LIMIT; i++) {
        uint64_t found = 0;
        if (atomic_compare_exchange_strong(&said[i], &found, hash))
            return true;
        if (found == hash)
            return false;
    }
    return false;
}

static void print_warning(char *message)
{
    char line[2200];
    if (!is_first_time(message))
        return;
    make_one_line(message);
    snprintf(line, sizeof(line), "spvmend: %s\n", message);
    struct write_guard guard;
    write_guard_begin(&guard);
    write_descriptor(STDERR_FILENO, line, strlen(line));
    write_guard_end(&guard);
}

void warn(const char *format, ...)
{
    char message[2048];
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof(message), format, args);
    va_end(args);
    print_warning(message);

    AUTO_TEXT struct text event = {0};
    if (event_start(&event, "warning")) {
        record_add(&event, "message", message);
        event_send(&event);
    }
}

void warn_out_of_memory(void)
{
    warn("out of memory: code goes to the driver unmended, so its results may be wrong");
}

bool has_journal(void)
{
    const char *path = process_settings()->journal;
    return path && access(path, W_OK) == 0;
}

bool event_start(struct text *event, const char *kind)
{
    const struct settings *settings = process_settings();
    if (!settings->log && !settings->journal)
        return false;
    record_add(event, "event", kind);
    record_add_number(event, "time", (uint64_t)time(NULL));
    record_add_number(event, "pid", (uint64_t)getpid());
    char host[256] = "";
    gethostname(host, sizeof(host) - 1);
    record_add(event, "host", host);
    record_add(event, "program", settings->program_names[0] ? settings->program_names[0] : "");
    return true;
}

void event_send(struct text *event)
{
    const struct settings *settings = process_settings();
    record_end(event);
    /* The journal is gone when a program outlives `spvmend run`, or runs on another host. That is no error.
     */
    if (settings->journal)
        append(settings->journal, 0, event);
    if (!settings->log)
        return;

    AUTO_TEXT struct text line = {.failed = event->failed};
    json_open(&line, NULL, "{");
    if (!event->failed)
        record_to_json(event->data, &line);
    text_add(&line, "}\n");
    int error = append(settings->log, O_CREAT, &line);
    if (error) {
        char message[2048];
        snprintf(message, sizeof(message), "cannot write the log %s: %s", settings->log, strerror(error));
        print_warning(message);
    }
}

void event_loaded(const char *entrance, const void *loader_code)
{
    AUTO_TEXT struct text event = {0};
    Dl_info loader;
    if (!event_start(&event, "loaded"))
        return;
    record_add(&event, "entrance", entrance);
    record_add(&event, "loader", dladdr(loader_code, &loader) && loader.dli_fname ? loader.dli_fname : "");
    event_send(&event);
}

void record_add_hash(struct text *record, const char *name, uint64_t hash)
{
    char digits[17];
    snprintf(digits, sizeof(digits), "%016" PRIx64, hash);
    record_add(record, name, digits);
}
