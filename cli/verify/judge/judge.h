/* The verdict on one launch. docs/spvmend-verify.1 tells the steps. */
#pragma once

#include "cli/verify/judge/curing.h"

/* Worst first. */
enum ruling {
    RULING_DRIVER_FAULT,
    RULING_PROGRAM_FAULT,
    RULING_DIFFERS,
    RULING_UNSTEADY,
    RULING_SKIPPED,
    RULING_PRECISION,
    RULING_AGREES,
    RULING_COUNT,
};

struct judgement {
    enum ruling ruling;
    const char *reason;
    struct side *reference; /* NULL if none could run it */
    /* What shows the difference best. */
    struct symptom symptom;
    struct comparison comparison;
    const struct side *cure;    /* or NULL */
    const struct side *witness; /* a second reference that agrees with the first; or NULL */
    bool needs_full_fences;     /* to be cleared */
    bool is_cleared;            /* by Oclgrind */
};

const char *ruling_name(enum ruling ruling);
/* For a build that gives no verdict, the ruling is RULING_COUNT.
 * `known` is the worst so far for this kernel of this program. What has been found once is not sought again.
 */
struct judgement judge_launch(struct trial *trial, enum ruling known);
