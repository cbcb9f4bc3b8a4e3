/* A signal does not say whom else it was sent to. So two witnesses sit beside the command: one in our process
 * group, and one in a group of its own, which only those reach who go through every process. What reaches us
 * and no witness was for us alone, and is passed on. */
#include "cli/process/relay.h"

#include "cli/common/cli.h"
#include "cli/process/child.h"
#include "cli/witness/witness.h"
#include "engine/core/locations.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* A sender that goes through the processes one by one may come to us before the witnesses, or after them. */
#define SECONDS_BEFORE_WITNESS 0.25
#define SECONDS_AFTER_WITNESS 1.0
#define SECONDS_OF_ECHO 0.02

enum {
    TICK = 20,           /* milliseconds */
    ANSWER_LIMIT = 5000, /* for a witness that someone has stopped */
};

struct sighting {
    int number;
    double time; /* when we learnt of it */
};

struct sightings {
    struct sighting *items;
    size_t count, capacity;
};

struct witness {
    pid_t pid;
    int socket; /* -1 when it is gone */
    struct sightings seen;
};

struct relay {
    pid_t command;
    int signals;
    int stop; /* the signal that asked us to stop, or 0 */
    struct sightings undecided;
    struct witness inside, outside;
};

static sigset_t awaited, mask_before;
static sighandler_t on_child_before;

void relay_block_signals(void)
{
    sigfillset(&awaited);
    sigprocmask(SIG_BLOCK, &awaited, &mask_before);
    on_child_before = signal(SIGCHLD, SIG_DFL);
}

void relay_restore_signals(void)
{
    signal(SIGCHLD, on_child_before);
    sigprocmask(SIG_SETMASK, &mask_before, NULL);
}

void relay_take_signals_again(void)
{
    while (sigtimedwait(&awaited, NULL, &(struct timespec){0}) > 0)
        continue;
    relay_restore_signals();
}

/* It has the command's words and not our name, so that pkill picks it when it picks the command. */
static _Noreturn void become_witness(int socket, char *const *command)
{
    AUTO_TEXT struct text path = {0};
    struct strings words = {0};
    add_installed_path(&path, SPVMEND_LIB_DIR "/" WITNESS_PROGRAM);
    strings_add(&words, WITNESS_PROGRAM, NULL);
    for (; *command; command++)
        strings_add(&words, *command, NULL);
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    if (list_push(words, NULL) && dup2(socket, STDIN_FILENO) == STDIN_FILENO &&
        fcntl(STDIN_FILENO, F_SETFD, 0) == 0) {
        close(STDOUT_FILENO);
        close(STDERR_FILENO);
        execve(text_string(&path), (char *const *)words.items, (char *[]){NULL});
    }
    _exit(STATUS_FAILED);
}

/* Without a witness, every signal is passed on. */
static struct witness start_witness(char *const *command, bool leaves_group)
{
    int sockets[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0)
        return (struct witness){.socket = -1};
    pid_t pid = fork();
    /* Both sides do it, as either may be first. */
    if (leaves_group && pid >= 0)
        setpgid(pid, 0);
    if (pid == 0)
        become_witness(sockets[1], command);
    close(sockets[1]);
    return (struct witness){.pid = pid, .socket = sockets[0]};
}

/* False if there was nothing to hear. */
static bool hear(struct witness *witness, int milliseconds, unsigned char *number)
{
    if (witness->socket < 0 || poll(&(struct pollfd){witness->socket, POLLIN, 0}, 1, milliseconds) <= 0)
        return false;
    if (read(witness->socket, number, 1) != 1) {
        close(witness->socket);
        witness->socket = -1;
        return false;
    }
    need_memory(*number == WITNESS_UP_TO_DATE ||
                list_push(witness->seen, (struct sighting){*number, seconds_now()}));
    return true;
}

/* On a busy machine, a witness may have had no turn yet. */
static void catch_up(struct witness *witness)
{
    unsigned char number;
    if (witness->socket >= 0 && send(witness->socket, "?", 1, MSG_NOSIGNAL) == 1)
        while (hear(witness, ANSWER_LIMIT, &number) && number != WITNESS_UP_TO_DATE)
            continue;
}

struct relay *relay_start(pid_t pid, char *const *command)
{
    struct relay *relay = allocate(1, sizeof(*relay));
    relay->command = pid;
    relay->inside = start_witness(command, false);
    relay->outside = start_witness(command, true);
    relay->signals = signalfd(-1, &awaited, SFD_CLOEXEC | SFD_NONBLOCK);
    if (relay->signals < 0)
        die("cannot wait for signals: %s", strerror(errno));
    return relay;
}

static void remove_at(struct sightings *list, size_t index)
{
    memmove(list->items + index, list->items + index + 1, (--list->count - index) * sizeof(*list->items));
}

static bool take_sighting(struct witness *witness, int number)
{
    list_for_each (seen, witness->seen) {
        if (seen->number == number) {
            remove_at(&witness->seen, (size_t)(seen - witness->seen.items));
            return true;
        }
    }
    return false;
}

/* `timeout` signals its child and then the group. The kernel would often have made one of the two. */
static bool is_echo(const struct relay *relay, int number)
{
    list_for_each (earlier, relay->undecided)
        if (earlier->number == number && number < SIGRTMIN && seconds_now() - earlier->time < SECONDS_OF_ECHO)
            return true;
    return false;
}

static bool is_job_control(int number)
{
    return number == SIGTSTP || number == SIGTTIN || number == SIGTTOU || number == SIGCONT;
}

/* As in the kernel, each of these signals cancels those that have not been delivered yet. */
static void set_stop(struct relay *relay, int number)
{
    relay->stop = number;
    for (size_t i = relay->undecided.count; i-- > 0;)
        if (is_job_control(relay->undecided.items[i].number))
            remove_at(&relay->undecided, i);
}

static bool is_stopped(pid_t pid)
{
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)pid, &info, WSTOPPED | WNOHANG | WNOWAIT) == 0 && info.si_pid == pid;
}

/* A shell takes the terminal back when we stop, so the command must have let go of it first. */
static void stop_after_command(struct relay *relay)
{
    if (!relay->stop || !is_stopped(relay->command))
        return;
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, relay->stop);
    /* From here on a SIGCONT takes the signal back, so a second look misses none. */
    raise(relay->stop);
    if (!is_stopped(relay->command))
        sigtimedwait(&only, NULL, &(struct timespec){0});
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    sigprocmask(SIG_BLOCK, &only, NULL);
    set_stop(relay, 0);
}

static void take_own_signals(struct relay *relay)
{
    for (struct signalfd_siginfo info; read(relay->signals, &info, sizeof(info)) > 0;) {
        int number = (int)info.ssi_signo;
        if (number == SIGCHLD)
            continue;
        if (is_job_control(number))
            set_stop(relay, number == SIGCONT ? 0 : number);
        /* What the command sends to its parent or its group must not come back to it. */
        if ((pid_t)info.ssi_pid == relay->command) {
            catch_up(&relay->inside);
            take_sighting(&relay->inside, number);
        } else if (!is_echo(relay, number)) {
            need_memory(list_push(relay->undecided, (struct sighting){number, seconds_now()}));
        }
    }
}

static void decide(struct relay *relay, int number)
{
    catch_up(&relay->inside);
    catch_up(&relay->outside);
    bool went_to_group = take_sighting(&relay->inside, number),
         went_to_all = take_sighting(&relay->outside, number);
    /* A command such as `timeout` leaves our group, but without us it would have been the group. */
    if (!went_to_all && !(went_to_group && getpgid(relay->command) == getpgrp()))
        kill(relay->command, number);
}

static void listen_to(struct witness *witness, bool may_forget)
{
    while (hear(witness, 0, &(unsigned char){0}))
        continue;
    while (may_forget && witness->seen.count &&
           seconds_now() - witness->seen.items[0].time > SECONDS_AFTER_WITNESS)
        remove_at(&witness->seen, 0);
}

static void dismiss(struct witness *witness)
{
    if (witness->socket >= 0)
        close(witness->socket);
    if (witness->pid > 0 && kill(witness->pid, SIGKILL) == 0)
        waitpid(witness->pid, NULL, 0);
    list_free(witness->seen);
}

int relay_until_end(struct relay *relay)
{
    int status;
    struct sightings *undecided = &relay->undecided;
    while (waitpid(relay->command, &status, WNOHANG) == 0) {
        struct pollfd watched[] = {{relay->signals, POLLIN, 0},
                                   {relay->inside.socket, POLLIN, 0},
                                   {relay->outside.socket, POLLIN, 0}};
        bool is_idle = !undecided->count && !relay->inside.seen.count && !relay->outside.seen.count;
        poll(watched, COUNT_OF(watched), is_idle ? -1 : TICK);
        take_own_signals(relay);
        stop_after_command(relay);
        listen_to(&relay->inside, !undecided->count);
        listen_to(&relay->outside, !undecided->count);
        if (undecided->count && seconds_now() - undecided->items[0].time >= SECONDS_BEFORE_WITNESS) {
            decide(relay, undecided->items[0].number);
            remove_at(undecided, 0);
        }
    }
    dismiss(&relay->inside);
    dismiss(&relay->outside);
    close(relay->signals);
    list_free(*undecided);
    return status;
}
