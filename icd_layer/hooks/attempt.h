/* One call that builds, compiles or links, while spvmend works on it. */
#pragma once

#include "engine/core/build_source.h"
#include "icd_layer/hooks/lifter.h"
#include "icd_layer/hooks/records.h"
#include "icd_layer/hooks/targets.h"

struct work {
    struct record *record;
    struct call call;       /* without the program's callback */
    struct history history; /* as it will be after this call */
    struct targets targets; /* of every call in that */
    struct build build;
    struct source_build source;
    struct product product; /* its programs and flags are of the latest attempt */
    cl_program built;       /* by the latest attempt; ours to release, unless it is the record's handle */
    bool has_used_handle;
    struct lifted lifted;
    bool has_lift_failed;
};

/* A build_attempt; `context` is the work. */
int attempt(void *context, struct text *log);
/* Lets go of what the latest attempt built. */
void work_drop_built(struct work *work);

static inline struct past_call *work_call(const struct work *work)
{
    return &work->history.calls[work->history.count - 1];
}
