/* The built-ins and instructions whose results the specifications define. One row serves OpenCL C and SPIR-V.
 */
#pragma once

#include "engine/spirv/types.h"

#include <mpfr.h>

/* Whose rules hold. */
enum dialect {
    DIALECT_SOURCE, /* OpenCL C */
    DIALECT_KERNEL, /* SPIR-V for OpenCL */
    DIALECT_SHADER, /* SPIR-V for Vulkan */
};

/* clang-format off */
enum meaning {
    /* Integers */
    ADD, SUBTRACT, MULTIPLY, DIVIDE, REMAINDER, MODULO, NEGATE, INVERT, AND, OR, XOR, SHIFT_LEFT, SHIFT_RIGHT,
    ABS, ABS_DIFF, SIGN, MIN, MAX, CLAMP, HALF_SUM, HALF_SUM_UP, MUL_HIGH, MAD_HIGH, MAD, MAD_24, CARRY, BORROW,
    ROTATE, UPSAMPLE, LEADING_ZEROS, TRAILING_ZEROS, ONES, REVERSE, LOWEST_BIT, HIGHEST_BIT, FIELD_EXTRACT,
    FIELD_INSERT, COMPARE, RESIZE,
    /* Any type, by its bits */
    COPY, SELECT, SELECT_BY_SIGN, SELECT_BITS, TRUTH, BOTH, EITHER, NEITHER,
    /* Floats */
    REAL, REAL_MIN, REAL_MAX, REAL_CLAMP, REAL_SIGN, REAL_COMPARE, CLASSIFY, SIGN_BIT, COPY_SIGN, STEP, MIN_SIZE,
    MAX_SIZE, FMA, RECIPROCAL, DEGREES, RADIANS, ROUND, ROUND_EITHER_WAY, FRACTION, FRACTION_WITH_SIGN, MANTISSA,
    EXPONENT, LOG_B, SCALE, POWER_N, ROOT_N, QUOTIENT, GAMMA_SIGN, NEXT_AFTER, MAKE_NAN, QUANTIZE, TO_INTEGER,
    TO_FLOAT,
    /* Formulas of several roundings, which are tested on moderate operands only */
    LOOSE_FMA, LOOSE_REMAINDER, LOOSE_MODULO, MIX, SMOOTH_STEP,
    /* Those from here on take whole vectors */
    DOT, CROSS, LENGTH, DISTANCE, NORMALIZE, REFLECT, FACE_FORWARD,
    BITCAST, ANY, ALL, SHUFFLE, EXTRACT, INSERT, PACK, UNPACK,
};
/* clang-format on */

/* How far a result may be from the exact one. */
enum bound {
    BOUND_ULPS, /* with 0, it is correctly rounded */
    BOUND_EXP,  /* this and the rest are Vulkan's */
    BOUND_LOG,
    BOUND_SINE,
    BOUND_INHERITED,
};

enum instruction_flag {
    NOT_IN_KERNELS = 1 << 0,
    NOT_IN_SHADERS = 1 << 1,
    SHADERS_TAKE_32 = 1 << 2, /* and no other width */
    NEEDS_CL_2 = 1 << 3,
    SATURATES = 1 << 4,
    ROUNDS = 1 << 5, /* it takes a rounding mode */
    CONVERTS = 1 << 6,
    SECOND = 1 << 7, /* the row stands for the second of two results */
    LOADS = 1 << 8,
    STORES = 1 << 9,
    UNPADDED = 1 << 10,      /* in memory, three components take the room of three */
    ANY_ZERO = 1 << 11,      /* a zero result may have either sign */
    FINITE = 1 << 12,        /* undefined for infinities and NaN */
    ROUNDED_AT_64 = 1 << 13, /* OpenCL's doubles are correctly rounded */
    CHAINS = 1 << 14,        /* expressions use it */
};

/* Sets of scalar types, by their place in SCALARS. */
enum {
    SCALAR_COUNT = 11,
    SIGNED = 0x55,
    UNSIGNED = 0xaa,
    INTEGERS = SIGNED | UNSIGNED,
    INT_32 = 0x30,
    INT_64 = 0xc0,
    HALF = 0x100,
    FLOAT = 0x200,
    DOUBLE = 0x400,
    FLOATS = HALF | FLOAT | DOUBLE,
    NUMBERS = INTEGERS | FLOATS,
};
extern const struct spv_shape SCALARS[SCALAR_COUNT];

/* For `detail`. */
enum {
    LESS = 1,
    EQUAL = 2,
    GREATER = 4,
    UNORDERED = 8,
};
enum {
    CLASS_NAN = 1,
    CLASS_INFINITE = 2,
    CLASS_NORMAL = 4,
    CLASS_SMALL = 8,
};

enum {
    MAX_OPERANDS = 4
};

/* A signature is "RESULT:OPERANDS", then "/OTHER" if there is another result. Its letters are types:
 *
 *   T  the main type                U, S  unsigned and signed integers of its shape     W  twice as wide
 *   R  the second type              C     T, as a count of bits                         F  floats of T's
 * shape B  bools                        N     32-bit integers, often exponents              H  halves M  what
 * a comparison gives in OpenCL C          V  T's components, as many as R has t, b, n  one component of T, B
 * and N            o  a 32-bit scalar that counts bits or components p  a 32-bit word                K     R,
 * as a count of bits */
struct instruction {
    const char *spirv;  /* as in a rule; NULL if there is none */
    const char *source; /* a function, or an operator with %0, %1 and %2; NULL if there is none */
    const char *signature;
    uint16_t types;
    enum meaning meaning;
    uint32_t flags;
    float ulps;
    int (*unary)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);
    int (*binary)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t);
    enum bound bound;
    float low, high;       /* if they differ, nothing is promised for operands outside them */
    uint16_t second_types; /* for R */
    uint32_t sizes;        /* bit N allows N components; 0 allows all */
    int detail;
};

struct instructions {
    const struct instruction *items;
    size_t count;
};
extern const struct instructions INTEGER_INSTRUCTIONS, FLOAT_INSTRUCTIONS, GLSL_INSTRUCTIONS,
    MIXED_INSTRUCTIONS;

size_t instruction_count(void);
const struct instruction *instruction_at(size_t index);
/* The first row with this SPIR-V name and just these of SATURATES and SECOND; NULL if there is none. */
const struct instruction *instruction_named(const char *spirv, uint32_t flags);
bool is_in_dialect(const struct instruction *instruction, enum dialect dialect);
unsigned operand_count(const struct instruction *instruction);
struct spv_shape type_of_letter(char letter, struct spv_shape main, struct spv_shape second);
/* Whether each component of the result depends only on that component of the operands. */
bool is_elementwise(const struct instruction *instruction);
/* Its bit in a set of scalar types. */
unsigned scalar_bit(struct spv_shape type);
