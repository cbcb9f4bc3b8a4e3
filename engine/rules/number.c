#include "engine/rules/number.h"

#include <math.h>

struct number number_of(int64_t integer)
{
    return (struct number){NUMBER_INTEGER, integer, 0};
}

static struct number real_number(double real)
{
    return (struct number){NUMBER_REAL, 0, real};
}

static double as_real(struct number number)
{
    return number.kind == NUMBER_REAL ? number.real : (double)number.integer;
}

bool number_is_true(struct number number)
{
    return number.kind == NUMBER_UNKNOWN || as_real(number) != 0;
}

static double power_of_two(int64_t exponent)
{
    double power = 1;
    for (int64_t i = 0; i < 1100 && (i < exponent || -i > exponent); i++)
        power *= exponent > 0 ? 2 : 0.5;
    return power;
}

static bool compare(enum node_kind kind, struct number a, struct number b)
{
    bool exact = a.kind == NUMBER_INTEGER && b.kind == NUMBER_INTEGER;
    bool less = exact ? a.integer < b.integer : as_real(a) < as_real(b);
    bool greater = exact ? a.integer > b.integer : as_real(a) > as_real(b);
    bool equal = exact ? a.integer == b.integer : as_real(a) == as_real(b);
    switch (kind) {
    case NODE_EQUAL:
        return equal;
    case NODE_UNEQUAL:
        return !equal;
    case NODE_LESS:
        return less;
    case NODE_AT_MOST:
        return less || equal;
    case NODE_GREATER:
        return greater;
    default:
        return greater || equal;
    }
}

static const char *compute_reals(enum node_kind kind, double a, double b, struct number *result)
{
    if (kind != NODE_NEGATE && kind < NODE_ADD)
        return "this operation needs integers";
    *result = real_number(kind == NODE_NEGATE     ? -a
                          : kind == NODE_ADD      ? a + b
                          : kind == NODE_SUBTRACT ? a - b
                          : kind == NODE_MULTIPLY ? a * b
                                                  : a / b);
    return NULL;
}

static uint64_t compute_wrapping(enum node_kind kind, uint64_t a, uint64_t b)
{
    switch (kind) {
    case NODE_NEGATE:
        return 0 - a;
    case NODE_BIT_OR:
        return a | b;
    case NODE_BIT_AND:
        return a & b;
    case NODE_SHIFT_LEFT:
        return b < 64 ? a << b : 0;
    case NODE_SHIFT_RIGHT:
        return b < 64 ? a >> b : 0;
    case NODE_ADD:
        return a + b;
    case NODE_SUBTRACT:
        return a - b;
    case NODE_MULTIPLY:
        return a * b;
    default:
        return b == UINT64_MAX ? 0 - a : (uint64_t)((int64_t)a / (int64_t)b);
    }
}

const char *number_compute(enum node_kind kind, struct number a, struct number b, struct number *result)
{
    if (kind < NODE_OR)
        b = a;
    if (kind == NODE_AND && (!number_is_true(a) || !number_is_true(b)))
        *result = number_of(false);
    else if (a.kind == NUMBER_UNKNOWN || b.kind == NUMBER_UNKNOWN)
        *result = (struct number){.kind = NUMBER_UNKNOWN};
    else if (kind == NODE_NOT)
        *result = number_of(!number_is_true(a));
    else if (kind == NODE_OR || kind == NODE_AND)
        *result = number_of(number_is_true(a) || number_is_true(b));
    else if (kind >= NODE_EQUAL && kind <= NODE_AT_LEAST)
        *result = number_of(compare(kind, a, b));
    else if (a.kind == NUMBER_REAL || b.kind == NUMBER_REAL)
        return compute_reals(kind, as_real(a), as_real(b), result);
    else if (kind == NODE_POW2)
        *result = real_number(power_of_two(a.integer));
    else if (kind == NODE_DIVIDE && b.integer == 0)
        return "division by zero";
    else
        *result = number_of((int64_t)compute_wrapping(kind, (uint64_t)a.integer, (uint64_t)b.integer));
    return NULL;
}

static uint64_t half_bits(double real)
{
    uint64_t sign = signbit(real) ? 0x8000 : 0;
    double size = fabs(real);
    if (!(size < 65520))
        return sign | (isnan(real) ? 0x7e00 : 0x7c00);

    uint64_t exponent = 0;
    size *= 0x1p24;
    while (size >= 2048) {
        size /= 2;
        exponent++;
    }
    /* Adding 2^52 rounds to the nearest even integer. The leading bit carries into the exponent. */
    volatile double rounded = size + 0x1p52;
    return sign | ((exponent << 10) + (uint64_t)(rounded - 0x1p52));
}

static double half_value(uint64_t bits)
{
    int64_t exponent = (int64_t)(bits >> 10 & 31), mantissa = (int64_t)(bits & 1023);
    double size = exponent == 31  ? (mantissa ? NAN : INFINITY)
                  : exponent == 0 ? (double)mantissa * 0x1p-24
                                  : (double)(mantissa + 1024) * power_of_two(exponent - 25);
    return bits & 0x8000 ? -size : size;
}

union float_bits {
    float single;
    uint32_t single_bits;
    double real;
    uint64_t bits;
};

bool number_to_bits(struct number number, struct spv_shape shape, uint64_t *bits)
{
    if (shape.kind != SPV_FLOAT)
        *bits =
            shape.kind == SPV_BOOL ? number.integer != 0 : spv_low_bits((uint64_t)number.integer, shape.bits);
    else if (shape.bits == 16)
        *bits = half_bits(as_real(number));
    else if (shape.bits == 32)
        *bits = (union float_bits){.single = (float)as_real(number)}.single_bits;
    else
        *bits = (union float_bits){.real = as_real(number)}.bits;
    return shape.kind == SPV_FLOAT || number.kind != NUMBER_REAL;
}

struct number number_from_bits(uint64_t bits, struct spv_shape shape)
{
    if (shape.kind != SPV_FLOAT)
        return number_of(shape.kind == SPV_BOOL ? (int64_t)bits : spv_sign_extend(bits, shape.bits));
    return real_number(shape.bits == 16   ? half_value(bits)
                       : shape.bits == 32 ? (union float_bits){.single_bits = (uint32_t)bits}.single
                                          : (union float_bits){.bits = bits}.real);
}
