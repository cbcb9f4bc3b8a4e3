#pragma once

#include <stdint.h>
#include <stdio.h>
#include <time.h>

static inline uint64_t nanoseconds(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/* Prints the CPU time of one launch, all threads counted, from the fastest of several rounds. A round has
 * many launches, as the clock learns of another thread's time only when that thread stops or the kernel
 * ticks. */
#define TIME_LAUNCHES(...)                                                                   \
    do {                                                                                     \
        uint64_t best = UINT64_MAX;                                                          \
        for (int round = 0; round < 8; round++) {                                            \
            uint64_t start = nanoseconds(CLOCK_PROCESS_CPUTIME_ID), spent = 0, launches = 0; \
            for (; spent < 40000000; launches++) {                                           \
                __VA_ARGS__;                                                                 \
                spent = nanoseconds(CLOCK_PROCESS_CPUTIME_ID) - start;                       \
            }                                                                                \
            best = spent / launches < best ? spent / launches : best;                        \
        }                                                                                    \
        fprintf(stderr, "nanoseconds=%llu\n", (unsigned long long)best);                     \
    } while (0)
