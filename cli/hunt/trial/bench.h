/* Runs tests on one device. A test that crashes or hangs the driver, or that it refuses, costs no other. */
#pragma once

#include "cli/hunt/trial/trial.h"
#include "cli/launch/client.h"

struct bench {
    struct runner *runner;
    const struct abilities *abilities;
    struct arena *arena;                 /* for examples */
    double wall_deadline, cpu_allowance; /* past either, tests stay untried */
    double cpu_seconds;                  /* that the runner has spent */
    unsigned builds;
    bool is_patient; /* waits longer before it calls a run a hang */
};

bool bench_has_time(const struct bench *bench);
/* One launch. If it is not done, all tests get its symptom. */
void bench_run(struct bench *bench, const struct test *const *tests, size_t count, struct window window,
               struct judgement *judgements);
/* As many launches as it takes to judge each test by itself. */
void bench_settle(struct bench *bench, const struct test *const *tests, size_t count,
                  struct judgement *judgements);
/* Runs code that has one buffer. */
struct launch_result run_code(struct runner *runner, struct span code, const char *options,
                              struct span buffer, const struct kernel *kernel, double cpu_limit);
