/* Makes a test that went wrong smaller. Every step is again a test, whose right answers the host works out.
 */
#pragma once

#include "cli/hunt/trial/bench.h"

struct culprit {
    struct test test;
    struct window window;
    struct judgement judgement;
};

/* Each leaves the smallest culprit that it saw go wrong, and returns false if it saw none. */
bool shrink_formula(struct bench *bench, struct culprit *culprit, bool is_expression);
bool shrink_program(struct bench *bench, struct culprit *culprit, bool is_random);
/* For a test that is right by itself: leaves the few of `tests` that it takes, and returns how many. The last
 * is the one that goes wrong. */
size_t shrink_company(struct bench *bench, const struct test **tests, size_t count,
                      struct judgement *judgement);

/* Adds the texts of rules that hide a result inside the expression from the compiler, each ended by '\f'. */
void add_hiding_rules(struct text *rules, const struct term *expression);
