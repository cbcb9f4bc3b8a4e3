/* The numbers in a probe's `input` and `right` lines, as the bytes of a buffer. */
#pragma once

#include "engine/base/words.h"

enum {
    VALUES_SIZE_LIMIT = 1024 * 1024
};

/* What a value of `right` may be, besides its own bits. */
struct leeway {
    bool is_any, is_range, allows_nan;
    double high; /* the value itself is the low end */
};

struct values {
    struct span bytes;
    const char *types;            /* one letter for each value */
    const struct leeway *leeways; /* one for each value, or NULL */
    double ulp, absolute;         /* a float may be off by the larger of the two */
};

struct values_reader {
    struct text bytes, types, leeways;
    bool takes_leeways;
    char type; /* of the next value; 0 stands for 'i' */
};

/* Adds what is wrong with the line to `problem`, and returns false. */
bool values_read(struct values_reader *reader, struct span line, struct text *problem);
void values_reader_free(struct values_reader *reader);
/* Whether `buffer` starts with these values. Any NaN is as good as another. */
bool values_match(const struct values *values, struct span buffer);
/* Adds the start of `buffer`, as many values as `values` has and in their types. Its own bytes are shown
 * with their ranges. */
void values_add_text(const struct values *values, struct span buffer, struct text *text);
