/* From an exact real number to the floats that may stand for it. */
#include "cli/evaluate/parts.h"

#include <math.h>

mpfr_rnd_t direction_of(enum rounding rounding, mpfr_rnd_t by_default)
{
    static const mpfr_rnd_t DIRECTIONS[] = {MPFR_RNDN, MPFR_RNDZ, MPFR_RNDU, MPFR_RNDD};
    return rounding ? DIRECTIONS[rounding - 1] : by_default;
}

bool may_flush(const struct call *call, struct spv_shape type)
{
    return type.kind == SPV_FLOAT && (type.bits < 64 || call->dialect == DIALECT_SHADER);
}

/* Of the last place, for a number of `digits` in the range of `format`. */
static long ulp_exponent(mpfr_srcptr value, const struct float_format *format, int digits)
{
    long exponent = mpfr_regular_p(value) ? mpfr_get_exp(value) - 1 : format->lowest_exponent;
    exponent = exponent < format->lowest_exponent ? format->lowest_exponent : exponent;
    return (exponent > format->highest_exponent ? format->highest_exponent : exponent) - digits + 1;
}

double round_to_width(mpfr_srcptr exact, unsigned width, mpfr_rnd_t direction)
{
    if (width == 32)
        return mpfr_get_flt(exact, direction);
    if (width == 64 || !mpfr_regular_p(exact))
        return mpfr_get_d(exact, direction);

    const struct float_format *half = float_format(width);
    long last_place = ulp_exponent(exact, half, half->digits);
    MPFR_DECL_INIT(steps, PRECISION);
    mpfr_mul_2si(steps, exact, -last_place, MPFR_RNDZ);
    mpfr_rint(steps, steps, direction);
    double value = ldexp(mpfr_get_d(steps, MPFR_RNDZ), (int)last_place);
    if (fabs(value) <= half->largest)
        return value;
    bool stays_finite = direction == MPFR_RNDZ || direction == (value > 0 ? MPFR_RNDD : MPFR_RNDU);
    return copysign(stays_finite ? half->largest : INFINITY, value);
}

/* An end of the range, rounded inwards. One past the largest float lets in the infinity. */
static double range_end(mpfr_srcptr exact, mpfr_srcptr error, unsigned width, bool is_high)
{
    MPFR_DECL_INIT(end, PRECISION);
    (is_high ? mpfr_add : mpfr_sub)(end, exact, error, is_high ? MPFR_RNDU : MPFR_RNDD);
    double largest = float_format(width)->largest;
    if (mpfr_cmp_d(end, largest) > 0 || mpfr_cmp_d(end, -largest) < 0)
        return mpfr_signbit(end) ? -INFINITY : INFINITY;
    return round_to_width(end, width, is_high ? MPFR_RNDD : MPFR_RNDU);
}

static void allow_error(struct answer *answer, const struct call *call, mpfr_srcptr exact, double ulps,
                        double absolute)
{
    unsigned width = call->result.bits;
    /* Vulkan asks no more of a double than of a float. */
    const struct float_format *format =
        float_format(call->dialect == DIALECT_SHADER && width == 64 ? 32 : width);
    MPFR_DECL_INIT(error, PRECISION);
    mpfr_set_d(error, ulps, MPFR_RNDU);
    mpfr_mul_2si(error, error, ulp_exponent(exact, format, format->digits), MPFR_RNDU);
    mpfr_add_d(error, error, absolute, MPFR_RNDU);
    answer_widen(answer, width, range_end(exact, error, width, false));
    answer_widen(answer, width, range_end(exact, error, width, true));
    if (format != float_format(width) && fabs(mpfr_get_d(exact, MPFR_RNDN)) > format->largest)
        *answer = left_open(*answer);
}

struct answer bounded(const struct call *call, mpfr_srcptr exact, double ulps, double absolute)
{
    unsigned width = call->result.bits;
    bool is_shader = call->dialect == DIALECT_SHADER;
    double ideal = round_to_width(exact, width, direction_of(call->rounding, MPFR_RNDN));
    struct answer answer = exactly(float_bits(ideal, width));
    if (isnan(ideal))
        answer_widen(&answer, width, NAN);
    /* OpenCL prescribes the results that are exactly zero, infinite or NaN. */
    if (!mpfr_number_p(exact) || (mpfr_zero_p(exact) && !is_shader && absolute == 0))
        return answer;

    if (ulps > 0 || absolute > 0)
        allow_error(&answer, call, exact, ulps, absolute);
    /* Vulkan may round either way. OpenCL may round halves towards zero, or compute with floats in their
     * place. */
    if (!call->rounding && (is_shader || (width == 16 && !(call->instruction->flags & STORES)))) {
        answer_widen(&answer, width, round_to_width(exact, width, MPFR_RNDZ));
        answer_widen(&answer, width, round_to_width(exact, width, MPFR_RNDA));
    }

    double tiniest = float_format(width)->tiniest_normal;
    bool is_tiny = fabs(mpfr_get_d(exact, MPFR_RNDZ)) < tiniest ||
                   (answer.certainty == ANSWER_BOUNDED && answer.low < tiniest && answer.high > -tiniest);
    if (is_tiny && may_flush(call, call->result)) {
        answer_widen(&answer, width, 0.0);
        answer_widen(&answer, width, -0.0);
    }
    return answer;
}
