#include "cli/process/child.h"

#include "cli/common/cli.h"
#include "cli/common/scratch.h"
#include "cli/process/journal.h"
#include "engine/base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    PARALLEL_LIMIT = 4, /* more would crowd a GPU that others use too */
    OUTPUT_LIMIT = 2 * 1024 * 1024,
    STATUS_CANNOT_RUN = 126,
    STATUS_NOT_FOUND = 127,
};

void strings_add(struct strings *list, ...)
{
    va_list args;
    va_start(args, list);
    for (const char *string; (string = va_arg(args, const char *));)
        need_memory(list_push(*list, string));
    va_end(args);
}

double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

void exec_command(char *const *command)
{
    execvp(command[0], command);
    int error = errno;
    say("cannot run %s: %s", command[0], strerror(error));
    _exit(error == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN);
}

void die_of_signal(int number)
{
    scratch_remove();
    prctl(PR_SET_DUMPABLE, 0);
    signal(number, SIG_DFL);
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    raise(number);
    _exit(128 + number);
}

static void redirect(int descriptor, const char *path, int flags)
{
    int opened = open(path, flags);
    if (opened < 0 || dup2(opened, descriptor) < 0)
        _exit(STATUS_CANNOT_RUN);
    if (opened != descriptor)
        close(opened);
}

static void start(struct child *child, const sigset_t *mask)
{
    child->output_path = scratch_file("", span_of(""));
    child->errors_path = scratch_file("", span_of(""));
    child->journal_path = scratch_file("", span_of(""));
    need_memory(list_push(child->command, NULL));
    child->command.count--;
    child->start = seconds_now();
    fflush(NULL);
    child->pid = fork();
    if (child->pid < 0)
        die("cannot start %s: %s", child->command.items[0], strerror(errno));
    /* A group of its own, so that the time limit reaches its children too. Both sides set it, as either may
     * be first. */
    setpgid(child->pid, 0);
    if (child->pid)
        return;

    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    sigprocmask(SIG_SETMASK, mask, NULL);
    redirect(STDIN_FILENO, "/dev/null", O_RDONLY);
    redirect(STDOUT_FILENO, child->output_path, O_WRONLY);
    redirect(STDERR_FILENO, child->errors_path, O_WRONLY);
    setenv("SPVMEND_JOURNAL", child->journal_path, true);
    list_for_each (variable, child->variables)
        strchr(*variable, '=') ? putenv((char *)*variable) : unsetenv(*variable);
    layers_activate(child->entrances);
    exec_command((char *const *)child->command.items);
}

/* A check may print without end, and its last words matter most. */
static void take_end_of_file(const char *path, struct text *content)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    off_t size = descriptor < 0 ? 0 : lseek(descriptor, 0, SEEK_END),
          length = size < OUTPUT_LIMIT ? size : OUTPUT_LIMIT;
    char *space = length > 0 ? text_extend(content, (size_t)length) : NULL;
    if (space && pread(descriptor, space, (size_t)length, size - length) != length)
        text_truncate(content, 0);
    if (descriptor >= 0)
        close(descriptor);
    unlink(path);
}

static bool has_ended(struct child *child)
{
    child->seconds = seconds_now() - child->start;
    if (waitpid(child->pid, &child->status, WNOHANG) == 0) {
        if (child->seconds < child->time_limit)
            return false;
        /* No wait: a process that is stuck in a driver may never die. */
        kill(-child->pid, SIGKILL);
        child->timed_out = true;
    }
    child->pid = 0;
    take_end_of_file(child->output_path, &child->output);
    take_end_of_file(child->errors_path, &child->errors);
    journal_read(child->journal_path, &child->journal);
    return true;
}

size_t parallel_limit(void)
{
    cpu_set_t allowed;
    int count = sched_getaffinity(0, sizeof(allowed), &allowed) == 0 ? CPU_COUNT(&allowed) : PARALLEL_LIMIT;
    return count < PARALLEL_LIMIT ? (size_t)count : PARALLEL_LIMIT;
}

static void block_signals(sigset_t *awaited, sigset_t *before)
{
    static const int INTERRUPTIONS[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    signal(SIGCHLD, SIG_DFL);
    sigemptyset(awaited);
    sigaddset(awaited, SIGCHLD);
    for (size_t i = 0; i < COUNT_OF(INTERRUPTIONS); i++) {
        struct sigaction action;
        if (sigaction(INTERRUPTIONS[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(awaited, INTERRUPTIONS[i]);
    }
    sigprocmask(SIG_BLOCK, awaited, before);
}

void run_children(struct child *const *children, size_t count, void (*tick)(void *context), void *context)
{
    sigset_t awaited, before;
    block_signals(&awaited, &before);
    for (size_t started = 0, done = 0, limit = parallel_limit(); done < count;) {
        while (started < count && started - done < limit)
            start(children[started++], &before);
        int number = sigtimedwait(&awaited, NULL, &(struct timespec){.tv_nsec = 100000000});
        bool is_interrupted = number > 0 && number != SIGCHLD;
        for (size_t i = 0; i < started; i++) {
            if (children[i]->pid && is_interrupted)
                kill(-children[i]->pid, SIGKILL);
            else if (children[i]->pid && has_ended(children[i]))
                done++;
        }
        if (tick)
            tick(context);
        if (is_interrupted) {
            show_progress("");
            die_of_signal(number);
        }
    }
    sigprocmask(SIG_SETMASK, &before, NULL);
}

void run_child(struct child *child)
{
    run_children(&child, 1, NULL, NULL);
}

bool child_succeeded(const struct child *child)
{
    return !child->timed_out && child->status == 0;
}

const char *child_ending(const struct child *child)
{
    if (child->timed_out)
        return format("was stopped after %.0f s", child->time_limit);
    if (WIFSIGNALED(child->status))
        return format("crashed (%s)", strsignal(WTERMSIG(child->status)));
    return format("exited with status %d", WEXITSTATUS(child->status));
}

const char *child_last_lines(const struct child *child, unsigned count)
{
    struct span text =
        span_trim(span_of(text_string(child->errors.length ? &child->errors : &child->output)));
    size_t start = text.length;
    while (start > 0 && (text.start[start - 1] != '\n' || --count))
        start--;
    return format("%.*s", (int)(text.length - start < 2000 ? text.length - start : 2000), text.start + start);
}

void child_free(struct child *child)
{
    list_free(child->command);
    list_free(child->variables);
    text_free(&child->output);
    text_free(&child->errors);
    text_free(&child->journal);
}
