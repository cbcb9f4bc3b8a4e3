#include "cli/hunt/trial/bench.h"

#include "cli/common/cli.h"
#include "cli/probe_file/spirv_text.h"

/* In C, that header defines this constant anew in each file that includes it. */
#define kDefaultMaxIdBound bench_id_bound
#include <math.h>
#include <spirv-tools/libspirv.h>
#include <string.h>
#include <unistd.h>

/* CPU seconds of the runner, for a build and again for a run. */
enum {
    BASIC_LIMIT = 4,
    TESTS_A_SECOND = 16, /* a batch gets longer */
    PATIENT_LIMIT = 10,
};
/* Each hang costs seconds, so a batch that hangs is cut into many parts at once. */
static const size_t PARTS_AFTER_HANG = 12;
static const double START_SECONDS = 5;

/* For a driver that waits, and uses no CPU time. */
static double wall_limit(double cpu_limit)
{
    double load = 0;
    getloadavg(&load, 1);
    return (START_SECONDS + 1.5 * cpu_limit) * fmax(1, load / (double)sysconf(_SC_NPROCESSORS_ONLN));
}

bool bench_has_time(const struct bench *bench)
{
    return seconds_now() < bench->wall_deadline && bench->cpu_seconds < bench->cpu_allowance;
}

struct launch_result run_code(struct runner *runner, struct span code, const char *options,
                              struct span buffer, const struct kernel *kernel, double cpu_limit)
{
    const struct build build = {.units = &(struct unit){.code = code}, .unit_count = 1, .options = options};
    struct job job = {.launch = {.build = &build,
                                 .global = {(uint64_t)kernel->items * kernel->groups, 1, 1},
                                 .local = {kernel->items, 1, 1},
                                 .arguments = &(struct argument){.kind = ARGUMENT_BUFFER},
                                 .argument_count = 1,
                                 .buffers = &(struct buffer){.bytes = buffer},
                                 .buffer_count = 1},
                      .time_limit = wall_limit(cpu_limit),
                      .cpu_limit = cpu_limit};
    runner_submit(runner, &job);
    while (!job.is_done)
        runners_wait(&runner, 1, cpu_limit);
    return job.result;
}

/* A driver is never blamed for a module that is not valid. */
static bool is_valid(const struct trial *trial, const struct text *code)
{
    if (trial->kernel.dialect == DIALECT_SOURCE)
        return true;
    spv_context context = spvContextCreate(trial->kernel.dialect == DIALECT_SHADER ? SPV_ENV_VULKAN_1_1
                                                                                   : SPV_ENV_UNIVERSAL_1_3);
    spv_diagnostic problem = NULL;
    bool is_good = spvValidateBinary(context, (const uint32_t *)(const void *)code->data,
                                     code->length / sizeof(uint32_t), &problem) == SPV_SUCCESS;
    if (!is_good)
        say("a test is left out, as its module is not valid; please report this: %s",
            problem ? problem->error : "");
    spvDiagnosticDestroy(problem);
    spvContextDestroy(context);
    return is_good;
}

/* The line of a build log that says most. */
static const char *gist(struct arena *arena, const struct launch_result *result)
{
    struct span best = {"", 0};
    const char *texts[] = {text_string(&result->printed), result->message};
    for (size_t i = result->ending == LAUNCH_REFUSED ? 0 : 1; i < COUNT_OF(texts); i++)
        for_each_word (line, texts[i], "\n")
            if (!memmem(best.start, best.length, "rror", 4) || best.start[span_trim(best).length - 1] == ':')
                best = line;
    char *text = make_text(arena, "%.*s", (int)(best.length < 200 ? best.length : 200), best.start);
    make_one_line(text);
    return text;
}

static double cpu_limit_of(const struct bench *bench, const struct test *const *tests, size_t count)
{
    /* A long function may be compiled once for each component. */
    if (count == 1 && tests[0]->formula)
        return PATIENT_LIMIT * fmax(1, tests[0]->formula->type.lanes / 4.0);
    return count == 1 && bench->is_patient ? PATIENT_LIMIT : BASIC_LIMIT + (double)count / TESTS_A_SECOND;
}

void bench_run(struct bench *bench, const struct test *const *tests, size_t count, struct window window,
               struct judgement *judgements)
{
    static const enum symptom SYMPTOMS[] = {[LAUNCH_REFUSED] = SYMPTOM_REFUSED,
                                            [LAUNCH_FAILED] = SYMPTOM_UNTRIED,
                                            [LAUNCH_CRASHED] = SYMPTOM_CRASH,
                                            [LAUNCH_HUNG] = SYMPTOM_HANG};
    for (size_t i = 0; i < count; i++)
        judgements[i] = (struct judgement){.symptom = SYMPTOM_UNTRIED};
    if (!bench_has_time(bench))
        return;
    AUTO_TRIAL struct trial trial;
    trial_make(&trial, bench->abilities, tests, count, window);
    AUTO_TEXT struct text code = {0};
    struct reporter reporter = stderr_reporter();
    if (trial.kernel.dialect == DIALECT_SOURCE)
        text_add(&code, trial.listing.data);
    else if (!assemble("hunt", trial.listing.data, trial.spirv_minor, &code, &reporter))
        return;
    if (!trial.checks.count)
        return;

    AUTO_RESULT struct launch_result result =
        run_code(bench->runner, (struct span){code.data, code.length}, trial.options,
                 (struct span){trial.buffer.data, trial.buffer.length}, &trial.kernel,
                 cpu_limit_of(bench, tests, count));
    bench->cpu_seconds += result.cpu_seconds;
    bench->builds++;
    if (result.ending == LAUNCH_DONE)
        trial_judge(&trial, result.buffers[0], bench->arena, judgements);
    bool has_fault = false;
    for (size_t i = 0; i < count; i++) {
        if (result.ending != LAUNCH_DONE)
            judgements[i] = (struct judgement){.symptom = SYMPTOMS[result.ending],
                                               .example = gist(bench->arena, &result)};
        has_fault |= is_fault(judgements[i].symptom);
    }
    if (has_fault && !is_valid(&trial, &code))
        for (size_t i = 0; i < count; i++)
            judgements[i] = (struct judgement){.symptom = SYMPTOM_UNTRIED};
}

static bool has_ended_early(const struct judgement *judgements, size_t count)
{
    /* A kernel that stops half way, as one with undefined behaviour may, leaves its last results unwritten.
     */
    const struct judgement *last = &judgements[count - 1];
    while (last > judgements && last->symptom == SYMPTOM_UNTRIED && !last->example)
        last--;
    return is_fatal(last->symptom) || (last->symptom == SYMPTOM_UNTRIED && last->example);
}

void bench_settle(struct bench *bench, const struct test *const *tests, size_t count,
                  struct judgement *judgements)
{
    bench_run(bench, tests, count, (struct window){0}, judgements);
    if (count == 1 || !has_ended_early(judgements, count))
        return;
    struct judgement together = judgements[count - 1];
    size_t parts = together.symptom == SYMPTOM_HANG ? PARTS_AFTER_HANG : 2,
           size = (count + parts - 1) / parts;
    for (size_t first = 0; first < count; first += size)
        bench_settle(bench, tests + first, count - first < size ? count - first : size, judgements + first);
    for (size_t i = 0; i < count; i++)
        if (judgements[i].symptom != SYMPTOM_NONE)
            return;
    /* Only their company was at fault. A driver may be slow with a long kernel, or refuse it, but not crash.
     */
    if (together.symptom == SYMPTOM_CRASH)
        judgements[count - 1] = together;
}
