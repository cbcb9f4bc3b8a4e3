/* How far two results of one launch are apart. */
#pragma once

#include "cli/verify/analysis/traits.h"

enum likeness {
    LIKE_SAME,      /* but for padding */
    LIKE_REORDERED, /* in a kernel that uses an atomic's result */
    LIKE_OTHER_NANS,
    LIKE_CLOSE, /* floats differ, by what rounding commonly adds up to */
    LIKE_FAR,
};

enum {
    EXAMPLE_LIMIT = 8
};

struct example {
    size_t buffer, offset, size;
    char kind; /* as in a layout */
    size_t argument;
    int64_t index; /* of the value, counted from the argument in values of its size */
};

struct comparison {
    enum likeness likeness;
    size_t values, differing, far;
    size_t misrounded; /* of the close ones, those that no zero's sign or flushed denormal explains */
    struct example examples[EXAMPLE_LIMIT]; /* far ones, if there are any */
    size_t example_count;
};

/* A result that is not done is far from any other. */
struct comparison compare_results(const struct launch *launch, const struct traits *traits,
                                  const struct launch_result *found, const struct launch_result *wanted);
bool have_same_bits(const struct launch_result *a, const struct launch_result *b);
/* The example's value in this result. */
const char *example_value(const struct example *example, const struct launch_result *result);

/* A stretch of a buffer that one argument gives its meaning. */
struct stretch {
    size_t buffer, start, end;
    size_t argument, origin; /* where that points; the count of arguments for memory that none points to */
    const char *layout;
    size_t stride;
};

/* Moves to the next stretch of the launch's buffers, from a zeroed one; false after the last. */
bool next_stretch(const struct launch *launch, const struct traits *traits, struct stretch *stretch);
/* The kind and size of the value that starts at `offset`. Padding comes byte by byte. */
char value_at(const struct stretch *stretch, size_t offset, size_t *size);
