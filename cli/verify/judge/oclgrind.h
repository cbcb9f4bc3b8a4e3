/* Oclgrind, a simulator, looks for the program's own faults. */
#pragma once

#include "cli/verify/judge/replay.h"

enum clearance {
    UNCHECKED,
    FAULTY,
    PARTLY_CLEAR, /* only its first and last groups were run */
    CLEAR,
};

struct simulation {
    enum clearance clearance;
    const char *finding;         /* the fault, or why it is unchecked; else "" */
    struct launch_result result; /* when clear; the caller frees it */
};

/* If all of the launch takes more than `seconds` of CPU time, it may try a part for as long again. */
struct simulation simulate_launch(const struct launch *launch, struct variant variant, double seconds,
                                  bool tries_part);
void simulator_close(void);
