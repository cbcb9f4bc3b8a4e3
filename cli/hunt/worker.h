/* A worker is a forked copy of the command, with a runner for each device. It makes tests, runs and judges
 * them, so that all of that spreads over the cores. */
#pragma once

#include "cli/hunt/state.h"

struct task {
    struct stream *stream; /* at the same address in both processes */
    uint64_t first, count;
    bool reduces;
    uint64_t number; /* of the suspect among them */
    enum symptom symptom;
    uint32_t row;
    double wall_deadline, cpu_allowance;
};

struct worker {
    pid_t pid;
    int socket;
    bool is_busy;
    struct task task;
    struct hunt_finding *finding; /* that it reduces */
};

void workers_start(struct hunt *hunt, struct worker *workers);
void worker_send(struct worker *worker, struct task task);
/* Records: one for each test that is not right, or for the reduced one, and then one for the cost. False if
 * the worker has died. */
bool worker_receive(struct worker *worker, struct text *records);
void workers_stop(const struct hunt *hunt, struct worker *workers);
