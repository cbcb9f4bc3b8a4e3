/* A formula is a term of calls, constants and operands. This finds rows of operands for which it is defined,
 * and their right answers. */
#pragma once

#include "cli/hunt/kinds/test.h"

struct operands {
    const struct term *terms[OPERAND_LIMIT]; /* by number; NULL where there is none */
};

/* How unusual the floats among some operands are. */
enum oddity {
    ODDITY_NONE,
    ODDITY_EXTREME,
    ODDITY_INFINITE,
    ODDITY_NAN,
};

struct sample {
    uint64_t *operands[OPERAND_LIMIT];
    struct answer *answers;
    enum oddity oddity;
};

struct rows {
    struct operands operands;
    struct sample *samples;
    unsigned count;  /* 0 if the formula seems to be defined nowhere */
    bool is_by_lane; /* a sample is one component, and passes through every lane */
};

struct operands operands_of(const struct term *formula);
struct rows sample_rows(struct arena *arena, const struct test *test);
/* The sample behind a component of a row, and that component's place in it. */
const struct sample *sample_at(const struct rows *rows, uint32_t row, unsigned *lane);
/* False if some component is not promised. `values` has the components of each operand. */
bool evaluate_formula(const struct term *formula, uint64_t *const *values, struct answer *result,
                      unsigned lanes);

const struct term *term_operand(struct arena *arena, unsigned number, struct spv_shape type,
                                struct purpose purpose);
/* Turns bools into integers that can be stored. */
const struct term *storable(struct arena *arena, enum dialect dialect, const struct term *formula);
/* A copy in which `old` is `replacement`. */
const struct term *term_replace(struct arena *arena, const struct term *term, const struct term *old,
                                const struct term *replacement);
