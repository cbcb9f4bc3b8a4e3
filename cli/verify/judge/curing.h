/* Tries the cures on one launch. */
#pragma once

#include "cli/verify/judge/replay.h"

/* A variant in which the suspect is wrong, and how near to the reference counts as right. */
struct symptom {
    struct variant variant;
    enum likeness right;
};

struct search {
    struct trial *trial;
    struct side *reference;
    struct symptom symptoms[2]; /* a cure of either counts */
    size_t symptom_count;
    const struct symptom *cured; /* set by search_cures */
};

/* The cheapest cure that works, or the fewest that work together. NULL if there is none. */
const struct side *search_cures(struct search *search);
bool is_right_on(const struct search *search, struct side *side, const struct symptom *symptom);
/* Stores what a machine without the device will need of it: see docs/spvmend-verify.1. */
void store_replays(struct trial *trial);
/* Such as "patch a, patch b". */
const char *cure_names(const struct side *side);
/* The highest among its cures. */
enum cost cure_cost(const struct side *side);
