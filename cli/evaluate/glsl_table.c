/* GLSL.std.450, with Vulkan's bounds. Where one is "inherited" from a formula, a row has a wider one, for
 * operands on which every such formula is stable. */
#include "cli/evaluate/instruction.h"

#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

#define GLSL(name) "GLSL." name, NULL
#define INHERITED(name, function, lowest, highest)                                             \
    {                                                                                          \
        GLSL(name), "T:T", FLOAT, REAL, 0, 0, function, NULL, BOUND_INHERITED, lowest, highest \
    }
#define PACKING(name, lanes, limit)                                                               \
    {GLSL("Pack" name), "p:T", FLOAT, PACK, .sizes = 1 << (lanes), .detail = (limit)},            \
    {                                                                                             \
        GLSL("Unpack" name), "T:p", FLOAT, UNPACK, 0, 4, .sizes = 1 << (lanes), .detail = (limit) \
    }

static const struct instruction ROWS[] = {
    {GLSL("SAbs"), "T:T", SIGNED, ABS, CHAINS},
    {GLSL("SSign"), "T:T", SIGNED, SIGN, CHAINS},
    {GLSL("SMin"), "T:TT", SIGNED, MIN, CHAINS},
    {GLSL("UMin"), "T:TT", UNSIGNED, MIN, CHAINS},
    {GLSL("SMax"), "T:TT", SIGNED, MAX, CHAINS},
    {GLSL("UMax"), "T:TT", UNSIGNED, MAX, CHAINS},
    {GLSL("SClamp"), "T:TTT", SIGNED, CLAMP, CHAINS},
    {GLSL("UClamp"), "T:TTT", UNSIGNED, CLAMP, CHAINS},
    {GLSL("FindILsb"), "T:T", UNSIGNED, LOWEST_BIT, SHADERS_TAKE_32 | CHAINS},
    {GLSL("FindSMsb"), "T:T", SIGNED, HIGHEST_BIT, SHADERS_TAKE_32 | CHAINS},
    {GLSL("FindUMsb"), "T:T", UNSIGNED, HIGHEST_BIT, SHADERS_TAKE_32 | CHAINS},

    {GLSL("FAbs"), "T:T", FLOATS, REAL, CHAINS, 0, mpfr_abs},
    {GLSL("FSign"), "T:T", FLOATS, REAL_SIGN, CHAINS},
    {GLSL("Round"), "T:T", FLOATS, ROUND_EITHER_WAY},
    {GLSL("RoundEven"), "T:T", FLOATS, ROUND, CHAINS, .detail = MPFR_RNDN},
    {GLSL("Trunc"), "T:T", FLOATS, ROUND, CHAINS, .detail = MPFR_RNDZ},
    {GLSL("Floor"), "T:T", FLOATS, ROUND, CHAINS, .detail = MPFR_RNDD},
    {GLSL("Ceil"), "T:T", FLOATS, ROUND, CHAINS, .detail = MPFR_RNDU},
    {GLSL("Fract"), "T:T", FLOATS, FRACTION, CHAINS},
    {GLSL("FMin"), "T:TT", FLOATS, REAL_MIN, CHAINS},
    {GLSL("FMax"), "T:TT", FLOATS, REAL_MAX, CHAINS},
    {GLSL("FClamp"), "T:TTT", FLOATS, REAL_CLAMP, CHAINS},
    {GLSL("NMin"), "T:TT", FLOATS, REAL_MIN},
    {GLSL("NMax"), "T:TT", FLOATS, REAL_MAX},
    {GLSL("NClamp"), "T:TTT", FLOATS, REAL_CLAMP},
    {GLSL("Step"), "T:TT", FLOATS, STEP, CHAINS},
    {GLSL("Ldexp"), "T:TN", FLOATS, SCALE},
    {GLSL("ModfStruct"), "T:T/T", FLOATS, FRACTION_WITH_SIGN},
    {GLSL("ModfStruct"), "T:T/T", FLOATS, ROUND, SECOND, .detail = MPFR_RNDZ},
    {GLSL("FrexpStruct"), "T:T/N", FLOATS, MANTISSA},
    {GLSL("FrexpStruct"), "N:T/T", FLOATS, EXPONENT, SECOND},

    {GLSL("Radians"), "T:T", HALF | FLOAT, RADIANS, 0, 4},
    {GLSL("Degrees"), "T:T", HALF | FLOAT, DEGREES, 0, 4},
    {GLSL("Sqrt"), "T:T", FLOATS, REAL, 0, 8, mpfr_sqrt, .low = 0x1p-126f, .high = 0x1p126f},
    {GLSL("InverseSqrt"), "T:T", FLOATS, REAL, 0, 2, mpfr_rec_sqrt, .low = 0x1p-126f, .high = 0x1p126f},
    {GLSL("Exp"), "T:T", HALF | FLOAT, REAL, 0, 0, mpfr_exp, NULL, BOUND_EXP, -1000, 1000},
    {GLSL("Exp2"), "T:T", HALF | FLOAT, REAL, 0, 0, mpfr_exp2, NULL, BOUND_EXP, -1000, 1000},
    {GLSL("Log"), "T:T", HALF | FLOAT, REAL, 0, 3, mpfr_log, NULL, BOUND_LOG},
    {GLSL("Log2"), "T:T", HALF | FLOAT, REAL, 0, 3, mpfr_log2, NULL, BOUND_LOG},
    {GLSL("Sin"), "T:T", HALF | FLOAT, REAL, 0, 0, mpfr_sin, NULL, BOUND_SINE, -3.14f, 3.14f},
    {GLSL("Cos"), "T:T", HALF | FLOAT, REAL, 0, 0, mpfr_cos, NULL, BOUND_SINE, -3.14f, 3.14f},
    {GLSL("Atan"), "T:T", HALF | FLOAT, REAL, 0, 4096, mpfr_atan},
    {GLSL("Atan2"), "T:TT", HALF | FLOAT, REAL, 0, 4096, NULL, mpfr_atan2},
    {GLSL("Pow"), "T:TT", FLOAT, REAL, 0, 0, NULL, mpfr_pow, BOUND_INHERITED, 0.0625f, 8},
    INHERITED("Tan", mpfr_tan, -1.2f, 1.2f),
    INHERITED("Asin", mpfr_asin, -0.99f, 0.99f),
    INHERITED("Acos", mpfr_acos, -0.99f, 0.99f),
    INHERITED("Sinh", mpfr_sinh, -8, 8),
    INHERITED("Cosh", mpfr_cosh, -8, 8),
    INHERITED("Tanh", mpfr_tanh, -8, 8),
    INHERITED("Asinh", mpfr_asinh, -8, 8),
    INHERITED("Acosh", mpfr_acosh, 1.01f, 100),
    INHERITED("Atanh", mpfr_atanh, -0.99f, 0.99f),

    {GLSL("Fma"), "T:TTT", FLOATS, LOOSE_FMA, 0, 4},
    {GLSL("FMix"), "T:TTT", FLOATS, MIX, 0, 16},
    {GLSL("SmoothStep"), "T:TTT", FLOAT | DOUBLE, SMOOTH_STEP, 0, 4096},
    {GLSL("Length"), "t:T", FLOATS, LENGTH, 0, 32},
    {GLSL("Distance"), "t:TT", FLOAT | DOUBLE, DISTANCE, 0, 65536},
    {GLSL("Cross"), "T:TT", FLOATS, CROSS, 0, 8, .sizes = 1 << 3},
    {GLSL("Normalize"), "T:T", FLOATS, NORMALIZE, 0, 16},
    {GLSL("Reflect"), "T:TT", FLOAT | DOUBLE, REFLECT, 0, 64},
    {GLSL("FaceForward"), "T:TTT", FLOAT | DOUBLE, FACE_FORWARD, 0, 1},

    /* The detail is the integer that stands for 1, with a minus if -1 has one too. */
    PACKING("Unorm4x8", 4, 255),
    PACKING("Snorm4x8", 4, -127),
    PACKING("Unorm2x16", 2, 65535),
    PACKING("Snorm2x16", 2, -32767),
    PACKING("Half2x16", 2, 0),
};

const struct instructions GLSL_INSTRUCTIONS = {ROWS, COUNT_OF(ROWS)};
