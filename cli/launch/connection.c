#include "cli/launch/connection.h"

#include "cli/common/cli.h"
#include "cli/common/scratch.h"
#include "cli/process/journal.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    CHUNK_SIZE = 256 * 1024,
    PRINTED_LIMIT = 64 * 1024,
    REAPING_ATTEMPTS = 2000, /* a millisecond apart: a process that is stuck in a driver may never die */
};

static _Noreturn void become_runner(const struct runner_setup *setup, const char *journal, int socket,
                                    int printing)
{
    const struct found_device *found = setup->found;
    struct child child = runner_child(found->device.api, 0);
    strings_add(&child.command, "serve", format("%u", found->index), NULL);
    need_memory(list_push(child.command, NULL));
    strings_add(&child.variables, journal ? format("SPVMEND_JOURNAL=%s", journal) : "SPVMEND_JOURNAL", NULL);
    list_for_each (variable, setup->variables)
        strings_add(&child.variables, *variable, NULL);
    list_for_each (variable, child.variables)
        strchr(*variable, '=') ? putenv((char *)*variable) : unsetenv(*variable);
    layers_activate(
        (struct entrances){.preload = found->device.api == API_OPENCL && !found->loader->takes_layers});

    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    dup2(socket, STDIN_FILENO);
    dup2(printing, STDOUT_FILENO);
    dup2(printing, STDERR_FILENO);
    exec_command((char *const *)child.command.items);
}

void connection_start(struct connection *connection, const struct runner_setup *setup)
{
    const char *journal = setup->keeps_journal ? scratch_file("", span_of("")) : NULL;
    int sockets[2], printing[2];
    pid_t pid = -1;
    signal(SIGCHLD, SIG_DFL);
    fflush(NULL);
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0 || pipe2(printing, O_CLOEXEC) != 0 ||
        (pid = fork()) < 0)
        die("cannot start a runner: %s", strerror(errno));
    /* In a group of its own, Ctrl-C does not look like a crash. Both sides set it, as either may be first. */
    setpgid(pid, 0);
    if (!pid)
        become_runner(setup, journal, sockets[1], printing[1]);
    close(sockets[1]);
    close(printing[1]);
    fcntl(sockets[0], F_SETFL, O_NONBLOCK);
    fcntl(printing[0], F_SETFL, O_NONBLOCK);
    *connection = (struct connection){pid, sockets[0], printing[0], .journal_path = journal};
}

static ssize_t read_chunk(int descriptor, struct text *text)
{
    size_t before = text->length;
    char *space = text_extend(text, CHUNK_SIZE);
    need_memory(space);
    ssize_t got = read(descriptor, space, CHUNK_SIZE);
    text_truncate(text, before + (got > 0 ? (size_t)got : 0));
    return got;
}

/* A kernel may print without end, and its last words matter most. */
static void read_printing(struct connection *connection)
{
    struct text *printed = &connection->printed;
    if (connection->printing >= 0 && read_chunk(connection->printing, printed) == 0) {
        close(connection->printing);
        connection->printing = -1;
    }
    if (printed->length > PRINTED_LIMIT) {
        memmove(printed->data, printed->data + printed->length - PRINTED_LIMIT, PRINTED_LIMIT);
        text_truncate(printed, PRINTED_LIMIT);
    }
}

bool connection_exchange(struct connection *connection)
{
    const struct text *outgoing = &connection->outgoing;
    size_t before = connection->sent + connection->incoming.length;
    ssize_t moved;
    while (connection->sent < outgoing->length &&
           (moved = send(connection->socket, outgoing->data + connection->sent,
                         outgoing->length - connection->sent, MSG_NOSIGNAL)) > 0)
        connection->sent += (size_t)moved;
    while ((moved = read_chunk(connection->socket, &connection->incoming)) > 0)
        continue;
    connection->is_closed = moved == 0 || (errno != EAGAIN && errno != EINTR);
    read_printing(connection);
    return connection->sent + connection->incoming.length != before;
}

double connection_cpu_seconds(const struct connection *connection)
{
    clockid_t clock;
    struct timespec used;
    bool is_known = connection->pid && clock_getcpuclockid(connection->pid, &clock) == 0 &&
                    clock_gettime(clock, &used) == 0;
    return is_known ? (double)used.tv_sec + (double)used.tv_nsec * 1e-9 : 0;
}

void connection_take_output(struct connection *connection, struct launch_result *result)
{
    if (connection->printed.length)
        text_add_bytes(&result->printed, connection->printed.data, connection->printed.length);
    text_truncate(&connection->printed, 0);
    if (!connection->journal_path)
        return;
    AUTO_TEXT struct text journal = {0};
    journal_read(connection->journal_path, &journal);
    if (journal.length > connection->journal_taken)
        text_add_bytes(&result->journal, journal.data + connection->journal_taken,
                       journal.length - connection->journal_taken);
    connection->journal_taken = journal.length;
}

int connection_end(struct connection *connection)
{
    int status = SIGKILL;
    if (!connection->pid)
        return 0;
    kill(-connection->pid, SIGKILL);
    for (int i = 0; i < REAPING_ATTEMPTS && waitpid(connection->pid, &status, WNOHANG) == 0; i++)
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    close(connection->socket);
    if (connection->printing >= 0)
        close(connection->printing);
    text_free(&connection->outgoing);
    text_free(&connection->incoming);
    text_free(&connection->printed);
    *connection = (struct connection){0};
    return status;
}
