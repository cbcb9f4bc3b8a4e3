/* The suspect beside one reference: whether anything but the specification's freedoms lies between them. */
#pragma once

#include "cli/verify/judge/replay.h"

enum accord {
    ACCORD_NONE,    /* they differ */
    ACCORD_UNKNOWN, /* they could not be compared */
    ACCORD_PRECISION,
    ACCORD_AGREES,
};

struct meeting {
    struct side *reference;
    enum accord accord;
    const char *reason;

    struct variant plain, strict; /* with the sizes that both sides share */
    struct comparison in_plain, in_strict;
    bool has_strict;
    bool has_other_groups;    /* the local size is the drivers' choice, and no common one could be tried */
    bool has_other_subgroups; /* their size, which the kernel may depend on, could not be made the same */
};

struct meeting meet(struct trial *trial, struct side *reference);
/* Whether a change in rounding, or in the inputs' last bits, moves the reference's own results far. */
bool is_sensitive(struct trial *trial, const struct meeting *meeting);
/* Whether a difference in the last bits of a strict build could still be the specification's freedom. */
bool may_round_freely(struct trial *trial, const struct meeting *meeting);
/* The one that `meet` tries for a launch that leaves its local size to the driver; else the plain one. */
struct variant sized_variant(struct trial *trial);
/* The first strict variant that `meet` tries. `reference` is NULL when none is known yet. */
struct variant first_strict_variant(const struct trial *trial, const struct side *reference);
/* Makes it the next that `meet` tries. False after the last. */
bool coarsen(struct variant *strict);
