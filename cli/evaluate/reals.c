#include "cli/evaluate/parts.h"

#include <math.h>

enum {
    QUOTIENT_LIMIT = 128 /* remquo promises seven bits */
};

static struct answer real(const struct call *call, double value)
{
    MPFR_DECL_INIT(exact, PRECISION);
    mpfr_set_d(exact, value, MPFR_RNDN);
    return bounded(call, exact, 0, 0);
}

static struct answer either_zero(const struct call *call)
{
    struct answer answer = exactly(0);
    answer_widen(&answer, call->result.bits, -0.0);
    return answer;
}

static struct answer whole(const struct call *call, int64_t value)
{
    return exactly(spv_low_bits((uint64_t)value, call->result.bits));
}

static double rounded(double value, mpfr_rnd_t direction)
{
    return direction == MPFR_RNDU    ? ceil(value)
           : direction == MPFR_RNDD  ? floor(value)
           : direction == MPFR_RNDZ  ? trunc(value)
           : direction == MPFR_RNDNA ? round(value)
                                     : rint(value);
}

static struct answer to_integer(const struct call *call, double value)
{
    bool is_signed = counts_as_signed(call->instruction->second_types, call->result);
    unsigned bits = call->result.bits;
    double limit = ldexp(1, (int)bits - is_signed), lowest = is_signed ? -limit : 0;
    value = rounded(value, direction_of(call->rounding, MPFR_RNDZ));
    if (value >= lowest && value < limit)
        return is_signed ? whole(call, (int64_t)value) : exactly((uint64_t)value);
    if (!(call->instruction->flags & SATURATES))
        return undefined();
    return value > 0 ? exactly(spv_low_bits(UINT64_MAX, bits - is_signed))
                     : whole(call, isnan(value) ? 0 : (int64_t)lowest);
}

static struct answer next_after(const struct call *call, uint64_t bits, double x, double y)
{
    unsigned width = call->result.bits;
    if (isnan(x) || isnan(y) || x == y)
        return real(call, isnan(x) ? x : y);
    uint64_t next = x == 0 ? float_bits(copysign(0, y), width) + 1 : (y > x) == (x > 0) ? bits + 1 : bits - 1;
    bool is_tiny = fabs(float_value(next, width)) < float_format(width)->tiniest_normal;
    return is_tiny && may_flush(call, call->result) ? left_open(exactly(next)) : exactly(next);
}

static struct answer fraction(const struct call *call, double x)
{
    if (x == 0 || !isfinite(x))
        return real(call, isnan(x) ? x : copysign(0, x));
    MPFR_DECL_INIT(exact, PRECISION);
    mpfr_set_d(exact, x, MPFR_RNDN);
    mpfr_sub_d(exact, exact, floor(x), MPFR_RNDZ);
    double below_1 = 1 - ldexp(1, -float_format(call->result.bits)->digits);
    if (call->dialect != DIALECT_SHADER && mpfr_cmp_d(exact, below_1) > 0)
        return real(call, below_1);
    return bounded(call, exact, 0, 0);
}

static struct answer quotient(const struct call *call, double x, double y)
{
    int low_bits;
    if (isnan(remquo(x, y, &low_bits)))
        return exactly(0);
    if (fabs(x / y) >= QUOTIENT_LIMIT - 1)
        return undefined();
    return whole(call, isinf(y) ? 0 : llrintl(((long double)x - remainder(x, y)) / y));
}

static struct answer logarithm_b(const struct call *call, double x)
{
    if (call->result.kind == SPV_FLOAT)
        return real(call, logb(x));
    /* FP_ILOGB0 and FP_ILOGBNAN are the implementation's. */
    return x == 0 || isnan(x) ? undefined() : whole(call, ilogb(x));
}

static struct answer quantize(const struct call *call, double x)
{
    struct call to_half = *call;
    to_half.result.bits = 16;
    struct answer half = real(&to_half, x), answer = real(call, float_value(half.bits, 16));
    if (half.certainty == ANSWER_BOUNDED) {
        answer_widen(&answer, call->result.bits, half.low);
        answer_widen(&answer, call->result.bits, half.high);
    }
    return answer;
}

/* Leaves the value cut towards zero, and returns MPFR's sign of the error. */
static int calculate(const struct call *call, mpfr_ptr value, const uint64_t *operands, const double *x)
{
    const struct instruction *instruction = call->instruction;
    MPFR_DECL_INIT(a, 64);
    MPFR_DECL_INIT(b, 64);
    MPFR_DECL_INIT(c, PRECISION);
    mpfr_set_d(a, x[0], MPFR_RNDN);
    mpfr_set_d(b, x[1], MPFR_RNDN);
    mpfr_set_d(c, x[2], MPFR_RNDN);
    long n = call->count > 1 ? spv_sign_extend(operands[1], call->operands[1].bits) : 0;
    switch (instruction->meaning) {
    case FMA:
        return mpfr_fma(value, a, b, c, MPFR_RNDZ);
    case RECIPROCAL:
        return mpfr_ui_div(value, 1, a, MPFR_RNDZ);
    case DEGREES:
    case RADIANS:
        mpfr_const_pi(c, MPFR_RNDN);
        mpfr_div_ui(c, c, 180, MPFR_RNDN);
        return (instruction->meaning == DEGREES ? mpfr_div : mpfr_mul)(value, a, c, MPFR_RNDZ);
    case SCALE:
        return mpfr_mul_2si(value, a, n, MPFR_RNDZ);
    case POWER_N:
        return mpfr_pow_si(value, a, n, MPFR_RNDZ);
    case ROOT_N:
        return mpfr_rootn_si(value, a, n, MPFR_RNDZ);
    case TO_FLOAT:
        if (call->operands[0].kind == SPV_FLOAT)
            return mpfr_set(value, a, MPFR_RNDZ);
        if (instruction->types == SIGNED)
            return mpfr_set_si(value, spv_sign_extend(operands[0], call->operands[0].bits), MPFR_RNDZ);
        return mpfr_set_ui(value, operands[0], MPFR_RNDZ);
    default:
        /* MPFR 4.2.0 takes powr(1, NaN) for 1. */
        if (instruction->binary == mpfr_powr && isnan(x[1]))
            return mpfr_set(value, b, MPFR_RNDZ);
        return instruction->unary ? instruction->unary(value, a, MPFR_RNDZ)
                                  : instruction->binary(value, a, b, MPFR_RNDZ);
    }
}

/* Where Vulkan's tables and GLSL.std.450 give no bound. */
static bool is_outside_shader_domain(const struct call *call, const uint64_t *operands, const double *x)
{
    const struct instruction *instruction = call->instruction;
    const struct float_format *format = float_format(call->result.bits);
    double tiniest = float_format(call->result.bits == 16 ? 16 : 32)->tiniest_normal;
    if (instruction->binary == mpfr_div)
        return fabs(x[1]) < tiniest || fabs(x[1]) > 1 / tiniest || (x[0] != 0 && fabs(x[0]) < tiniest) ||
               fabs(x[0]) > 4 / tiniest;
    if (instruction->binary == mpfr_atan2)
        return fmin(fabs(x[0]), fabs(x[1])) < tiniest || fmax(fabs(x[0]), fabs(x[1])) > 1 / tiniest;
    if (instruction->meaning == SCALE)
        return spv_sign_extend(operands[1], call->operands[1].bits) > format->highest_exponent + 1;
    return instruction->bound == BOUND_INHERITED && call->result.bits == 16;
}

static struct answer approximation(const struct call *call, const uint64_t *operands, const double *x)
{
    const struct instruction *instruction = call->instruction;
    MPFR_DECL_INIT(exact, PRECISION);
    /* An odd last bit stands for all that was cut, so that a second rounding is still right. */
    if (calculate(call, exact, operands, x) && mpfr_number_p(exact) && mpfr_min_prec(exact) < PRECISION)
        (mpfr_signbit(exact) ? mpfr_nextbelow : mpfr_nextabove)(exact);

    unsigned width = call->result.bits;
    bool is_shader = call->dialect == DIALECT_SHADER, is_half = width == 16;
    double ulps = instruction->ulps, absolute = 0;
    if (instruction->flags & ROUNDED_AT_64 && width == 64 && !is_shader)
        ulps = 0;
    if (is_shader && is_half && ulps > 8)
        ulps = 5;
    if (instruction->bound == BOUND_EXP)
        ulps = 3 + 2 * fabs(x[0]);
    else if (instruction->bound == BOUND_LOG && x[0] >= 0.5 && x[0] <= 2)
        absolute = is_half ? 0x1p-7 : 0x1p-21;
    else if (instruction->bound == BOUND_SINE)
        absolute = is_half ? 0x1p-7 : 0x1p-11;
    else if (instruction->bound == BOUND_INHERITED)
        absolute = 0x1p-7 * (1 + fabs(mpfr_get_d(exact, MPFR_RNDN)));

    struct answer answer = bounded(call, exact, ulps, absolute);
    if (is_shader && instruction->meaning == SCALE &&
        spv_sign_extend(operands[1], call->operands[1].bits) < float_format(width)->lowest_exponent) {
        answer_widen(&answer, width, 0.0);
        answer_widen(&answer, width, -0.0);
    }
    /* Neither C99 nor OpenCL says which infinity rsqrt(-0) is. */
    bool is_open = (instruction->unary == mpfr_rec_sqrt && x[0] == 0 && signbit(x[0])) ||
                   (is_shader && is_outside_shader_domain(call, operands, x));
    return is_open ? left_open(answer) : answer;
}

static struct answer exact_result(const struct call *call, const uint64_t *operands, const double *x)
{
    const struct instruction *instruction = call->instruction;
    unsigned width = call->operands[0].bits;
    int exponent = 0, sign = 0;
    switch (instruction->meaning) {
    case REAL_MIN:
        return real(call, fmin(x[0], x[1]));
    case REAL_MAX:
        return real(call, fmax(x[0], x[1]));
    case REAL_CLAMP:
        return x[1] <= x[2] ? real(call, fmin(fmax(x[0], x[1]), x[2])) : undefined();
    case MIN_SIZE:
        return real(call, fabs(x[0]) < fabs(x[1]) ? x[0] : fabs(x[1]) < fabs(x[0]) ? x[1] : fmin(x[0], x[1]));
    case MAX_SIZE:
        return real(call, fabs(x[0]) > fabs(x[1]) ? x[0] : fabs(x[1]) > fabs(x[0]) ? x[1] : fmax(x[0], x[1]));
    case REAL_SIGN:
        return isnan(x[0]) ? either_zero(call) : real(call, copysign(x[0] != 0, x[0]));
    case STEP:
        return real(call, !(x[1] < x[0]));
    case REAL_COMPARE:
        sign = x[0] < x[1] ? LESS : x[0] > x[1] ? GREATER : x[0] == x[1] ? EQUAL : UNORDERED;
        return exactly((instruction->detail & sign) != 0);
    case CLASSIFY:
        sign = isnan(x[0])                                        ? CLASS_NAN
               : isinf(x[0])                                      ? CLASS_INFINITE
               : fabs(x[0]) < float_format(width)->tiniest_normal ? CLASS_SMALL
                                                                  : CLASS_NORMAL;
        return exactly((instruction->detail & sign) != 0);
    case SIGN_BIT:
        return exactly(operands[0] >> (width - 1));
    case COPY_SIGN:
        return real(call, copysign(x[0], operands[1] >> (width - 1) ? -1 : 1));
    case ROUND:
        return real(call, rounded(x[0], (mpfr_rnd_t)instruction->detail));
    case ROUND_EITHER_WAY:
        return fabs(x[0] - rint(x[0])) == 0.5 ? left_open(real(call, rint(x[0]))) : real(call, rint(x[0]));
    case FRACTION:
        return fraction(call, x[0]);
    case FRACTION_WITH_SIGN:
        return real(call, copysign(isinf(x[0]) ? 0 : x[0] - trunc(x[0]), x[0]));
    case MANTISSA:
        return real(call, frexp(x[0], &exponent));
    case EXPONENT:
        frexp(isfinite(x[0]) ? x[0] : 0, &exponent);
        return whole(call, exponent);
    case LOG_B:
        return logarithm_b(call, x[0]);
    case QUOTIENT:
        return quotient(call, x[0], x[1]);
    case GAMMA_SIGN:
        /* Versions of the specification differ at the poles. */
        if (x[0] <= 0 && x[0] == floor(x[0]))
            return undefined();
        return whole(call, x[0] < 0 && fmod(floor(x[0]), 2) != 0 ? -1 : 1);
    case NEXT_AFTER:
        return next_after(call, operands[0], x[0], x[1]);
    case MAKE_NAN:
        return real(call, NAN);
    case QUANTIZE:
        return quantize(call, x[0]);
    case TO_INTEGER:
        return to_integer(call, x[0]);
    default:
        return approximation(call, operands, x);
    }
}

struct answer compute_real(const struct call *call, const uint64_t *operands)
{
    const struct instruction *instruction = call->instruction;
    double x[MAX_OPERANDS] = {0};
    bool is_open = false;
    for (unsigned i = 0; i < call->count; i++) {
        if (call->operands[i].kind != SPV_FLOAT)
            continue;
        x[i] = float_value(operands[i], call->operands[i].bits);
        is_open |= instruction->flags & FINITE && !isfinite(x[i]);
        is_open |=
            instruction->low < instruction->high && !(x[i] >= instruction->low && x[i] <= instruction->high);
    }
    struct answer answer = exact_result(call, operands, x);
    return is_open ? left_open(answer) : answer;
}
