#include "cli/evaluate/parts.h"

__extension__ typedef __int128 wide;
__extension__ typedef unsigned __int128 unsigned_wide;

static wide lowest(unsigned bits, bool is_signed)
{
    return is_signed ? -((wide)1 << (bits - 1)) : 0;
}

static wide highest(unsigned bits, bool is_signed)
{
    return ((wide)1 << (bits - is_signed)) - 1;
}

static wide smaller(wide a, wide b)
{
    return a < b ? a : b;
}

static wide larger(wide a, wide b)
{
    return a > b ? a : b;
}

static wide wrapping_product(wide a, wide b)
{
    return (wide)((unsigned_wide)a * (unsigned_wide)b);
}

static wide highest_bit(uint64_t bits)
{
    return bits ? 63 - __builtin_clzll(bits) : -1;
}

/* OpenCL C computes with `int` in place of a narrower scalar. */
static bool is_promoted(const struct call *call)
{
    return call->result.lanes == 1 && call->result.bits < 32;
}

/* Saturates or wraps. OpenCL C leaves a signed overflow undefined, or to the implementation. */
static struct answer fit(const struct call *call, wide value, bool is_signed, bool may_overflow)
{
    unsigned bits = call->result.bits;
    wide kept = smaller(larger(value, lowest(bits, is_signed)), highest(bits, is_signed));
    if (call->instruction->flags & SATURATES)
        return exactly(spv_low_bits((uint64_t)kept, bits));
    if (kept != value && is_signed && call->dialect == DIALECT_SOURCE && !may_overflow)
        return undefined();
    return exactly(spv_low_bits((uint64_t)value, bits));
}

static struct answer divide(const struct call *call, wide a, wide b, bool is_signed)
{
    if (b == 0 || (b == -1 && a == lowest(call->result.bits, true)))
        return undefined();
    enum meaning meaning = call->instruction->meaning;
    wide rest = a % b;
    if (meaning == MODULO && rest && (rest < 0) != (b < 0))
        rest += b;
    struct answer answer = fit(call, meaning == DIVIDE ? a / b : rest, is_signed, true);
    /* Unless VK_KHR_maintenance8 is on. */
    bool is_open = call->dialect == DIALECT_SHADER && meaning != DIVIDE && (a < 0 || b < 0);
    return is_open ? left_open(answer) : answer;
}

static struct answer shift(const struct call *call, wide value, uint64_t count)
{
    unsigned bits = call->result.bits;
    if (count >= bits && (call->dialect != DIALECT_SOURCE || is_promoted(call)))
        return undefined();
    count %= bits;
    bool is_left = call->instruction->meaning == SHIFT_LEFT;
    return exactly(spv_low_bits(is_left ? (uint64_t)value << count : (uint64_t)(value >> count), bits));
}

static struct answer bit_field(const struct call *call, const uint64_t *operands, bool is_signed)
{
    uint64_t offset = operands[call->count - 2], count = operands[call->count - 1];
    unsigned bits = call->result.bits;
    if (offset > bits || count > bits || offset + count > bits)
        return undefined();
    bool inserts = call->instruction->meaning == FIELD_INSERT;
    if (!count)
        return exactly(inserts ? operands[0] : 0);
    uint64_t mask = spv_low_bits(UINT64_MAX, (unsigned)count) << offset,
             field = (operands[0] & mask) >> offset;
    if (inserts)
        return exactly((operands[0] & ~mask) | (operands[1] << offset & mask));
    return exactly(is_signed ? spv_low_bits((uint64_t)spv_sign_extend(field, (unsigned)count), bits) : field);
}

/* For the meanings that are always defined, and that wrap. */
static wide wrapping_result(const struct call *call, const uint64_t *raw, const wide *x, bool is_signed)
{
    unsigned bits = call->operands[0].bits;
    uint64_t reversed = 0;
    switch (call->instruction->meaning) {
    case INVERT:
        return ~x[0];
    case AND:
        return x[0] & x[1];
    case OR:
        return x[0] | x[1];
    case XOR:
        return x[0] ^ x[1];
    case ABS:
    case ABS_DIFF:
        return larger(x[0] - x[1], x[1] - x[0]);
    case SIGN:
        return (x[0] > 0) - (x[0] < 0);
    case MIN:
        return smaller(x[0], x[1]);
    case MAX:
        return larger(x[0], x[1]);
    case HALF_SUM:
        return (x[0] + x[1]) >> 1;
    case HALF_SUM_UP:
        return (x[0] + x[1] + 1) >> 1;
    case MUL_HIGH:
        return wrapping_product(x[0], x[1]) >> bits;
    case CARRY:
        return (x[0] + x[1]) >> bits;
    case BORROW:
        return x[0] < x[1];
    case ROTATE:
        return (wide)(((unsigned_wide)raw[0] << bits | raw[0]) >> (bits - raw[1] % bits));
    case UPSAMPLE:
        return raw[0] << bits | raw[1];
    case LEADING_ZEROS:
        return bits - 1 - highest_bit(raw[0]);
    case TRAILING_ZEROS:
        return raw[0] ? __builtin_ctzll(raw[0]) : (int)bits;
    case LOWEST_BIT:
        return raw[0] ? __builtin_ctzll(raw[0]) : -1;
    case HIGHEST_BIT:
        return highest_bit((uint64_t)(is_signed && x[0] < 0 ? ~x[0] : x[0]));
    case ONES:
        return __builtin_popcountll(raw[0]);
    default:
        for (unsigned i = 0; i < bits; i++)
            reversed = reversed << 1 | (raw[0] >> i & 1);
        return reversed;
    }
}

struct answer compute_integer(const struct call *call, const uint64_t *operands)
{
    const struct instruction *instruction = call->instruction;
    bool is_signed = counts_as_signed(instruction->types, call->operands[0]);
    wide x[MAX_OPERANDS] = {0};
    for (unsigned i = 0; i < call->count; i++)
        x[i] = is_signed ? (wide)spv_sign_extend(operands[i], call->operands[i].bits) : (wide)operands[i];

    switch (instruction->meaning) {
    case ADD:
        return fit(call, x[0] + x[1], is_signed, is_promoted(call));
    case SUBTRACT:
        return fit(call, x[0] - x[1], is_signed, is_promoted(call));
    case NEGATE:
        return fit(call, -x[0], is_signed, is_promoted(call));
    case MAD_24:
        if (smaller(x[0], x[1]) < lowest(24, is_signed) || larger(x[0], x[1]) > highest(24, is_signed))
            return undefined();
        return fit(call, x[0] * x[1] + x[2], is_signed, false);
    case MULTIPLY:
    case MAD: {
        wide product = wrapping_product(x[0], x[1]);
        /* An unsigned product may fill all 128 bits. This keeps it too large, and keeps its low half. */
        if (!is_signed && product >> 64)
            product = (wide)1 << 64 | (uint64_t)product;
        return fit(call, product + x[2], is_signed, is_promoted(call));
    }
    case MAD_HIGH:
        return fit(call, (wrapping_product(x[0], x[1]) >> call->result.bits) + x[2], is_signed, false);
    case DIVIDE:
    case REMAINDER:
    case MODULO:
        return divide(call, x[0], x[1], is_signed);
    case SHIFT_LEFT:
    case SHIFT_RIGHT:
        return shift(call, x[0], operands[1]);
    case CLAMP:
        return x[1] > x[2] ? undefined() : fit(call, smaller(larger(x[0], x[1]), x[2]), is_signed, true);
    case FIELD_EXTRACT:
    case FIELD_INSERT:
        return bit_field(call, operands, is_signed);
    case COMPARE:
        return exactly((instruction->detail & (x[0] < x[1] ? LESS : x[0] > x[1] ? GREATER : EQUAL)) != 0);
    case RESIZE:
        return fit(call, x[0], counts_as_signed(instruction->second_types, call->result), false);
    default:
        return exactly(
            spv_low_bits((uint64_t)wrapping_result(call, operands, x, is_signed), call->result.bits));
    }
}
