/* For one piece of code: which fixes it needed, which it got, and why not the others. The summary, the log,
 * `doctor` and --require all read from this. An account belongs to one thread at a time. */
#pragma once

#include "engine/core/plan.h"

/* From best to worst. */
enum outcome {
    OUTCOME_NOT_NEEDED,     /* the code has nothing for this fix to change */
    OUTCOME_SET,            /* an option or a variable was set, and the code is as it was */
    OUTCOME_MENDED_EARLIER, /* the code came with the fix in it */
    OUTCOME_MENDED,
    /* From here on, the code may need the fix and has not got it. */
    OUTCOME_BINARY,       /* it came in the driver's own format */
    OUTCOME_NO_FORM,      /* the patch cannot be had by this route */
    OUTCOME_CONFLICT,     /* the user's own variable or option, or other code, stands against the fix */
    OUTCOME_UNREAD,       /* it could not be read, or went past spvmend; the user has been warned */
    OUTCOME_NO_FRONT_END, /* the route needs a part of the driver that is missing or different */
    OUTCOME_UNFINISHED,   /* the patch could not finish */
    OUTCOME_REFUSED,      /* the driver would not build the mended code, and built the original */
    OUTCOME_NO_CURE,      /* it has the shape of a fault that nothing is known to cure */
    OUTCOME_COUNT,

    OUTCOME_FIRST_LACK = OUTCOME_BINARY,
};

struct account_entry {
    const struct plan *plan;
    const struct step *step;
    enum outcome outcome;
    char *detail;
    enum outcome told; /* what account_settle last said of the step's quirk */
};

struct account {
    enum route route;
    uint64_t hash;       /* of the original; 0 unless someone watches */
    struct text kernels; /* words */
    LIST(struct account_entry) entries;
    bool is_incomplete; /* memory ran out */
};

/* Replaces what was noted of this step. `detail` may be NULL; for a refusal it is the compiler's log. */
void account_note(struct account *account, const struct plan *plan, const struct step *step,
                  enum outcome outcome, const char *detail);
/* Notes this of every step that could concern the code, when that cannot be looked at. */
void account_note_all(struct account *account, const struct plan_list *plans, enum outcome outcome,
                      const char *detail);
/* Notes this of every step that has changed the code or its options. */
void account_take_back(struct account *account, enum outcome outcome, const char *detail);
/* For a linked program, or for one build of a program: makes `whole` stand for `part` too. */
void account_inherit(struct account *whole, const struct account *part);
enum outcome account_outcome(const struct account *account, const struct step *step);
/* Adds the names of the steps with this outcome to lists of words. */
void account_add_names(const struct account *account, enum outcome outcome, struct text *quirks,
                       struct text *patches);

/* Call this when the driver has built the code for these devices, and not for code that fails to build with
 * no fix too. It warns and logs; a later call tells only what has changed. False if the user insists on a
 * fix that the code lacks: the build must then fail, with `reason` in its log. */
bool account_settle(struct account *account, const struct plan_list *plans, struct text *reason);
void account_free(struct account *account);

const char *outcome_name(enum outcome outcome);
/* OUTCOME_COUNT for an unknown name. */
enum outcome outcome_from_name(const char *name);
/* Why code with this outcome lacks its fix, as a clause. */
void outcome_add_reason(struct text *text, enum outcome outcome, const char *route, const char *detail);
/* The line of a compiler's log that most likely names the cause. `log` may be NULL. */
struct span telling_line(const char *log);
