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

/* Repeats a launch for a quarter of a second of CPU time, all threads counted, and prints the shortest. */
#define TIME_LAUNCHES(...)                                                  \
    do {                                                                    \
        uint64_t best = UINT64_MAX, total = 0;                              \
        for (int round = 0; round < 5 || total < 250000000; round++) {      \
            uint64_t start = nanoseconds(CLOCK_PROCESS_CPUTIME_ID);         \
            __VA_ARGS__;                                                    \
            uint64_t spent = nanoseconds(CLOCK_PROCESS_CPUTIME_ID) - start; \
            best = spent < best ? spent : best;                             \
            total += round ? spent : 0; /* the first may compile */         \
        }                                                                   \
        fprintf(stderr, "nanoseconds=%llu\n", (unsigned long long)best);    \
    } while (0)
