#include "cli/launch/client.h"

#include "cli/common/cli.h"
#include "cli/launch/connection.h"
#include "cli/launch/wire.h"

#include <math.h>
#include <poll.h>
#include <signal.h>
#include <sys/wait.h>

#define TICK_SECONDS 0.1

struct runner {
    struct runner_setup setup;
    struct connection connection;
    LIST(struct job *) jobs;
    size_t next;     /* the job in hand */
    bool is_busy;    /* it has been sent */
    bool is_built;   /* and its code is built */
    bool is_used;    /* the process has finished a job */
    double deadline; /* for its next sign of life */
    double cpu_at_start, cpu_at_sign;
};

static const int INTERRUPTIONS[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
static volatile sig_atomic_t interruption;

struct runner *runner_open(const struct runner_setup *setup)
{
    struct runner *runner = calloc(1, sizeof(*runner));
    need_memory(runner);
    runner->setup = *setup;
    runner->setup.variables = (struct strings){0};
    list_for_each (variable, setup->variables)
        strings_add(&runner->setup.variables, *variable, NULL);
    return runner;
}

static int stop(struct runner *runner)
{
    runner->is_busy = runner->is_used = false;
    return connection_end(&runner->connection);
}

void runner_close(struct runner *runner)
{
    if (!runner)
        return;
    stop(runner);
    list_free(runner->jobs);
    list_free(runner->setup.variables);
    free(runner);
}

void runner_submit(struct runner *runner, struct job *job)
{
    job->is_done = false;
    job->result = (struct launch_result){.ending = LAUNCH_FAILED, .message = "", .types = ""};
    need_memory(list_push(runner->jobs, job));
}

size_t runner_backlog(const struct runner *runner)
{
    return runner->jobs.count - runner->next;
}

static double time_limit(const struct runner *runner)
{
    double own = runner->jobs.items[runner->next]->time_limit;
    return own > 0 ? own : runner->setup.time_limit;
}

static void begin_job(struct runner *runner)
{
    struct connection *connection = &runner->connection;
    if (runner->is_busy || !runner_backlog(runner))
        return;
    if (!connection->pid)
        connection_start(connection, &runner->setup);
    text_truncate(&connection->outgoing, 0);
    connection->sent = 0;
    wire_add_launch(&connection->outgoing, &runner->jobs.items[runner->next]->launch);
    need_memory(!connection->outgoing.failed);
    runner->is_busy = true;
    runner->is_built = false;
    runner->deadline = seconds_now() + time_limit(runner);
    runner->cpu_at_start = runner->cpu_at_sign = connection_cpu_seconds(connection);
    connection_exchange(connection);
}

static struct span unread(const struct runner *runner)
{
    const struct text *incoming = &runner->connection.incoming;
    size_t skipped = runner->is_built ? WIRE_NUMBER_SIZE : 0;
    return (struct span){text_string(incoming) + skipped, incoming->length - skipped};
}

static bool take_answer(struct runner *runner, struct launch_result *result)
{
    runner->is_built |= wire_message_size(unread(runner)) == WIRE_NUMBER_SIZE;
    struct span message = unread(runner);
    size_t size = wire_message_size(message);
    if (!size || message.length < size)
        return false;
    result->storage = runner->connection.incoming;
    runner->connection.incoming = (struct text){0};
    connection_take_output(&runner->connection, result);
    runner->is_busy = false;
    runner->is_used = true;
    if (!wire_read_result(message, result)) {
        result->ending = LAUNCH_CRASHED;
        result->message = "gave an answer that makes no sense";
    }
    /* An error can stay with a GPU's context for good. */
    if (result->ending == LAUNCH_CRASHED || (result->ending == LAUNCH_FAILED && runner->is_built))
        stop(runner);
    return true;
}

static void take_ending(struct runner *runner, double limit, struct launch_result *result)
{
    struct child ended = {.time_limit = limit, .timed_out = !runner->connection.is_closed};
    connection_take_output(&runner->connection, result);
    ended.status = stop(runner);
    result->ending = ended.timed_out ? LAUNCH_HUNG : LAUNCH_CRASHED;
    /* A shell's statuses for a program that could not be started. */
    if (!ended.timed_out && WIFEXITED(ended.status) && WEXITSTATUS(ended.status) >= 126)
        result->ending = LAUNCH_FAILED;
    result->message = child_ending(&ended);
}

/* The job, if it is now done. */
static struct job *advance(struct runner *runner)
{
    begin_job(runner);
    if (!runner->is_busy)
        return NULL;
    struct job *job = runner->jobs.items[runner->next];
    bool has_moved = connection_exchange(&runner->connection);
    double cpu = connection_cpu_seconds(&runner->connection);
    job->result.cpu_seconds = fmax(job->result.cpu_seconds, cpu - runner->cpu_at_start);
    if (has_moved) {
        runner->deadline = seconds_now() + time_limit(runner);
        runner->cpu_at_sign = cpu;
    }
    double cpu_limit = job->cpu_limit > 0 ? job->cpu_limit : runner->setup.cpu_limit;
    bool is_out_of_cpu = cpu_limit > 0 && cpu - runner->cpu_at_sign > cpu_limit;
    if (!take_answer(runner, &job->result)) {
        if (runner->connection.is_closed && runner->is_used) {
            stop(runner);
            begin_job(runner);
            return NULL;
        }
        if (!runner->connection.is_closed && !is_out_of_cpu && seconds_now() < runner->deadline)
            return NULL;
        take_ending(runner, is_out_of_cpu ? cpu_limit : time_limit(runner), &job->result);
    }
    job->result.is_built = runner->is_built;
    job->is_done = true;
    if (++runner->next == runner->jobs.count)
        runner->next = runner->jobs.count = 0;
    begin_job(runner);
    return job;
}

static void note_interruption(int number)
{
    interruption = number;
}

static void replace_handlers(void (*from)(int), void (*to)(int))
{
    for (size_t i = 0; i < COUNT_OF(INTERRUPTIONS); i++) {
        struct sigaction action;
        if (sigaction(INTERRUPTIONS[i], NULL, &action) == 0 && action.sa_handler == from)
            sigaction(INTERRUPTIONS[i], &(struct sigaction){.sa_handler = to}, NULL);
    }
}

/* False if none is busy, or a signal came. */
static bool await_bytes(struct runner *const *runners, size_t count, double until)
{
    LIST(struct pollfd) watched = {0};
    for (size_t i = 0; i < count; i++) {
        const struct connection *connection = &runners[i]->connection;
        short events = connection->sent < connection->outgoing.length ? POLLIN | POLLOUT : POLLIN;
        need_memory(!runners[i]->is_busy ||
                    (list_push(watched, (struct pollfd){connection->socket, events, 0}) &&
                     list_push(watched, (struct pollfd){connection->printing, POLLIN, 0})));
    }
    double seconds = fmax(0, fmin(TICK_SECONDS, until - seconds_now()));
    bool goes_on = watched.count && poll(watched.items, watched.count, (int)ceil(seconds * 1000)) >= 0;
    list_free(watched);
    return goes_on && !interruption;
}

struct job *runners_wait(struct runner *const *runners, size_t count, double seconds)
{
    /* Each call starts with another runner, so that a quick one starves none. */
    static size_t turn;
    double until = seconds_now() + seconds;
    struct job *job = NULL;
    replace_handlers(SIG_DFL, note_interruption);
    for (size_t i = 0; i < count; i++)
        begin_job(runners[i]);
    do {
        for (size_t i = 0; i < count && !job; i++)
            job = advance(runners[turn++ % count]);
    } while (!job && seconds_now() < until && await_bytes(runners, count, until));
    replace_handlers(note_interruption, SIG_DFL);
    if (interruption) {
        for (size_t i = 0; i < count; i++)
            stop(runners[i]);
        show_progress("");
        die_of_signal(interruption);
    }
    return job;
}

void runners_finish(struct runner *const *runners, size_t count, void (*tick)(void *context), void *context)
{
    LIST(struct runner *) active = {0};
    do {
        active.count = 0;
        for (size_t i = 0; i < count; i++) {
            if (!runner_backlog(runners[i]))
                stop(runners[i]);
            else if (active.count < parallel_limit())
                need_memory(list_push(active, runners[i]));
        }
        runners_wait(active.items, active.count, TICK_SECONDS);
        if (tick)
            tick(context);
    } while (active.count);
    list_free(active);
}

struct launch_result runner_run(struct runner *runner, const struct launch *launch)
{
    struct job job = {.launch = *launch};
    runner_submit(runner, &job);
    while (!job.is_done)
        runners_wait(&runner, 1, HUGE_VAL);
    return job.result;
}
