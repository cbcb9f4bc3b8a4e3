/* Does launches in runner processes. A runner starts when it has work, and again after a crash or a hang, so
 * either costs one launch. A launch that crashes a used process is tried again in a fresh one before it is
 * blamed. */
#pragma once

#include "cli/launch/launch.h"
#include "cli/process/devices.h"

struct runner_setup {
    const struct found_device *found;
    /* "NAME=VALUE" sets one, and "NAME" removes it. They follow runner_child's, which turn every quirk off:
     * "SPVMEND_DISABLE" turns the default ones on again. The strings must outlive the runner. */
    struct strings variables;
    double time_limit; /* seconds for a build, and again for a run */
    double cpu_limit;  /* the same in the runner's CPU seconds, which load does not stretch; 0 for none */
    bool keeps_journal;
};

struct job {
    struct launch launch; /* what it points to must last until the job is done */
    double time_limit;    /* 0 for the runner's */
    double cpu_limit;     /* the same */
    void *context;        /* the caller's */
    bool is_done;
    struct launch_result result; /* the caller frees it */
};

struct runner *runner_open(const struct runner_setup *setup);
/* Ends its process. Jobs that it still has stay undone. */
void runner_close(struct runner *runner);

/* A runner does its jobs in order, and only while some call below waits for it. */
void runner_submit(struct runner *runner, struct job *job);
size_t runner_backlog(const struct runner *runner);
/* The next job that any of them finishes; its runner has then begun the next. NULL after `seconds`, when none
 * has work, or when a signal handler of the caller's has run. Without a handler, an interruption ends the
 * command. */
struct job *runners_wait(struct runner *const *runners, size_t count, double seconds);
/* Does all their jobs, with at most parallel_limit() processes at a time, each of which ends with its last
 * job. Calls `tick`, if there is one, now and then. */
void runners_finish(struct runner *const *runners, size_t count, void (*tick)(void *context), void *context);
/* Does one launch and waits for it, through any signal that the caller handles. */
struct launch_result runner_run(struct runner *runner, const struct launch *launch);
