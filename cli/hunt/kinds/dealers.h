/* What makes each kind of test. */
#pragma once

#include "cli/hunt/kinds/test.h"

enum {
    ROWS = 256,
    CONSTANT_TESTS = 8, /* for each overload */
};

/* The name that an overload shares with the others of its family. */
void add_family(struct text *text, const struct term *term, enum dialect dialect);
/* Adds the overload if the device has it and the user wants it. */
void offer_overload(struct deck *deck, const struct term *term);
/* Puts the overloads from `first` on, which are one family, in their place in the order. */
void close_family(struct deck *deck, size_t first);
bool can_run(const struct abilities *abilities, const struct usage *usage);

void list_built_ins(struct deck *deck, struct arena *arena);
void list_group_functions(struct deck *deck, struct arena *arena);
/* The traits that the device allows. */
uint32_t possible_traits(const struct abilities *abilities);

/* Each fills in the test's kernel, and its formula or input. */
void deal_built_in(const struct deck *deck, struct arena *arena, uint64_t number, struct test *test);
void deal_constants(const struct deck *deck, struct arena *arena, uint64_t number, struct test *test);
void deal_group_function(const struct deck *deck, struct arena *arena, uint64_t number, struct test *test);
void deal_expression(const struct deck *deck, struct arena *arena, uint64_t number, struct test *test);
void deal_program(const struct deck *deck, struct arena *arena, struct test *test);

/* Adds statements that leave at `place` a number which no subgroup size changes. */
void add_subgroup_count(struct arena *arena, enum dialect dialect, struct actions *list,
                        const struct term *place, enum id id);
/* `action`, in one work-item of each subgroup. */
void add_for_leader(struct arena *arena, enum dialect dialect, struct actions *list,
                    const struct term *action);
const struct term *term_atomic(struct arena *arena, enum combiner combiner, const struct term *place,
                               const struct term *value);
