#include "cli/hunt/worker.h"

#include "cli/common/cli.h"
#include "cli/fixes/cures.h"
#include "cli/hunt/trial/shrink.h"
#include "engine/base/file.h"
#include "engine/base/record.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    RISK_SLOTS = 1 << 16,
    PROOFS_OF_RISK = 8, /* after so many fatal tests, a family's others are no longer told apart */
    HOPELESS = 64,      /* and after so many they are left out. A hang counts for more. */
    RISK_OF_A_HANG = 16,
    BUILDS_OF_A_RUNNER = 400, /* drivers leak */
};

struct station {
    struct runner_setup setup;
    struct runner *runner;
    unsigned builds;
};

/* How often each family has been fatal, by its hash. All workers share it. */
static atomic_uint *risks;

static atomic_uint *risk_of(const struct stream *stream, struct span family)
{
    uint64_t hash =
        hash_bytes(stream->deck.kind == KIND_CONSTANTS, &stream->target, sizeof(const struct target *));
    return &risks[hash_bytes(hash, family.start, family.length) % RISK_SLOTS];
}

/* Tests with the same risk are kept apart from the rest, which saves halving batch after batch. */
static atomic_uint *known_risk(const struct stream *stream, const struct test *test)
{
    for_each_word (part, test->parts, WORD_SEPARATORS) {
        atomic_uint *risk = risk_of(stream, (struct span){part.start, strcspn(part.start, ". ")});
        if (*risk)
            return risk;
    }
    return NULL;
}

static void add_test_record(struct text *records, uint64_t number, const struct test *test,
                            const struct judgement *judgement)
{
    record_add_number(records, "number", number);
    record_add_number(records, "symptom", judgement->symptom);
    record_add_number(records, "row", judgement->row);
    record_add(records, "example", judgement->example ? judgement->example : "");
    record_add(records, "family", test->family);
    record_add(records, "label", test->label);
    record_add(records, "parts", test->parts);
}

static void judge_group(struct bench *bench, const struct test *const *group, size_t count, atomic_uint *risk,
                        struct judgement *judgements)
{
    if (!risk || *risk < PROOFS_OF_RISK) {
        bench_settle(bench, group, count, judgements);
        return;
    }
    if (*risk < HOPELESS) {
        bench_run(bench, group, count, (struct window){0}, judgements);
        enum symptom symptom = judgements[count - 1].symptom;
        if (count == 1 || !is_fatal(symptom))
            return;
        *risk += symptom == SYMPTOM_HANG ? RISK_OF_A_HANG : 1;
    }
    for (size_t i = 0; i < count; i++)
        judgements[i] = (struct judgement){.symptom = SYMPTOM_UNTRIED};
}

/* Returns how many values it compared. */
static uint64_t try_batch(const struct hunt *hunt, const struct task *task, struct bench *bench,
                          struct text *records)
{
    const struct stream *stream = task->stream;
    struct test *tests = make(bench->arena, task->count, sizeof(*tests));
    const struct test **group = make(bench->arena, task->count, sizeof(*group));
    struct judgement *judgements = make(bench->arena, task->count, sizeof(*judgements));
    bool *is_taken = make(bench->arena, task->count, sizeof(*is_taken));
    for (size_t i = 0; i < task->count; i++)
        tests[i] = deck_deal(&stream->deck, bench->arena, task->first + i);

    uint64_t values = 0;
    for (size_t first = 0; first < task->count; first++) {
        if (is_taken[first])
            continue;
        atomic_uint *risk = stream->deck.kind == KIND_PROGRAMS ? NULL : known_risk(stream, &tests[first]);
        size_t count = 0;
        for (size_t i = first; i < task->count; i++)
            if (i == first || (!is_taken[i] && tests_fit_together(&tests[first], &tests[i]) &&
                               known_risk(stream, &tests[i]) == risk))
                group[count++] = &tests[i];
        judge_group(bench, group, count, hunt->tests ? NULL : risk, judgements);

        for (size_t i = 0; i < count; i++) {
            is_taken[group[i] - tests] = true;

            if (is_fatal(judgements[i].symptom) && stream->deck.kind < KIND_EXPRESSIONS)
                *risk_of(stream, span_of(group[i]->family)) +=
                    judgements[i].symptom == SYMPTOM_HANG ? RISK_OF_A_HANG : 1;
            values += judgements[i].values;
            if (judgements[i].symptom) {
                add_test_record(records, task->first + (uint64_t)(group[i] - tests), group[i],
                                &judgements[i]);
                record_end(records);
            }
        }
    }
    return values;
}

/* The suspect comes last. */
static size_t gather_company(const struct task *task, struct arena *arena, const struct test *suspect,
                             const struct test **company)
{
    size_t count = 0;
    for (uint64_t number = task->first; number < task->first + task->count; number++) {
        struct test *other = make(arena, 1, sizeof(*other));
        *other = deck_deal(&task->stream->deck, arena, number);
        if (number != task->number && tests_fit_together(suspect, other) && !known_risk(task->stream, other))
            company[count++] = other;
    }
    company[count] = suspect;
    return count + 1;
}

static void reduce_suspect(const struct task *task, struct bench *bench, struct text *records)
{
    enum kind kind = task->stream->deck.kind;
    const struct culprit original = {deck_deal(&task->stream->deck, bench->arena, task->number),
                                     .judgement = {.symptom = task->symptom, .row = task->row}};
    struct culprit culprit = original;
    const struct test **tests = make(bench->arena, task->count, sizeof(*tests));
    tests[0] = &culprit.test;
    size_t count = culprit.test.formula ? shrink_formula(bench, &culprit, kind == KIND_EXPRESSIONS)
                                        : shrink_program(bench, &culprit, kind == KIND_PROGRAMS);
    if (!count) {
        culprit = original;
        count = shrink_company(bench, tests, gather_company(task, bench->arena, &culprit.test, tests),
                               &culprit.judgement);
        culprit.test.label = make_text(bench->arena, "%s, after %s%s,", culprit.test.label, tests[0]->label,
                                       count > 2 ? " and more" : "");
        culprit.test.family = make_text(bench->arena, "%s-with-others", tests[0]->family);
    }
    if (!count)
        return;
    if (kind == KIND_PROGRAMS)
        culprit.test.parts = trait_words(&culprit.test.kernel, bench->arena);

    AUTO_TRIAL struct trial trial;
    AUTO_TEXT struct text probe = {0}, rules = {0};
    trial_make(&trial, bench->abilities, tests, count, culprit.window);
    add_probe_text(&probe, &trial, summary_of(bench->arena, culprit.test.label, culprit.judgement.symptom));
    if (kind == KIND_EXPRESSIONS)
        add_hiding_rules(&rules, culprit.test.formula);
    add_test_record(records, task->number, &culprit.test, &culprit.judgement);
    record_add(records, "probe", text_string(&probe));
    record_add(records, "rules", text_string(&rules));
    record_end(records);
    records->failed |= probe.failed || rules.failed;
}

static void do_task(const struct hunt *hunt, const struct task *task, struct station *station,
                    struct text *records)
{
    if (station->builds > BUILDS_OF_A_RUNNER || !station->runner) {
        runner_close(station->runner);
        station->runner = runner_open(&station->setup);
        station->builds = 0;
    }
    AUTO_ARENA struct arena arena = {0};
    struct bench bench = {station->runner, &task->stream->target->abilities, &arena, task->wall_deadline,
                          .cpu_allowance = task->cpu_allowance};
    clock_t start = clock();
    uint64_t values = 0;
    if (task->reduces)
        reduce_suspect(task, &bench, records);
    else
        values = try_batch(hunt, task, &bench, records);
    station->builds += bench.builds;
    record_add_number(records, "microseconds",
                      (uint64_t)(1e6 * (bench.cpu_seconds + (double)(clock() - start) / CLOCKS_PER_SEC)) + 1);
    record_add_number(records, "values", values);
    record_add_number(records, "builds", bench.builds);
    record_add_number(records, "has-time", bench_has_time(&bench));
    record_end(records);
}

static _Noreturn void serve(const struct hunt *hunt, struct station *stations, int socket)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (struct task task; recv(socket, &task, sizeof(task), MSG_WAITALL) == sizeof(task);) {
        AUTO_TEXT struct text records = {0};
        do_task(hunt, &task, &stations[task.stream->target->found - this_machine()->devices.items], &records);
        if (records.failed || write_descriptor(socket, &records.length, sizeof(records.length)) ||
            write_descriptor(socket, records.data, records.length))
            break;
    }
    _exit(0);
}

void workers_start(struct hunt *hunt, struct worker *workers)
{
    struct station *stations = allocate(this_machine()->devices.count, sizeof(*stations));
    list_for_each (target, hunt->targets) {
        struct runner_setup *setup = &stations[target->found - this_machine()->devices.items].setup;
        if (!setup->found) {
            *setup = hunt_runner_setup(target->found);
            add_trial_variables(&setup->variables, NULL, 0, &target->found->device);
        }
    }
    risks =
        mmap(NULL, RISK_SLOTS * sizeof(*risks), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    need_memory(risks != MAP_FAILED);
    fflush(NULL);
    for (struct worker *worker = workers; worker < workers + hunt->jobs; worker++) {
        int sockets[2];
        if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0 || (worker->pid = fork()) < 0)
            die("cannot start a worker: %s", strerror(errno));
        /* In a group of its own, it does not get Ctrl-C. */
        setpgid(worker->pid, 0);
        if (!worker->pid)
            serve(hunt, stations, sockets[1]);
        close(sockets[1]);
        worker->socket = sockets[0];
    }
}

void worker_send(struct worker *worker, struct task task)
{
    worker->task = task;
    worker->is_busy = true;
    send(worker->socket, &task, sizeof(task), MSG_NOSIGNAL);
}

static bool receive(int socket, void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t got = read(socket, (char *)bytes + done, size - done);
        if (got == 0 || (got < 0 && errno != EINTR))
            return false;
        done += got > 0 ? (size_t)got : 0;
    }
    return true;
}

bool worker_receive(struct worker *worker, struct text *records)
{
    size_t size;
    worker->is_busy = false;
    if (!receive(worker->socket, &size, sizeof(size)))
        return false;
    need_memory(text_extend(records, size));
    return receive(worker->socket, records->data, size);
}

void workers_stop(const struct hunt *hunt, struct worker *workers)
{
    for (struct worker *worker = workers; worker < workers + hunt->jobs; worker++) {
        /* Its runners die with it. */
        kill(worker->pid, SIGKILL);
        waitpid(worker->pid, NULL, 0);
        close(worker->socket);
    }
}
