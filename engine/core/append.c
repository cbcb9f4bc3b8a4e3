#include "engine/core/append.h"

#include "engine/base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* A lock's holder or a pipe's reader that has been stopped must not stop us. So each wait has an end, and a
 * wait in vain is not soon repeated. */
enum {
    FILE_PATIENCE = 2000, /* milliseconds */
    PIPE_PATIENCE = 60000,
    SECONDS_BETWEEN_VAIN_WAITS = 600,
};

static _Atomic time_t next_wait;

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

static int patience(int milliseconds)
{
    return time(NULL) >= next_wait ? milliseconds : 0;
}

static bool give_up_after(int waited)
{
    if (waited)
        next_wait = time(NULL) + SECONDS_BETWEEN_VAIN_WAITS;
    return false;
}

static bool lock(int descriptor, int milliseconds)
{
    for (int waited = 0; flock(descriptor, LOCK_EX | LOCK_NB) != 0; waited++) {
        if (errno != EWOULDBLOCK)
            return false;
        if (waited == milliseconds)
            return give_up_after(waited);
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    }
    return true;
}

static bool await_room(int descriptor)
{
    /* In short steps, as the program's timers may cut each one short. */
    const int milliseconds = patience(PIPE_PATIENCE);
    for (time_t end = time(NULL) + milliseconds / 1000; time(NULL) < end;)
        if (poll(&(struct pollfd){descriptor, POLLOUT, 0}, 1, 1000) > 0)
            return true;
    return give_up_after(milliseconds);
}

static int write_patiently(int descriptor, const struct text *line)
{
    for (size_t done = 0; done < line->length;) {
        ssize_t count = write(descriptor, line->data + done, line->length - done);
        int error = count < 0 ? errno : 0;
        if (error && error != EINTR && !(error == EAGAIN && await_room(descriptor)))
            return error;
        done += count > 0 ? (size_t)count : 0;
    }
    return 0;
}

/* One write with O_APPEND is whole on a local disk. The lock makes it so on NFS and in a pipe, and lets us
 * take back a line that a full disk cut short. */
static int append_whole(int descriptor, bool is_pipe, const struct text *line)
{
    bool is_locked = lock(descriptor, patience(is_pipe ? PIPE_PATIENCE : FILE_PATIENCE));
    off_t end = lseek(descriptor, 0, SEEK_END);
    int error = write_patiently(descriptor, line);
    if (error && is_locked && end >= 0 && ftruncate(descriptor, end) != 0)
        errno = error;
    /* Closing is not enough: a child forked meanwhile shares the lock. */
    flock(descriptor, LOCK_UN);
    return error;
}

/* A named pipe's reader would take our closing it for the end. So one descriptor stays open, and is never
 * used again: the program may have closed it. */
static bool must_stay_open(const char *path)
{
    static atomic_flag is_kept = ATOMIC_FLAG_INIT;
    struct stat status;
    return lstat(path, &status) == 0 && S_ISFIFO(status.st_mode) && !atomic_flag_test_and_set(&is_kept);
}

static int open_and_append(const char *path, int flags, const struct text *line)
{
    int descriptor = open(path, O_WRONLY | O_APPEND | O_CLOEXEC | O_NOCTTY | O_NONBLOCK | flags, 0666);
    if (descriptor < 0)
        return errno;
    struct stat status;
    bool is_pipe = fstat(descriptor, &status) == 0 && S_ISFIFO(status.st_mode);
    int error = append_whole(descriptor, is_pipe, line);
    if (!is_pipe || descriptor <= STDERR_FILENO || !must_stay_open(path))
        close(descriptor);
    return error;
}

int append_line(const char *path, int flags, const struct text *line)
{
    if (line->failed)
        return ENOMEM;
    struct write_guard guard;
    write_guard_begin(&guard);
    int error = open_and_append(path, flags, line);
    write_guard_end(&guard);
    return error;
}
