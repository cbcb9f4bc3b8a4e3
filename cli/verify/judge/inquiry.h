/* What is known so far about one launch, on its way to a verdict. */
#pragma once

#include "cli/verify/judge/judge.h"
#include "cli/verify/judge/meeting.h"
#include "cli/verify/judge/oclgrind.h"

struct inquiry {
    struct trial *trial;
    struct sides references;
    struct meeting meeting; /* with the first reference that ran it */
    struct search search;
    struct simulation simulation;
    struct judgement judgement;
    bool is_slight; /* the difference is in the last bits */
};

static inline void rule(struct inquiry *q, enum ruling ruling, const char *reason)
{
    q->judgement.ruling = ruling;
    q->judgement.reason = reason;
}

static inline void show(struct inquiry *q, struct symptom symptom)
{
    q->judgement.reference = q->meeting.reference;
    q->judgement.symptom = symptom;
    q->judgement.comparison = symptom.variant.strict_bits ? q->meeting.in_strict : q->meeting.in_plain;
}

static inline bool can_test_order(const struct traits *traits)
{
    return traits->is_source && !traits->has_subgroups && !traits->has_group_functions;
}

/* For a steady difference in a kernel with no known fault: seeks a cure and a second reference, and weighs
 * them. */
void convict(struct inquiry *q);
