#include "cli/evaluate/edges.h"

#include "cli/evaluate/answer.h"

#include <math.h>

uint64_t random_next(struct random *random)
{
    /* SplitMix64 */
    uint64_t z = random->state += 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
}

unsigned random_below(struct random *random, size_t limit)
{
    return (unsigned)(random_next(random) % limit);
}

bool one_in(struct random *random, unsigned count)
{
    return random_below(random, count) == 0;
}

struct random random_branch(struct random parent, uint64_t key)
{
    struct random mixed = {random_next(&parent) ^ key};
    return (struct random){random_next(&mixed)};
}

struct purpose purpose_of_letter(char letter, struct spv_shape main)
{
    return (struct purpose){letter == 'C' || letter == 'K' || letter == 'o' ? FOR_COUNT
                            : letter == 'N' || letter == 'n'                ? FOR_EXPONENT
                                                                            : FOR_VALUE,
                            main.bits};
}

enum {
    FLOAT_EDGES = 64,
    INTEGER_EDGES = 40,
    SMALL_EDGES = 16,
};

static uint64_t float_edge(unsigned width, unsigned index)
{
    const struct float_format *format = float_format(width);
    double step = ldexp(1, 1 - format->digits), whole = 1 / step, tiniest = format->tiniest_normal;
    /* clang-format off */
    const double EDGES[FLOAT_EDGES] = {
        1, NAN, -2.5, 0, INFINITY, width == 16 ? 2050 : 0x1p40, -0.0, 0.25, -1, 3, -INFINITY, format->largest,
        tiniest * step, 1e-4, 0.5, tiniest, 1e20, -0.5, 1.5, 2, 2.5, -1.5, 0.5 - step / 4, 1 + step, 1 - step / 2,
        whole, whole - 0.5, 2 * whole, -whole - 1, 127.5, 128, -128, -128.5, -129, 255, 255.5, 256, 32767.5,
        -32768.5, 65504, 65520, 65535.5, 0x1p31, 0x1p31 * (1 - step / 2), -0x1p31, 0x1p32, 0x1p63,
        0x1p63 * (1 - step / 2), -0x1p63, 0x1p64, M_PI, M_PI / 2, 10, 88.5, -100, 709.5, -format->largest,
        -tiniest * (1 - step), -NAN, 0x1.8p-25, 1 + 0x1p-11, -1e-4, -0x1p40, 0x1.000001p0,
    };
    /* clang-format on */
    return float_bits(EDGES[index], width);
}

static uint64_t integer_edge(unsigned width, unsigned index)
{
    uint64_t top = UINT64_C(1) << (width - 1), root = UINT64_C(1) << width / 2,
             mixed = UINT64_C(0x9e3779b97f4a7c15) >> (64 - width);
    /* clang-format off */
    const uint64_t EDGES[INTEGER_EDGES] = {
        1, top, UINT64_MAX, 0, top - 1, mixed, 2, -UINT64_C(7), top + 1, root, 7, -mixed, top / 2, -root,
        -UINT64_C(2), 3, 8, width - 1, width, root - 1, 255, 256, 127, 128, -UINT64_C(128), -UINT64_C(129), 32767,
        32768, -UINT64_C(32769), 65535, 65536, 0x7fffff, 0x1000001, -UINT64_C(0x800000), 0x80000000, 0xffffffff,
        0x20000000000001, 0x1000003, top - top / 0x2000000 - 1, top + top / 0x1000000 + 1,
    };
    /* clang-format on */
    return EDGES[index];
}

static uint64_t small_edge(struct purpose purpose, unsigned index)
{
    int width = purpose.width;
    if (purpose.kind == FOR_COUNT) {
        const int COUNTS[SMALL_EDGES] = {1,     width - 1, 0,         width / 2, 3,  8, 2,  7,
                                         width, 4,         width + 1, 5,         -1, 6, 15, 24};
        return (uint64_t)COUNTS[index];
    }
    const struct float_format *format = float_format(purpose.width);
    int high = format->highest_exponent, low = format->lowest_exponent;
    const int EXPONENTS[SMALL_EDGES] = {
        high + 1,  0,         -1,       2,  3,  low,      1, -2, high, low - format->digits,
        INT32_MAX, INT32_MIN, 2 * high, -3, 10, -2 * high};
    return (uint64_t)EXPONENTS[index];
}

unsigned edge_count(struct spv_shape type, struct purpose purpose)
{
    return type.kind == SPV_BOOL    ? 2
           : type.kind == SPV_FLOAT ? FLOAT_EDGES
           : purpose.kind           ? SMALL_EDGES
                                    : INTEGER_EDGES;
}

uint64_t edge_value(struct spv_shape type, struct purpose purpose, unsigned index)
{
    index %= edge_count(type, purpose);
    if (type.kind != SPV_INT)
        return type.kind == SPV_BOOL ? index : float_edge(type.bits, index);
    return spv_low_bits(purpose.kind ? small_edge(purpose, index) : integer_edge(type.bits, index),
                        type.bits);
}

static uint64_t random_float(struct random *random, unsigned width, unsigned attempt)
{
    uint64_t bits = random_next(random);
    unsigned choice = attempt > 8 ? 3 : attempt > 2 ? 1 + random_below(random, 3) : random_below(random, 3);
    double sign = bits & 1 ? -1 : 1, fraction = ldexp((double)(bits >> 12), -52);
    if (choice == 0) {
        double value = float_value(bits >> (64 - width), width);
        return float_bits(isnan(value) ? NAN : value, width);
    }
    return float_bits(choice == 1   ? sign * ldexp(1 + fraction, (int)random_below(random, 10) - 5)
                      : choice == 2 ? sign * random_below(random, 64) / 4
                                    : (1 + random_below(random, 15)) / 8.0,
                      width);
}

uint64_t random_value(struct random *random, struct spv_shape type, struct purpose purpose, unsigned attempt)
{
    if (type.kind == SPV_BOOL || (attempt < 3 && one_in(random, 2)))
        return edge_value(type, purpose,
                          random_below(random, one_in(random, 2) ? 7 : edge_count(type, purpose)));
    if (type.kind == SPV_FLOAT)
        return random_float(random, type.bits, attempt);
    if (attempt > 8)
        return random_below(random, purpose.kind ? 2 : 7) + !purpose.kind;
    if (purpose.kind == FOR_COUNT)
        return random_below(random, attempt > 2 ? 4 : purpose.width);
    unsigned width = purpose.kind ? 4 : 1 + random_below(random, attempt > 2 ? type.bits / 2u : type.bits);
    uint64_t size = random_next(random) >> (64 - width);
    return spv_low_bits(one_in(random, 2) ? -size : size, type.bits);
}
