/* For one-barrier: which functions become a loop round one barrier, and the edits that make them so. */
#pragma once

#include "patches/barriers/skeleton.h"

enum function_mark {
    MEETS = 1 << 0,        /* it has a barrier, or calls what has one */
    ALWAYS_MEETS = 1 << 1, /* on every way through it, if its loops are entered */
    RESUMES = 1 << 2,
    /* Only some work-items may call it, which is allowed as long as they pass its barriers by. */
    IS_SPARED = 1 << 3,
};

enum direction {
    TO_CALLERS = 1 << 0,
    TO_CALLEES = 1 << 1, /* those that meet */
};

struct resumption {
    struct edits *edits;
    struct skeleton skeleton;
    uint8_t *marks;
    LIST(struct spv_edge) calls;               /* by the functions' indices */
    LIST(const struct token *) loose_barriers; /* in macros, and used there as part of an expression */
    size_t places;
};

#define AUTO_RESUMPTION __attribute__((cleanup(resumption_free)))

/* Marks the functions that meet. Free it even if this returns false; `edits` then knows why. */
bool resumption_start(struct resumption *r, struct edits *edits);
void resumption_free(struct resumption *r);

static inline uint8_t *marks_of(const struct resumption *r, const struct function *function)
{
    return &r->marks[function - r->skeleton.tree.functions.items];
}

static inline bool is_same_spelling(const struct token *a, const struct token *b)
{
    return a->file == b->file && a->start == b->start;
}

void spread_marks(struct resumption *r, uint8_t mark, enum direction directions);
/* The first call of a built-in that meets, or of a function with this mark; else NULL. */
const struct token *find_meeting(const struct resumption *r, struct stretch code, uint8_t mark);
/* Whether it is `barrier(...);` and no more, wherever its text is used. */
bool is_plain_barrier(const struct resumption *r, const struct statement *statement);
/* Whether its own expression has a meeting that all work-items reach, or none. */
bool all_meet_at(const struct resumption *r, const struct statement *statement);

/* Edits for the functions that are marked RESUMES, and for all that share a barrier with them. Returns NULL,
 * or why the edits are of no use. */
const char *resumption_write(struct resumption *r);
