/* The numbers in a probe's `input` and `right` lines, as the bytes of a buffer. */
#pragma once

#include "engine/base/words.h"

enum {
    VALUES_SIZE_LIMIT = 1024 * 1024
};

struct values {
    struct span bytes;
    const char *types; /* one letter for each value */
};

struct values_reader {
    struct text bytes, types;
    char type; /* of the next value; 0 stands for 'i' */
};

/* Adds what is wrong with the line to `problem`, and returns false. */
bool values_read(struct values_reader *reader, struct span line, struct text *problem);
void values_reader_free(struct values_reader *reader);
/* Whether `buffer` starts with these values. Any NaN is as good as another. */
bool values_match(const struct values *values, struct span buffer);
/* Adds the start of `buffer`, as many values as `values` has and in their types. */
void values_add_text(const struct values *values, struct span buffer, struct text *text);
