#include "cli/evaluate/answer.h"

#include "engine/rules/number.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

const struct float_format *float_format(unsigned width)
{
    static const struct float_format FORMATS[] = {
        {11, -14, 15, 0x1p-14, 65504},
        {24, -126, 127, FLT_MIN, FLT_MAX},
        {53, -1022, 1023, DBL_MIN, DBL_MAX},
    };
    return &FORMATS[width / 32];
}

static struct spv_shape float_type(unsigned width)
{
    return (struct spv_shape){SPV_FLOAT, (uint8_t)width, 1, false};
}

double float_value(uint64_t bits, unsigned width)
{
    return number_from_bits(bits, float_type(width)).real;
}

uint64_t float_bits(double value, unsigned width)
{
    uint64_t bits;
    number_to_bits((struct number){NUMBER_REAL, 0, value}, float_type(width), &bits);
    return bits;
}

bool is_subnormal(double value, unsigned width)
{
    return value != 0 && fabs(value) < float_format(width)->tiniest_normal;
}

static bool is_at_most(double a, double b)
{
    return a < b || (a == b && (signbit(a) || !signbit(b)));
}

bool answer_allows(const struct answer *answer, struct spv_shape type, uint64_t bits)
{
    if (!is_promised(answer) || bits == answer->bits)
        return true;
    if (type.kind != SPV_FLOAT)
        return false;
    double value = float_value(bits, type.bits);
    if (answer->certainty == ANSWER_EXACT)
        return isnan(value) && isnan(float_value(answer->bits, type.bits));
    return isnan(value) ? answer->may_be_nan
                        : is_at_most(answer->low, value) && is_at_most(value, answer->high);
}

void answer_widen(struct answer *answer, unsigned width, double value)
{
    if (answer->certainty == ANSWER_EXACT) {
        if (!isnan(value) && float_bits(value, width) == answer->bits)
            return;
        answer->low = answer->high = float_value(answer->bits, width);
        answer->may_be_nan = isnan(answer->low);
        answer->certainty = ANSWER_BOUNDED;
    }
    if (isnan(value)) {
        answer->may_be_nan = true;
        return;
    }
    if (!is_at_most(answer->low, value))
        answer->low = value;
    if (!is_at_most(value, answer->high))
        answer->high = value;
}

void answer_join(struct answer *answer, struct spv_shape type, const struct answer *other)
{
    if (!is_promised(other) || (type.kind != SPV_FLOAT && other->bits != answer->bits))
        *answer = left_open(*answer);
    if (type.kind != SPV_FLOAT || !is_promised(answer))
        return;
    answer_widen(answer, type.bits, float_value(other->bits, type.bits));
    if (other->certainty == ANSWER_BOUNDED) {
        answer_widen(answer, type.bits, other->low);
        answer_widen(answer, type.bits, other->high);
        answer->may_be_nan |= other->may_be_nan;
    }
}

static void add_float_text(struct text *text, double value, unsigned width)
{
    char digits[32];
    for (int count = 6; count <= DBL_DECIMAL_DIG; count++) {
        snprintf(digits, sizeof(digits), "%.*g", count, value);
        if (isnan(value) || float_bits(strtod(digits, NULL), width) == float_bits(value, width))
            break;
    }
    text_add(text, digits);
}

void add_value_text(struct text *text, struct spv_shape type, uint64_t bits)
{
    if (type.kind == SPV_FLOAT)
        add_float_text(text, float_value(bits, type.bits), type.bits);
    else if (type.kind == SPV_INT && type.is_signed)
        text_printf(text, "%" PRId64, spv_sign_extend(bits, type.bits));
    else
        text_printf(text, "%" PRIu64, bits);
}

void add_answer_text(struct text *text, struct spv_shape type, const struct answer *answer)
{
    if (!is_promised(answer)) {
        text_add(text, "?");
    } else if (answer->certainty == ANSWER_EXACT || isnan(answer->low)) {
        add_value_text(text, type, answer->bits);
    } else {
        add_float_text(text, answer->low, type.bits);
        text_add(text, "..");
        add_float_text(text, answer->high, type.bits);
        text_add(text, answer->may_be_nan ? "|nan" : "");
    }
}
