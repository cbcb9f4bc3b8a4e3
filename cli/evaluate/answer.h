/* What the specifications allow as one component of a result. */
#pragma once

#include "engine/spirv/types.h"

enum certainty {
    ANSWER_EXACT,
    ANSWER_BOUNDED,   /* a float in a range, or a NaN of any bits */
    ANSWER_OPEN,      /* a driver may give anything, though IEEE 754 has a value for it */
    ANSWER_UNDEFINED, /* there is no value */
};

struct answer {
    uint64_t bits;    /* what an ideal device gives */
    double low, high; /* when bounded. -0 is below +0, and both are NaN if no number will do. */
    enum certainty certainty;
    bool may_be_nan;
};

static inline struct answer exactly(uint64_t bits)
{
    return (struct answer){.bits = bits};
}

static inline struct answer undefined(void)
{
    return (struct answer){.certainty = ANSWER_UNDEFINED};
}

static inline struct answer left_open(struct answer answer)
{
    if (answer.certainty < ANSWER_OPEN)
        answer.certainty = ANSWER_OPEN;
    return answer;
}

static inline bool is_promised(const struct answer *answer)
{
    return answer->certainty < ANSWER_OPEN;
}

/* `type` is a scalar's or a vector's. Any NaN is as good as another. */
bool answer_allows(const struct answer *answer, struct spv_shape type, uint64_t bits);
/* Also allows `value`, and every float between. */
void answer_widen(struct answer *answer, unsigned width, double value);
void answer_join(struct answer *answer, struct spv_shape type, const struct answer *other);

/* Floats of 16, 32 and 64 bits. */
struct float_format {
    int digits;                            /* with the leading one */
    int lowest_exponent, highest_exponent; /* of normal numbers */
    double tiniest_normal, largest;
};
const struct float_format *float_format(unsigned width);
double float_value(uint64_t bits, unsigned width);
/* Rounds to the nearest. */
uint64_t float_bits(double value, unsigned width);
bool is_subnormal(double value, unsigned width);

/* Reads back as the same value, in a probe and in a message. */
void add_value_text(struct text *text, struct spv_shape type, uint64_t bits);
/* Such as "0.5..0.50000006". */
void add_answer_text(struct text *text, struct spv_shape type, const struct answer *answer);
