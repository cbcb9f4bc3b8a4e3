/* The evaluator's parts. They take exact operands. */
#pragma once

#include "cli/evaluate/compute.h"

/* Whether operands of this type count as signed: the instruction decides, if it takes only one sort. */
static inline bool counts_as_signed(unsigned types, struct spv_shape type)
{
    return types & SIGNED && (!(types & UNSIGNED) || type.is_signed);
}

struct answer compute_integer(const struct call *call, const uint64_t *operands);
struct answer compute_real(const struct call *call, const uint64_t *operands);
/* LOOSE_FMA to FACE_FORWARD. */
void compute_formula(const struct call *call, const struct answer *const *operands, struct answer *result,
                     unsigned lanes);

/* The floats of the result's type within `ulps` or `absolute` of `exact`; with neither, it is rounded. */
struct answer bounded(const struct call *call, mpfr_srcptr exact, double ulps, double absolute);
double round_to_width(mpfr_srcptr exact, unsigned width, mpfr_rnd_t direction);
mpfr_rnd_t direction_of(enum rounding rounding, mpfr_rnd_t by_default);
/* Only OpenCL's doubles must keep subnormal numbers. */
bool may_flush(const struct call *call, struct spv_shape type);

enum {
    PRECISION = 120
};
