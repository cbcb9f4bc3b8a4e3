/* Built-ins whose bound comes from a formula of several roundings. On moderate operands no step overflows or
 * underflows, and a row's `ulps` count steps of a unit that grows with the operands. */
#include "cli/evaluate/parts.h"

#include <math.h>

static const double SMALLEST = 0x1p-5, LARGEST = 0x1p5;

struct vectors {
    long double x[MAX_OPERANDS][SPV_MAX_LANES];
    unsigned lanes;
    long double size; /* of the largest component, and at least 1 */
};

struct estimate {
    long double value, unit;
    bool is_open;
};

static long double dot(const long double *a, const long double *b, unsigned lanes)
{
    long double sum = 0;
    for (unsigned i = 0; i < lanes; i++)
        sum += a[i] * b[i];
    return sum;
}

static struct estimate estimate(enum meaning meaning, const struct vectors *v, unsigned lane)
{
    const long double *a = v->x[0], *b = v->x[1], *c = v->x[2];
    long double size = v->size, square = size * size, t, differences[SPV_MAX_LANES];
    unsigned next = (lane + 1) % 3, last = (lane + 2) % 3;
    switch (meaning) {
    case LOOSE_FMA:
        return (struct estimate){fmal(a[lane], b[lane], c[lane]), square, false};
    case LOOSE_REMAINDER:
    case LOOSE_MODULO:
        t = a[lane] / b[lane];
        return (struct estimate){a[lane] - b[lane] * (meaning == LOOSE_MODULO ? floorl(t) : truncl(t)), size,
                                 !(fabsl(t - rintl(t)) > 0x1p-6)};
    case MIX:
        return (struct estimate){a[lane] + (b[lane] - a[lane]) * c[lane], size, c[lane] < 0 || c[lane] > 1};
    case SMOOTH_STEP:
        t = fminl(fmaxl((c[lane] - a[lane]) / (b[lane] - a[lane]), 0), 1);
        return (struct estimate){t * t * (3 - 2 * t), 1, b[lane] - a[lane] < 0.5};
    case DOT:
        return (struct estimate){dot(a, b, v->lanes), square, false};
    case CROSS:
        return (struct estimate){lane < 3 ? a[next] * b[last] - a[last] * b[next] : 0, square, false};
    case LENGTH:
    case DISTANCE:
        for (unsigned i = 0; i < v->lanes; i++)
            differences[i] = a[i] - b[i];
        t = sqrtl(dot(differences, differences, v->lanes));
        return (struct estimate){t, size, t < SMALLEST};
    case NORMALIZE:
        t = sqrtl(dot(a, a, v->lanes));
        return (struct estimate){a[lane] / t, 1, t == 0};
    case REFLECT:
        return (struct estimate){a[lane] - 2 * dot(a, b, v->lanes) * b[lane], square * size, false};
    default:
        t = dot(b, c, v->lanes);
        return (struct estimate){t < 0 ? a[lane] : -a[lane], 1, fabsl(t) < SMALLEST};
    }
}

void compute_formula(const struct call *call, const struct answer *const *operands, struct answer *result,
                     unsigned lanes)
{
    const struct instruction *instruction = call->instruction;
    unsigned width = call->result.bits;
    bool is_whole = !is_elementwise(instruction), is_open = !(scalar_bit(call->result) & instruction->types);
    struct vectors v = {.lanes = is_whole ? call->operands[0].lanes : lanes, .size = 1};
    for (unsigned i = 0; i < call->count; i++) {
        for (unsigned lane = 0; lane < v.lanes; lane++) {
            double value = float_value(operands[i][call->operands[i].lanes > 1 ? lane : 0].bits, width);
            is_open |= value != 0 && !(fabs(value) >= SMALLEST && fabs(value) <= LARGEST);
            v.x[i][lane] = value;
            v.size = fmaxl(v.size, fabs(value));
        }
    }
    int digits = float_format(call->dialect == DIALECT_SHADER && width == 64 ? 32 : width)->digits;
    for (unsigned lane = 0; lane < lanes; lane++) {
        struct estimate found = estimate(instruction->meaning, &v, lane);
        MPFR_DECL_INIT(exact, PRECISION);
        mpfr_set_ld(exact, found.value, MPFR_RNDN);
        double error = is_open ? 0 : ldexp(instruction->ulps * (double)found.unit, 1 - digits);
        result[lane] = bounded(call, exact, 0, error);
        if (is_open || found.is_open)
            result[lane] = left_open(result[lane]);
    }
}
