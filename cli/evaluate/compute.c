#include "cli/evaluate/parts.h"

#include <math.h>
#include <stdlib.h>

static bool sign_bit(uint64_t bits, struct spv_shape type)
{
    return type.kind == SPV_BOOL ? bits : bits >> (type.bits - 1);
}

static bool reads_bits(enum meaning meaning)
{
    return meaning == BITCAST || meaning == SELECT_BITS || meaning == SIGN_BIT || meaning == COPY_SIGN ||
           meaning == PACK;
}

/* How much an operand spoils a result. A NaN is a NaN, whatever its bits, and in a shader so is a zero. */
static enum certainty doubt_of(const struct call *call, struct spv_shape type, const struct answer *operand)
{
    if (!is_promised(operand) || type.kind != SPV_FLOAT)
        return operand->certainty;
    double value = float_value(operand->bits, type.bits);
    bool is_shader = call->dialect == DIALECT_SHADER, is_read = reads_bits(call->instruction->meaning);
    /* A shader's compiler may assume that there are no infinities and NaNs, and ignore a zero's sign. */
    if (is_shader && (!isfinite(value) || (value == 0 && is_read)))
        return ANSWER_OPEN;
    if (operand->certainty == ANSWER_EXACT)
        return ANSWER_EXACT;
    bool is_zero = operand->low == 0 && operand->high == 0 && !operand->may_be_nan;
    return !is_read && (isnan(operand->low) || (is_shader && is_zero)) ? ANSWER_EXACT : ANSWER_OPEN;
}

static void finish(const struct call *call, struct answer *answer, enum certainty doubt)
{
    if (doubt > answer->certainty)
        answer->certainty = doubt;
    if (call->result.kind != SPV_FLOAT || !is_promised(answer))
        return;
    unsigned width = call->result.bits;
    bool is_shader = call->dialect == DIALECT_SHADER;
    double value = float_value(answer->bits, width);
    bool is_flushed = is_subnormal(value, width) && may_flush(call, call->result);
    if (is_flushed || (value == 0 && (is_shader || call->instruction->flags & ANY_ZERO))) {
        answer_widen(answer, width, 0.0);
        answer_widen(answer, width, -0.0);
    }
    /* Bits that spell a NaN may be made quiet on their way. */
    if (isnan(value))
        answer_widen(answer, width, NAN);
    bool is_finite =
        answer->certainty == ANSWER_EXACT ? isfinite(value) : isfinite(answer->low) && isfinite(answer->high);
    if (is_shader && (!is_finite || answer->may_be_nan))
        *answer = left_open(*answer);
}

static struct answer compute_exactly(const struct call *call, const uint64_t *x)
{
    switch (call->instruction->meaning) {
    case COPY:
        return exactly(x[0]);
    case SELECT_BY_SIGN:
        return exactly(x[call->result.lanes > 1 ? sign_bit(x[2], call->operands[2]) : x[2] != 0]);
    case SELECT_BITS:
        return exactly((x[0] & ~x[2]) | (x[1] & x[2]));
    case TRUTH:
        return exactly(x[0] && call->result.lanes > 1 ? spv_low_bits(UINT64_MAX, call->result.bits) : x[0]);
    case BOTH:
        return exactly(x[0] && x[1]);
    case EITHER:
        return exactly(x[0] || x[1]);
    case NEITHER:
        return exactly(!x[0]);
    default:
        return call->instruction->meaning < COPY ? compute_integer(call, x) : compute_real(call, x);
    }
}

/* Joins the results for each way to read the operands from `first` on: a subnormal may count as either zero.
 */
static void join_readings(const struct call *call, uint64_t *x, unsigned first, struct answer *answer)
{
    for (unsigned i = first; i < call->count && is_promised(answer); i++) {
        struct spv_shape type = call->operands[i];
        if (!may_flush(call, type))
            continue;
        uint64_t given = x[i];
        double value = float_value(given, type.bits);
        if (!is_subnormal(value, type.bits) && !(value == 0 && call->dialect == DIALECT_SHADER))
            continue;
        /* The sign of a zero that comes of a flush is undefined. */
        if (call->result.kind == SPV_FLOAT && float_value(answer->bits, call->result.bits) == 0) {
            answer_widen(answer, call->result.bits, 0.0);
            answer_widen(answer, call->result.bits, -0.0);
        }
        for (uint64_t sign = 0; sign < 2; sign++) {
            x[i] = sign << (type.bits - 1);
            if (x[i] == given)
                continue;
            struct answer other = compute_exactly(call, x);
            finish(call, &other, ANSWER_EXACT);
            answer_join(answer, call->result, &other);
            join_readings(call, x, i + 1, answer);
        }
        x[i] = given;
    }
}

static struct answer compute_component(const struct call *call, const struct answer *const *operands,
                                       unsigned lane)
{
    uint64_t x[MAX_OPERANDS] = {0};
    enum certainty doubts[MAX_OPERANDS] = {0}, worst = ANSWER_EXACT;
    for (unsigned i = 0; i < call->count; i++) {
        const struct answer *operand = &operands[i][call->operands[i].lanes > 1 ? lane : 0];
        x[i] = operand->bits;
        doubts[i] = doubt_of(call, call->operands[i], operand);
        worst = doubts[i] > worst ? doubts[i] : worst;
    }
    struct answer answer = undefined();
    if (call->instruction->meaning == SELECT && doubts[0] != ANSWER_UNDEFINED) {
        /* The side that is not chosen need not have a value. */
        answer = operands[x[0] ? 1 : 2][lane];
        finish(call, &answer, worst ? ANSWER_OPEN : ANSWER_EXACT);
    } else if (worst != ANSWER_UNDEFINED) {
        answer = compute_exactly(call, x);
        finish(call, &answer, worst);
        join_readings(call, x, 0, &answer);
    }
    return answer;
}

static void bitcast(const struct call *call, const struct answer *operand, struct answer *result)
{
    unsigned from = call->operands[0].bits, to = call->result.bits;
    for (unsigned lane = 0; lane < call->result.lanes; lane++) {
        result[lane] = exactly(0);
        for (unsigned bit = 0, at = lane * to; bit < to; bit += 8, at += 8)
            result[lane].bits |= (operand[at / from].bits >> at % from & 0xff) << bit;
    }
}

static struct answer pack(const struct call *call, const struct answer *operand)
{
    int limit = call->instruction->detail;
    unsigned lanes = call->operands[0].lanes, width = 32 / lanes;
    uint64_t word = 0;
    bool is_open = false;
    for (unsigned lane = 0; lane < lanes; lane++) {
        double value = float_value(operand[lane].bits, 32);
        double scaled = fmin(fmax(value, limit < 0 ? -1 : 0), 1) * abs(limit);
        uint64_t field = limit ? spv_low_bits((uint64_t)llrint(scaled), width) : float_bits(value, 16);
        /* Nothing says which way these round. */
        is_open |= limit ? fabs(scaled - rint(scaled)) > 0.49
                         : float_value(field, 16) != value || is_subnormal(value, 16);
        word |= field << lane * width;
    }
    return is_open ? left_open(exactly(word)) : exactly(word);
}

static struct answer unpack(const struct call *call, uint64_t word, unsigned lane)
{
    int limit = call->instruction->detail;
    unsigned width = 32u / call->result.lanes;
    uint64_t field = spv_low_bits(word >> lane * width, width);
    double value = !limit      ? float_value(field, 16)
                   : limit > 0 ? (double)field / limit
                               : fmax((double)spv_sign_extend(field, width) / -limit, -1);
    MPFR_DECL_INIT(exact, PRECISION);
    mpfr_set_d(exact, value, MPFR_RNDN);
    struct answer answer = bounded(call, exact, limit ? call->instruction->ulps : 0, 0);
    if (!limit && is_subnormal(value, 16)) {
        answer_widen(&answer, 32, 0.0);
        answer_widen(&answer, 32, -0.0);
    }
    return answer;
}

static struct answer vector_component(const struct call *call, const struct answer *const *operands,
                                      unsigned lane)
{
    enum meaning meaning = call->instruction->meaning;
    unsigned lanes = call->operands[0].lanes, set = 0;
    uint64_t index = operands[call->count - 1][meaning == SHUFFLE ? lane : 0].bits;
    switch (meaning) {
    case SHUFFLE:
        return operands[index / lanes % (call->count - 1)][index % lanes];
    case EXTRACT:
        return index < lanes ? operands[0][index] : undefined();
    case INSERT:
        return index >= lanes ? undefined() : index == lane ? operands[1][0] : operands[0][lane];
    case PACK:
        return pack(call, operands[0]);
    case UNPACK:
        return unpack(call, index, lane);
    default:
        for (unsigned i = 0; i < lanes; i++)
            set += sign_bit(operands[0][i].bits, call->operands[0]);
        return exactly(meaning == ANY ? set > 0 : set == lanes);
    }
}

void compute(const struct call *call, const struct answer *const *operands, struct answer *result,
             unsigned lanes)
{
    enum meaning meaning = call->instruction->meaning;
    if (meaning < LOOSE_FMA) {
        for (unsigned lane = 0; lane < lanes; lane++)
            result[lane] = compute_component(call, operands, lane);
        return;
    }
    bool is_whole = !is_elementwise(call->instruction);
    enum certainty worst = ANSWER_EXACT;
    for (unsigned i = 0; i < call->count; i++) {
        for (unsigned lane = 0; lane < call->operands[i].lanes && (is_whole || lane < lanes); lane++) {
            enum certainty doubt = doubt_of(call, call->operands[i], &operands[i][lane]);
            worst = doubt > worst ? doubt : worst;
        }
    }
    lanes = is_whole ? call->result.lanes : lanes;
    if (meaning < BITCAST)
        compute_formula(call, operands, result, lanes);
    else if (meaning == BITCAST)
        bitcast(call, operands[0], result);
    for (unsigned lane = 0; lane < lanes; lane++) {
        if (meaning > BITCAST)
            result[lane] = vector_component(call, operands, lane);
        finish(call, &result[lane], worst);
    }
}
