/* Tests that share one kernel and one buffer, with their right answers. */
#pragma once

#include "cli/hunt/kinds/formula.h"

/* Some of a formula's rows. With no items, all of them. */
struct window {
    uint32_t items, groups, first_row;
};

/* Values of one type in the buffer, evenly spaced. */
struct region {
    uint32_t offset, count, stride;
    struct spv_shape type;
};

struct check {
    const struct answer *answer;
    uint32_t offset, test;
    uint16_t row;
    uint8_t lane, oddity;
    struct spv_shape type;
};

struct trial {
    struct arena arena;
    const struct test *const *tests;
    size_t count;
    struct window window;
    struct rows *rows; /* for each formula */
    struct kernel kernel;
    struct text buffer;
    LIST(struct region) inputs;
    LIST(struct check) checks; /* in the order of their offsets */
    struct text listing;       /* OpenCL C or assembly */
    uint32_t spirv_minor;
    const char *options;
};

/* The tests must fit together. */
bool tests_fit_together(const struct test *a, const struct test *b);
void trial_make(struct trial *trial, const struct abilities *abilities, const struct test *const *tests,
                size_t count, struct window window);
void trial_free(struct trial *trial);
#define AUTO_TRIAL __attribute__((cleanup(trial_free)))

/* Worst first. The last five say of which results alone something is wrong. */
enum symptom {
    SYMPTOM_NONE,
    SYMPTOM_UNTRIED,
    SYMPTOM_REFUSED,
    SYMPTOM_CRASH,
    SYMPTOM_HANG,
    SYMPTOM_NO_RESULT,
    SYMPTOM_MOSTLY_WRONG,
    SYMPTOM_WRONG,
    SYMPTOM_INEXACT,
    SYMPTOM_EXTREME,
    SYMPTOM_ZERO_SIGN,
    SYMPTOM_INFINITE,
    SYMPTOM_NAN,
    SYMPTOM_COUNT,
};

struct judgement {
    enum symptom symptom;
    uint32_t row, values; /* of the example; how many were compared */
    const char *example;
};

static inline bool is_fault(enum symptom symptom)
{
    return symptom > SYMPTOM_UNTRIED;
}

/* It takes the other tests of the kernel along. */
static inline bool is_fatal(enum symptom symptom)
{
    return is_fault(symptom) && symptom <= SYMPTOM_NO_RESULT;
}

/* Whether two symptoms may be of one fault. */
bool are_alike(enum symptom a, enum symptom b);
/* One judgement for each test. The examples live in `arena`. */
void trial_judge(const struct trial *trial, struct span buffer, struct arena *arena,
                 struct judgement *judgements);
/* A probe file of at most 25 lines. */
void add_probe_text(struct text *text, const struct trial *trial, const char *summary);

enum {
    UNWRITTEN = 0x55 /* what the bytes of a formula's results start as */
};
