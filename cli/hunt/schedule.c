/* Shares the time among the devices, and among the kinds of test on each. */
#include "cli/common/cli.h"
#include "cli/hunt/worker.h"
#include "engine/base/record.h"

#include <math.h>
#include <poll.h>
#include <signal.h>

/* How many tests share a build at first, and at most. */
static const uint64_t FIRST_BATCHES[KIND_COUNT] = {16, 64, 8, 32, 1},
                      BATCH_LIMITS[KIND_COUNT] = {128, 256, 16, 128, 1};
/* Compile time grows faster than a kernel does, and a crash has the batch halved again and again. So a batch
 * is only so long that what any build costs is a small part of it. */
static const double BUILDS_IN_A_BATCH = 7, LEAST_BATCH_SECONDS = 0.1, MOST_BATCH_SECONDS = 1.5;
/* Of all CPU time, while there is still time to search. */
static const double REDUCING_SHARE = 0.25;

static volatile sig_atomic_t interruption;

static void note_interruption(int number)
{
    interruption = number;
}

int hunt_interruption(void)
{
    return interruption;
}

static void catch_interruptions(void)
{
    static const int SIGNALS[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < COUNT_OF(SIGNALS); i++)
        if (signal(SIGNALS[i], note_interruption) == SIG_IGN)
            signal(SIGNALS[i], SIG_IGN);
}

double seconds_spent(const struct hunt *hunt)
{
    return hunt->counts_cpu ? hunt->cpu_seconds : seconds_now() - hunt->start;
}

double last_second(const struct hunt *hunt)
{
    return hunt->tests
               ? INFINITY
               : hunt->seconds + fmax(10, hunt->seconds / 6.0) * (hunt->counts_cpu ? (double)hunt->jobs : 1);
}

/* Some time is kept for the cures. */
static double end_of_search(const struct hunt *hunt)
{
    double needed =
        hunt->only_counts ? 0 : (double)count_findings(hunt) / (hunt->counts_cpu ? 1 : (double)hunt->jobs);
    return hunt->tests ? INFINITY : hunt->seconds - fmin(needed, hunt->seconds / 8.0);
}

/* Breadth first: a batch of each kind, and one overload of each built-in. */
static bool comes_before(const struct stream *a, const struct stream *b)
{
    bool is_urgent[2];
    for (size_t i = 0; i < 2; i++) {
        const struct stream *stream = i ? b : a;
        is_urgent[i] = !stream->dealt ||
                       (stream->deck.kind == KIND_BUILT_INS && stream->dealt < stream->deck.family_count);
    }
    return is_urgent[0] != is_urgent[1] ? is_urgent[0] : a->share_used < b->share_used;
}

/* Then the other overloads get most of the time, above all by the route that most programs take. */
static double weight_of(const struct stream *stream)
{
    static const double WEIGHTS[KIND_COUNT] = {1, 2, 0.5, 1, 2};
    const struct deck *deck = &stream->deck;
    bool is_first_route = stream->target->abilities.dialect != DIALECT_KERNEL;

    if (deck->kind == KIND_BUILT_INS && stream->dealt < deck_size(deck))
        return is_first_route ? 20 : 8;
    if (deck->kind == KIND_GROUPS && stream->dealt < deck_size(deck))
        return is_first_route ? 4 : 2;
    return WEIGHTS[deck->kind] * (is_first_route ? 1 : 0.5);
}

static void charge(const struct hunt *hunt, struct stream *stream, double seconds)
{
    double device_weight = 0;
    list_for_each (other, hunt->streams)
        device_weight += other->target->found == stream->target->found ? weight_of(other) : 0;
    stream->share_used += seconds * device_weight / weight_of(stream);
}

static double expected_seconds(const struct task *task)
{
    const struct stream *stream = task->stream;
    return stream->tried ? stream->cpu_seconds / (double)stream->tried * (double)task->count : 1;
}

static struct task next_batch(struct hunt *hunt)
{
    struct stream *chosen = NULL;
    list_for_each (stream, hunt->streams)
        if ((!hunt->tests || stream->dealt < hunt->tests) && (!chosen || comes_before(stream, chosen)))
            chosen = stream;
    if (!chosen)
        return (struct task){0};
    struct task task = {chosen, chosen->dealt,
                        .count = chosen->batch ? chosen->batch : FIRST_BATCHES[chosen->deck.kind]};
    if (hunt->tests && task.count > hunt->tests - chosen->dealt)
        task.count = hunt->tests - chosen->dealt;
    charge(hunt, chosen, expected_seconds(&task));
    chosen->dealt += task.count;
    return task;
}

static void send_task(const struct hunt *hunt, struct worker *worker, struct task task)
{
    double left = (task.reduces ? last_second(hunt) - 2 : end_of_search(hunt) + 2) - seconds_spent(hunt);
    task.wall_deadline = hunt->counts_cpu ? INFINITY : seconds_now() + left;
    task.cpu_allowance = hunt->counts_cpu ? left : INFINITY;
    /* Others wait to be reduced too, and the cures come after. */
    if (task.reduces && !hunt->tests)
        task.cpu_allowance = fmin(task.cpu_allowance, fmax(5, fmin(hunt->seconds / 8.0, left / 3)));
    worker_send(worker, task);
}

static void give_work(struct hunt *hunt, struct worker *worker, bool is_any_searching)
{
    bool searches = seconds_spent(hunt) < end_of_search(hunt);
    /* With a fixed number of tests, all are tried first, so that the order of their ends does not matter. */
    bool is_turn_to_reduce = !hunt->tests && hunt->reducing_seconds <= REDUCING_SHARE * hunt->cpu_seconds;
    struct hunt_finding *finding = is_turn_to_reduce && !hunt->only_counts ? sort_suspects(hunt) : NULL;
    struct task task = searches && !finding ? next_batch(hunt) : (struct task){0};
    if (!task.stream && !finding && !hunt->only_counts && !(hunt->tests && is_any_searching))
        finding = sort_suspects(hunt);
    if (finding) {
        const struct suspect *suspect = finding->first;
        finding->state = FINDING_IN_HAND;
        task = (struct task){suspect->stream, suspect->batch_first,       suspect->batch_count,         true,
                             suspect->number, suspect->judgement.symptom, .row = suspect->judgement.row};
    }
    worker->finding = finding;
    if (task.stream)
        send_task(hunt, worker, task);
}

static const char *field(const char *record, const char *name)
{
    return format("%s", record_get(record, name));
}

static void take_test(struct hunt *hunt, const struct task *task, const char *record)
{
    struct stream *stream = task->stream;
    struct suspect suspect = {stream, record_get_number(record, "number"), task->first, task->count,
                              .judgement.symptom = (enum symptom)record_get_number(record, "symptom")};
    if (!is_fault(suspect.judgement.symptom)) {
        stream->untried++;
        stream->tried--;
        return;
    }
    suspect.judgement.row = (uint32_t)record_get_number(record, "row");
    suspect.judgement.example = field(record, "example");
    suspect.family = field(record, "family");
    suspect.label = field(record, "label");
    suspect.parts = field(record, "parts");
    stream->wrong++;
    add_suspect(hunt, suspect);
}

static void take_reduction(struct hunt_finding *finding, const char *record)
{
    finding->state = FINDING_REDUCED;
    finding->family = field(record, "family");
    finding->label = field(record, "label");
    finding->parts = field(record, "parts");
    finding->example = field(record, "example");
    finding->probe = field(record, "probe");
    finding->rules = field(record, "rules");
}

static void note_unfinished(const struct task *task)
{
    if (task->first < task->stream->first_untried)
        task->stream->first_untried = task->first;
}

/* With a fixed number of tests, even the batches are the same on every machine. */
static void fit_batch(const struct hunt *hunt, const struct task *task, double seconds)
{
    enum kind kind = task->stream->deck.kind;
    double wanted = fmin(fmax(BUILDS_IN_A_BATCH * task->stream->target->least_seconds, LEAST_BATCH_SECONDS),
                         MOST_BATCH_SECONDS);
    double count = round((double)task->count * fmax(0.7, fmin(1.5, wanted / seconds)));
    if (!hunt->tests)
        task->stream->batch =
            (uint64_t)fmax(fmin(count, (double)BATCH_LIMITS[kind]), ceil((double)FIRST_BATCHES[kind] / 4));
}

static void take_answer(struct hunt *hunt, const struct worker *worker, const struct text *records)
{
    const struct task *task = &worker->task;
    struct stream *stream = task->stream;
    double expected = expected_seconds(task);
    stream->tried += task->reduces ? 0 : task->count;
    const char *record;
    size_t offset = 0;
    while ((record = record_next(records, &offset)) && !record_get_number(record, "microseconds"))
        task->reduces ? take_reduction(worker->finding, record) : take_test(hunt, task, record);

    double seconds = (double)record_get_number(record, "microseconds") * 1e-6;
    bool had_time = record_get_number(record, "has-time");
    hunt->cpu_seconds += seconds;
    if (task->reduces) {
        hunt->reducing_seconds += seconds;
        if (worker->finding->state == FINDING_IN_HAND && !had_time)
            worker->finding->state = FINDING_UNREDUCED;
        else
            settle_finding(hunt, worker->finding, worker->finding->state == FINDING_REDUCED);
        return;
    }
    if (!had_time)
        note_unfinished(task);
    fit_batch(hunt, task, seconds / fmax(1, (double)record_get_number(record, "builds")));
    stream->cpu_seconds += seconds;
    stream->values += record_get_number(record, "values");
    charge(hunt, stream, seconds - expected);
    hunt->search_seconds = seconds_now() - hunt->start;
}

static void show_bar(const struct hunt *hunt)
{
    static const char FULL[] = "####################", EMPTY[] = "--------------------";
    uint64_t tried = 0, wrong = 0;
    list_for_each (stream, hunt->streams) {
        tried += stream->tried;
        wrong += stream->wrong;
    }
    double done = hunt->tests ? (double)tried / hunt->tests / (double)hunt->streams.count
                              : seconds_spent(hunt) / hunt->seconds;
    int width = (int)(fmin(done, 1) * (sizeof(FULL) - 1));
    AUTO_TEXT struct text line = {0};
    text_printf(&line, "Hunting [%.*s%s] %llu tests, %llu wrong", width, FULL, EMPTY + width,
                (unsigned long long)tried, (unsigned long long)wrong);
    show_progress(text_string(&line));
}

/* False when there is nothing left to wait for. */
static bool take_turn(struct hunt *hunt, struct worker *workers, struct pollfd *watched)
{
    bool is_any_searching = false, is_any_busy = false;
    for (size_t i = 0; i < hunt->jobs; i++)
        is_any_searching |= workers[i].is_busy && !workers[i].task.reduces;
    for (size_t i = 0; i < hunt->jobs; i++) {
        if (!workers[i].is_busy)
            give_work(hunt, &workers[i], is_any_searching);
        is_any_searching |= workers[i].is_busy && !workers[i].task.reduces;
        is_any_busy |= workers[i].is_busy;
        watched[i] = (struct pollfd){workers[i].is_busy ? workers[i].socket : -1, POLLIN, 0};
    }
    show_bar(hunt);
    if (!is_any_busy || poll(watched, hunt->jobs, 200) < 0)
        return is_any_busy;
    for (size_t i = 0; i < hunt->jobs; i++) {
        AUTO_TEXT struct text records = {0};
        if (watched[i].revents && !worker_receive(&workers[i], &records)) {
            say("a worker has died, so the hunt ends here");
            interruption = SIGTERM;
        } else if (watched[i].revents) {
            take_answer(hunt, &workers[i], &records);
        }
    }
    return true;
}

void search(struct hunt *hunt)
{
    struct worker *workers = allocate(hunt->jobs, sizeof(*workers));
    struct pollfd *watched = allocate(hunt->jobs, sizeof(*watched));
    workers_start(hunt, workers);
    catch_interruptions();
    while (!interruption && seconds_spent(hunt) < last_second(hunt) && take_turn(hunt, workers, watched))
        continue;
    for (size_t i = 0; i < hunt->jobs; i++)
        if (workers[i].is_busy && !workers[i].task.reduces)
            note_unfinished(&workers[i].task);
    workers_stop(hunt, workers);
    show_progress("");
}
