#include "cli/probe_file/numbers.h"

#include <math.h>
#include <string.h>

enum {
    HALF_SIGN = 0x8000,
    HALF_INFINITY = 0x7c00,
    HALF_NAN = 0x7e00,
    HALF_FRACTION_BITS = 10,
    HALF_LEAST_EXPONENT = -24,
};

int64_t integer_at(const void *bytes, size_t size)
{
    uint64_t bits = 0, sign = UINT64_C(1) << (8 * size - 1);
    memcpy(&bits, bytes, size);
    return (int64_t)((bits ^ sign) - sign);
}

static double half_value(unsigned bits)
{
    unsigned magnitude = bits & (HALF_SIGN - 1), exponent = magnitude >> HALF_FRACTION_BITS;
    unsigned steps = exponent ? exponent - 1 : 0;
    double value = magnitude > HALF_INFINITY ? NAN
                   : magnitude == HALF_INFINITY
                       ? INFINITY
                       : ldexp(magnitude - (steps << HALF_FRACTION_BITS), HALF_LEAST_EXPONENT + (int)steps);
    return bits & HALF_SIGN ? -value : value;
}

static uint16_t half_bits(double value)
{
    double spacing = float_spacing(value, 2), bits = isnan(value) ? HALF_NAN : HALF_INFINITY;
    if (isfinite(value))
        bits = fmin(bits, nearbyint(fabs(value) / spacing) +
                              ldexp(ilogb(spacing) - HALF_LEAST_EXPONENT, HALF_FRACTION_BITS));
    return (uint16_t)((unsigned)bits | (signbit(value) ? HALF_SIGN : 0));
}

double float_at(const void *bytes, size_t size)
{
    union {
        uint16_t half;
        float single;
        double wide;
    } value;
    memcpy(&value, bytes, size);
    return size == 2 ? half_value(value.half) : size == 4 ? value.single : value.wide;
}

void put_float(void *bytes, size_t size, double value)
{
    if (size == 2)
        memcpy(bytes, &(uint16_t){half_bits(value)}, size);
    else if (size == 4)
        memcpy(bytes, &(float){(float)value}, size);
    else
        memcpy(bytes, &value, size);
}

double float_spacing(double value, size_t size)
{
    int fraction = size == 2 ? 10 : size == 4 ? 23 : 52, least = size == 2 ? -14 : size == 4 ? -126 : -1022;
    int exponent = value != 0 && isfinite(value) ? ilogb(value) : least;
    return ldexp(1, (exponent > least ? exponent : least) - fraction);
}

int float_digits(size_t size)
{
    return size == 2 ? 5 : size == 4 ? 9 : 17;
}
