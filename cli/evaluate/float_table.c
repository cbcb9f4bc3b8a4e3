/* Operators and OpenCL's built-ins on floats. The bounds are those of the full profile for `float`. Those for
 * `double` and `half` are the same or tighter. */
#include "cli/evaluate/instruction.h"

#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

#define CL(name) "OpenCL." name, name
#define UNARY(name, function, ulps)                      \
    {                                                    \
        CL(name), "T:T", FLOATS, REAL, 0, ulps, function \
    }
#define BINARY(name, function, ulps)                                  \
    {                                                                 \
        CL(name), "T:TT", FLOATS, REAL, 0, ulps, .binary = (function) \
    }
#define COARSE(name, function, limit)                                                             \
    {                                                                                             \
        CL("half_" name), "T:T", FLOAT, REAL, 0, 8192, function, .low = -(limit), .high = (limit) \
    }
#define ORDER(name, symbol, function, orders)                                                    \
    {"FOrd" name, "%0 " symbol " %1", "B:TT", FLOATS, REAL_COMPARE, CHAINS, .detail = (orders)}, \
        {NULL, function, "B:TT", FLOATS, REAL_COMPARE, .detail = (orders)},                      \
    {                                                                                            \
        "FUnord" name, NULL, "B:TT", FLOATS, REAL_COMPARE, .detail = (orders) | UNORDERED        \
    }
#define VECTORS (~3u)
#define UP_TO_4 0x1e

static const struct instruction ROWS[] = {
    {"FAdd", "%0 + %1", "T:TT", FLOATS, REAL, CHAINS, .binary = mpfr_add},
    {"FSub", "%0 - %1", "T:TT", FLOATS, REAL, CHAINS, .binary = mpfr_sub},
    {"FMul", "%0 * %1", "T:TT", FLOATS, REAL, CHAINS, .binary = mpfr_mul},
    {"FDiv", "%0 / %1", "T:TT", FLOATS, REAL, ROUNDED_AT_64 | CHAINS, 2.5f, .binary = mpfr_div},
    {"FNegate", "-%0", "T:T", FLOATS, REAL, CHAINS, 0, mpfr_neg},
    {"VectorTimesScalar", "%0 * %1", "T:Tt", FLOATS, REAL, .binary = mpfr_mul, .sizes = VECTORS},
    {"FRem", NULL, "T:TT", FLOAT | DOUBLE, LOOSE_REMAINDER, 0, 8},
    {"FMod", NULL, "T:TT", FLOAT | DOUBLE, LOOSE_MODULO, 0, 8},
    {"QuantizeToF16", NULL, "T:T", FLOAT, QUANTIZE, NOT_IN_KERNELS},

    ORDER("Equal", "==", "isequal", EQUAL),
    ORDER("LessThan", "<", "isless", LESS),
    ORDER("LessThanEqual", "<=", "islessequal", LESS | EQUAL),
    ORDER("GreaterThan", ">", "isgreater", GREATER),
    ORDER("GreaterThanEqual", ">=", "isgreaterequal", GREATER | EQUAL),
    {"FOrdNotEqual", "islessgreater", "B:TT", FLOATS, REAL_COMPARE, .detail = LESS | GREATER},
    {"FUnordNotEqual", "%0 != %1", "B:TT", FLOATS, REAL_COMPARE, CHAINS, .detail = ~EQUAL},
    {NULL, "isnotequal", "B:TT", FLOATS, REAL_COMPARE, .detail = ~EQUAL},
    {"Ordered", "isordered", "B:TT", FLOATS, REAL_COMPARE, NOT_IN_SHADERS, .detail = ~UNORDERED},
    {"Unordered", "isunordered", "B:TT", FLOATS, REAL_COMPARE, NOT_IN_SHADERS, .detail = UNORDERED},
    {"IsNan", "isnan", "B:T", FLOATS, CLASSIFY, .detail = CLASS_NAN},
    {"IsInf", "isinf", "B:T", FLOATS, CLASSIFY, .detail = CLASS_INFINITE},
    {"IsFinite", "isfinite", "B:T", FLOATS, CLASSIFY, NOT_IN_SHADERS, .detail = CLASS_NORMAL | CLASS_SMALL},
    {"IsNormal", "isnormal", "B:T", FLOATS, CLASSIFY, NOT_IN_SHADERS, .detail = CLASS_NORMAL},
    {"SignBitSet", "signbit", "B:T", FLOATS, SIGN_BIT, NOT_IN_SHADERS},

    UNARY("acos", mpfr_acos, 4),
    UNARY("acosh", mpfr_acosh, 4),
    UNARY("acospi", mpfr_acospi, 5),
    UNARY("asin", mpfr_asin, 4),
    UNARY("asinh", mpfr_asinh, 4),
    UNARY("asinpi", mpfr_asinpi, 5),
    UNARY("atan", mpfr_atan, 5),
    UNARY("atanh", mpfr_atanh, 5),
    UNARY("atanpi", mpfr_atanpi, 5),
    UNARY("cbrt", mpfr_cbrt, 2),
    UNARY("cos", mpfr_cos, 4),
    UNARY("cosh", mpfr_cosh, 4),
    UNARY("cospi", mpfr_cospi, 4),
    UNARY("erf", mpfr_erf, 16),
    UNARY("erfc", mpfr_erfc, 16),
    UNARY("exp", mpfr_exp, 3),
    UNARY("exp2", mpfr_exp2, 3),
    UNARY("exp10", mpfr_exp10, 3),
    UNARY("expm1", mpfr_expm1, 3),
    UNARY("log", mpfr_log, 3),
    UNARY("log2", mpfr_log2, 3),
    UNARY("log10", mpfr_log10, 3),
    UNARY("log1p", mpfr_log1p, 2),
    UNARY("rsqrt", mpfr_rec_sqrt, 2),
    UNARY("sin", mpfr_sin, 4),
    UNARY("sinh", mpfr_sinh, 4),
    UNARY("sinpi", mpfr_sinpi, 4),
    UNARY("tan", mpfr_tan, 5),
    UNARY("tanh", mpfr_tanh, 5),
    UNARY("tanpi", mpfr_tanpi, 6),
    UNARY("tgamma", mpfr_gamma, 16),
    BINARY("atan2", mpfr_atan2, 6),
    BINARY("atan2pi", mpfr_atan2pi, 6),
    BINARY("fdim", mpfr_dim, 0),
    BINARY("fmod", mpfr_fmod, 0),
    BINARY("hypot", mpfr_hypot, 4),
    BINARY("pow", mpfr_pow, 16),
    BINARY("powr", mpfr_powr, 16),
    BINARY("remainder", mpfr_remainder, 0),
    {CL("sqrt"), "T:T", FLOATS, REAL, ROUNDED_AT_64, 3, mpfr_sqrt},
    {CL("fabs"), "T:T", FLOATS, REAL, CHAINS, 0, mpfr_abs},
    {CL("ceil"), "T:T", FLOATS, ROUND, CHAINS, .detail = MPFR_RNDU},
    {CL("floor"), "T:T", FLOATS, ROUND, CHAINS, .detail = MPFR_RNDD},
    {CL("trunc"), "T:T", FLOATS, ROUND, CHAINS, .detail = MPFR_RNDZ},
    {CL("rint"), "T:T", FLOATS, ROUND, CHAINS, .detail = MPFR_RNDN},
    {CL("round"), "T:T", FLOATS, ROUND, CHAINS, .detail = MPFR_RNDNA},
    {CL("copysign"), "T:TT", FLOATS, COPY_SIGN, CHAINS},
    {CL("fma"), "T:TTT", FLOATS, FMA, CHAINS},
    {CL("mad"), "T:TTT", FLOAT, LOOSE_FMA, 0, 4},
    {CL("fmin"), "T:TT", FLOATS, REAL_MIN, ANY_ZERO | CHAINS},
    {CL("fmax"), "T:TT", FLOATS, REAL_MAX, ANY_ZERO | CHAINS},
    {NULL, "fmin", "T:Tt", FLOATS, REAL_MIN, ANY_ZERO, .sizes = VECTORS},
    {NULL, "fmax", "T:Tt", FLOATS, REAL_MAX, ANY_ZERO, .sizes = VECTORS},
    {CL("minmag"), "T:TT", FLOATS, MIN_SIZE, ANY_ZERO},
    {CL("maxmag"), "T:TT", FLOATS, MAX_SIZE, ANY_ZERO},
    {CL("ldexp"), "T:TN", FLOATS, SCALE},
    {NULL, "ldexp", "T:Tn", FLOATS, SCALE, .sizes = VECTORS},
    {CL("pown"), "T:TN", FLOATS, POWER_N, 0, 16},
    {CL("rootn"), "T:TN", FLOATS, ROOT_N, 0, 16},
    {CL("logb"), "T:T", FLOATS, LOG_B, ANY_ZERO},
    {CL("ilogb"), "N:T", FLOATS, LOG_B},
    {CL("nextafter"), "T:TT", FLOATS, NEXT_AFTER},
    {CL("nan"), "T:U", FLOATS, MAKE_NAN},
    {CL("fract"), "T:T/T", FLOATS, FRACTION},
    {CL("fract"), "T:T/T", FLOATS, ROUND, SECOND, .detail = MPFR_RNDD},
    {CL("modf"), "T:T/T", FLOATS, FRACTION_WITH_SIGN},
    {CL("modf"), "T:T/T", FLOATS, ROUND, SECOND, .detail = MPFR_RNDZ},
    {CL("frexp"), "T:T/N", FLOATS, MANTISSA},
    {CL("frexp"), "N:T/T", FLOATS, EXPONENT, SECOND},
    {CL("sincos"), "T:T/T", FLOATS, REAL, 0, 4, mpfr_sin},
    {CL("sincos"), "T:T/T", FLOATS, REAL, SECOND, 4, mpfr_cos},
    {CL("remquo"), "T:TT/N", FLOATS, REAL, .binary = mpfr_remainder},
    {CL("remquo"), "N:TT/T", FLOATS, QUOTIENT, SECOND},
    {CL("lgamma_r"), "N:T/T", FLOATS, GAMMA_SIGN, SECOND | FINITE},

    COARSE("sin", mpfr_sin, 65536),
    COARSE("cos", mpfr_cos, 65536),
    COARSE("tan", mpfr_tan, 65536),
    COARSE("exp", mpfr_exp, 0),
    COARSE("exp2", mpfr_exp2, 0),
    COARSE("exp10", mpfr_exp10, 0),
    COARSE("log", mpfr_log, 0),
    COARSE("log2", mpfr_log2, 0),
    COARSE("log10", mpfr_log10, 0),
    COARSE("sqrt", mpfr_sqrt, 0),
    COARSE("rsqrt", mpfr_rec_sqrt, 0),
    {CL("half_recip"), "T:T", FLOAT, RECIPROCAL, 0, 8192},
    {CL("half_divide"), "T:TT", FLOAT, REAL, 0, 8192, .binary = mpfr_div},
    {CL("half_powr"), "T:TT", FLOAT, REAL, 0, 8192, .binary = mpfr_powr},

    {"OpenCL.fmin_common", "min", "T:TT", FLOATS, REAL_MIN, ANY_ZERO | FINITE},
    {"OpenCL.fmax_common", "max", "T:TT", FLOATS, REAL_MAX, ANY_ZERO | FINITE},
    {"OpenCL.fclamp", "clamp", "T:TTT", FLOATS, REAL_CLAMP, ANY_ZERO | CHAINS},
    {CL("degrees"), "T:T", FLOATS, DEGREES, ANY_ZERO, 2},
    {CL("radians"), "T:T", FLOATS, RADIANS, ANY_ZERO, 2},
    {CL("sign"), "T:T", FLOATS, REAL_SIGN, CHAINS},
    {CL("step"), "T:TT", FLOATS, STEP, ANY_ZERO},
    {CL("mix"), "T:TTT", FLOAT, MIX, 0, 16384},
    {CL("smoothstep"), "T:TTT", FLOAT, SMOOTH_STEP, 0, 256},
    {NULL, "min", "T:Tt", FLOATS, REAL_MIN, ANY_ZERO | FINITE, .sizes = VECTORS},
    {NULL, "max", "T:Tt", FLOATS, REAL_MAX, ANY_ZERO | FINITE, .sizes = VECTORS},
    {NULL, "clamp", "T:Ttt", FLOATS, REAL_CLAMP, ANY_ZERO, .sizes = VECTORS},
    {NULL, "step", "T:tT", FLOATS, STEP, ANY_ZERO, .sizes = VECTORS},
    {NULL, "mix", "T:TTt", FLOAT, MIX, 0, 16384, .sizes = VECTORS},
    {NULL, "smoothstep", "T:ttT", FLOAT, SMOOTH_STEP, 0, 256, .sizes = VECTORS},

    {"Dot", NULL, "t:TT", FLOATS, DOT, 0, 16, .sizes = UP_TO_4 & VECTORS},
    {NULL, "dot", "t:TT", FLOATS, DOT, 0, 16, .sizes = UP_TO_4},
    {CL("cross"), "T:TT", FLOATS, CROSS, 0, 4, .sizes = 1 << 3 | 1 << 4},
    {CL("length"), "t:T", FLOATS, LENGTH, 0, 32, .sizes = UP_TO_4},
    {CL("distance"), "t:TT", FLOATS, DISTANCE, 0, 64, .sizes = UP_TO_4},
    {CL("normalize"), "T:T", FLOATS, NORMALIZE, 0, 16, .sizes = UP_TO_4},
    {CL("fast_length"), "t:T", FLOAT, LENGTH, 0, 2 * 8200, .sizes = UP_TO_4},
    {CL("fast_distance"), "t:TT", FLOAT, DISTANCE, 0, 4 * 8200, .sizes = UP_TO_4},
    {CL("fast_normalize"), "T:T", FLOAT, NORMALIZE, 0, 8200, .sizes = UP_TO_4},
};

const struct instructions FLOAT_INSTRUCTIONS = {ROWS, COUNT_OF(ROWS)};
