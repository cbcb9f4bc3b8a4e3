#pragma once

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static inline uint64_t nanoseconds(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/* Our side of bench/turns.py. */
static inline int turns_socket(void)
{
    const char *number = getenv("BENCH_TURNS");
    return number ? (int)strtol(number, NULL, 10) : -1;
}

/* For each turn, answers with the CPU time of one launch, all threads counted. The first launch only wins the
 * caches back from the other process. */
#define TIME_LAUNCHES(...)                                                                   \
    do {                                                                                     \
        for (char turn; read(turns_socket(), &turn, 1) == 1;) {                              \
            __VA_ARGS__;                                                                     \
            uint64_t start = nanoseconds(CLOCK_PROCESS_CPUTIME_ID), spent = 0, launches = 0; \
            for (; spent < 2000000; launches++) {                                            \
                __VA_ARGS__;                                                                 \
                spent = nanoseconds(CLOCK_PROCESS_CPUTIME_ID) - start;                       \
            }                                                                                \
            dprintf(turns_socket(), "%llu\n", (unsigned long long)(spent / launches));       \
        }                                                                                    \
    } while (0)
