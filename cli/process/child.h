/* Programs that run in the background, under the layers and with a time limit. */
#pragma once

#include "cli/process/layers.h"
#include "engine/base/list.h"
#include "engine/base/words.h"

#include <sys/types.h>

struct strings {
    const char **items;
    size_t count, capacity;
};

struct child {
    struct strings command;
    struct strings variables; /* "NAME=VALUE" sets one, and "NAME" removes it */
    struct entrances entrances;
    double time_limit; /* seconds */

    /* What came of it. */
    int status; /* as from waitpid */
    bool timed_out;
    double seconds;
    struct text output, errors, journal;

    /* The rest belongs to child.c. */
    pid_t pid;
    const char *output_path, *errors_path, *journal_path;
    double start;
};

/* Adds strings, which end with NULL and must outlive the list. */
void strings_add(struct strings *list, ...) __attribute__((sentinel));

/* Runs them all, several at a time, and calls `tick`, if there is one, now and then. If we are interrupted,
 * they are killed. */
void run_children(struct child *const *children, size_t count, void (*tick)(void *context), void *context);
size_t parallel_limit(void);
void run_child(struct child *child);
bool child_succeeded(const struct child *child);
/* Such as "exited with status 3". */
const char *child_ending(const struct child *child);
/* The last `count` lines of its stderr, or else of its stdout. */
const char *child_last_lines(const struct child *child, unsigned count);
void child_free(struct child *child);

/* Replaces this process, or ends it with a shell's status for a command that cannot be run. */
_Noreturn void exec_command(char *const *command);
/* Ends this process as the signal would, with no core dump. */
_Noreturn void die_of_signal(int number);
double seconds_now(void);
