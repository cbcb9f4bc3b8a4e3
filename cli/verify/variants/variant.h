/* Changes to a launch that keep its meaning, or take away a freedom that the specification gives to drivers.
 */
#pragma once

#include "cli/verify/analysis/traits.h"

struct variant {
    /* A strict build has no contraction and no relaxed arithmetic, and gets the same from each inexact
     * built-in on every correct driver. A built-in that is off by more than its bound keeps its wrong result.
     */
    uint32_t strict_bits; /* 0 for a plain build; else how many bits of a double built-in's result are kept */
    uint32_t lacks_doubles;  /* in a strict build: some side has none to compute floats with */
    uint32_t loose_division; /* in a strict build: some side cannot round it correctly */

    uint32_t local_size;      /* a limit, for a launch that leaves its local size to the driver */
    uint32_t subgroup_size;   /* source only */
    uint32_t is_reversed;     /* source only: work-items and groups count down */
    uint32_t is_shaken;       /* the floats in its buffers are off by a few units in the last place */
    uint32_t has_full_fences; /* source only: each barrier orders global and local memory */
    uint32_t repeat;          /* changes nothing, and tells runs apart */
};

enum audience {
    FOR_ITS_DRIVER,
    FOR_OTHER_DRIVER,   /* which gets only standard options, and is asked for the arguments' types */
    FOR_OTHER_STANDARD, /* the same, with OpenCL C 2.0 for 3.0 or the reverse: few drivers take both */
    FOR_OCLGRIND,
};

/* It lives in `arena`. `traits` may be NULL for the plain variant. */
struct launch vary_launch(struct arena *arena, const struct launch *launch, const struct traits *traits,
                          const struct variant *variant, enum audience audience);
/* Whether the build lets a driver assume or change more than the rounding of a product. */
bool has_relaxed_math(const struct build *build);

/* For vary_launch: the strict form of one unit. */
void add_strict_source(struct text *text, struct span source, const char *options,
                       const struct variant *variant);
void add_strict_module(struct text *code, struct span given, const struct variant *variant);
/* Where a side has no doubles, a float built-in's result keeps this many bits. */
enum {
    STRICT_FLOAT_BITS = 12
};
