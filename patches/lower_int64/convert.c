/* Conversions to and from floats, and casts that keep the bits. */
#include "engine/spirv/float_mode.h"
#include "patches/lower_int64/lowering.h"

#include <spirv/unified1/GLSL.std.450.h>
#include <string.h>

static spv_id float_type(struct lowering *l, uint8_t bits)
{
    return spv_type(l->b, (struct spv_shape){SPV_FLOAT, bits, 1, false});
}

static spv_id power_of_two(struct lowering *l, spv_id type, int exponent)
{
    bool is_double = spv_shape_of(l->b, type).bits == 64;
    return spv_splat(l->b, type,
                     is_double ? (uint64_t)(1023 + exponent) << 52 : (uint64_t)(127 + exponent) << 23);
}

/* Each step must round where it is written, or not at all. */
static spv_id exactly(struct lowering *l, uint32_t opcode, spv_id type, spv_id x, spv_id y)
{
    spv_id result = i64_emit(l, opcode, type, x, y);
    spv_forbid_contraction(l->b, result, 0);
    return result;
}

static spv_id unsigned_to_double(struct lowering *l, struct pair x, spv_id type)
{
    spv_id low = i64_emit(l, SpvOpConvertUToF, type, x.low);
    spv_id high = i64_emit(l, SpvOpConvertUToF, type, x.high);
    return exactly(l, SpvOpFAdd, type, exactly(l, SpvOpFMul, type, high, power_of_two(l, type, 32)), low);
}

/* Converting each word would round twice. So convert the top 32 bits, with a 1 at their end if any bit below
 * them is set, and scale that. */
static spv_id unsigned_to_float(struct lowering *l, struct pair x, spv_id type)
{
    spv_id highest = i64_glsl(l, GLSLstd450FindUMsb, l->word, x.high);
    spv_id excess = i64_emit(l, SpvOpIAdd, l->word, highest, i64_word(l, 1));
    struct pair top = i64_shift_right(l, x, excess, false);
    spv_id is_exact = i64_equal(l, i64_shift_left(l, top, excess), x);
    spv_id sticky = i64_emit(l, SpvOpSelect, l->word, is_exact, i64_word(l, 0), i64_word(l, 1));
    spv_id marked = i64_emit(l, SpvOpBitwiseOr, l->word, top.low, sticky);
    spv_id rounded = i64_emit(l, SpvOpConvertUToF, type, marked);

    spv_id exponent = i64_emit(l, SpvOpIAdd, l->word, excess, i64_word(l, 127));
    spv_id scale = i64_emit(l, SpvOpShiftLeftLogical, l->word, exponent, i64_word(l, 23));
    return exactly(l, SpvOpFMul, type, rounded, i64_emit(l, SpvOpBitcast, type, scale));
}

spv_id i64_to_float(struct lowering *l, struct pair x, bool is_signed, spv_id result_type)
{
    /* What a half can hold is exact in a float, so that detour rounds only once. */
    bool is_double = spv_shape_of(l->b, result_type).bits == 64;
    spv_id type = float_type(l, is_double ? 64 : 32);
    spv_id is_negative = is_signed ? i64_is_negative(l, x) : 0;
    struct pair size = is_signed ? i64_negate_if(l, is_negative, x) : x;
    spv_id result = is_double ? unsigned_to_double(l, size, type) : unsigned_to_float(l, size, type);
    if (is_signed) {
        spv_id negated = i64_emit(l, SpvOpFNegate, type, result);
        result = i64_emit(l, SpvOpSelect, type, is_negative, negated, result);
    }
    return type == result_type ? result : i64_emit(l, SpvOpFConvert, result_type, result);
}

struct pair i64_from_float(struct lowering *l, spv_id x, bool is_signed)
{
    struct spv_builder *b = l->b;
    spv_id type = float_type(l, spv_shape_of(b, spv_type_of(b, x)).bits == 64 ? 64 : 32);
    if (type != spv_type_of(b, x))
        x = i64_emit(l, SpvOpFConvert, type, x);
    spv_id size = i64_glsl(l, GLSLstd450FAbs, type, x);
    spv_id high =
        i64_glsl(l, GLSLstd450Floor, type, exactly(l, SpvOpFMul, type, size, power_of_two(l, type, -32)));
    spv_id low =
        exactly(l, SpvOpFSub, type, size, exactly(l, SpvOpFMul, type, high, power_of_two(l, type, 32)));
    struct pair result = {.low = i64_emit(l, SpvOpConvertFToU, l->word, low)};
    result.high = i64_emit(l, SpvOpConvertFToU, l->word, high);
    if (!is_signed)
        return result;
    return i64_negate_if(l, i64_emit(l, SpvOpFOrdLessThan, l->boolean, x, spv_null(b, type)), result);
}

/* OpBitcast must change the type. */
static spv_id cast(struct lowering *l, spv_id value, spv_id from, spv_id to)
{
    return from == to ? value : i64_emit(l, SpvOpBitcast, to, value);
}

static bool can_cast_pointers(const struct spv_module *module)
{
    spv_for_each_in (inst, spv_begin(module), spv_after_modes(module))
        if (spv_opcode(inst) == SpvOpExtension &&
            strcmp(spv_string_arg(inst, 0), "SPV_KHR_physical_storage_buffer") == 0)
            return true;
    return module->version >= SPV_VERSION_WORD(1, 5);
}

static bool is_pointer_type(struct lowering *l, spv_id type)
{
    return spv_opcode(spv_def(l->b, type)) == SpvOpTypePointer;
}

/* Between two 64-bit integers and four 32-bit numbers. */
static void regroup(struct lowering *l, struct spv_inst inst, spv_id from, spv_id to)
{
    spv_id value = spv_arg(inst, 0), parts[2];
    if (i64_lanes(l, to)) {
        spv_id words = cast(l, value, from, l->quad);
        for (uint32_t i = 0; i < 2; i++)
            parts[i] = i64_emit(l, SpvOpVectorShuffle, l->pair, words, words, 2 * i, 2 * i + 1);
        i64_replace_by_components(l, inst, parts, 2);
        return;
    }
    for (uint32_t i = 0; i < 2; i++)
        parts[i] = i64_component(l, value, i);
    spv_id words = i64_emit(l, SpvOpCompositeConstruct, l->quad, parts[0], parts[1]);
    i64_replace(l, inst, SpvOpCopyObject, SPV_WORDS(cast(l, words, l->quad, to)));
}

bool i64_lower_cast(struct lowering *l, struct spv_inst inst)
{
    struct spv_builder *b = l->b;
    spv_id value = spv_arg(inst, 0), from = spv_type_of(b, value), to = spv_result_type(inst);
    unsigned lanes = i64_lanes(l, to) ? i64_lanes(l, to) : i64_lanes(l, from);
    if (!lanes)
        return true; /* only what a pointer points to has changed */
    if (!from || ((is_pointer_type(l, from) || is_pointer_type(l, to)) && !can_cast_pointers(b->module)))
        return false;

    if (lanes == 1) {
        i64_replace(l, inst, i64_type(l, from) == i64_type(l, to) ? SpvOpCopyObject : SpvOpBitcast, &value,
                    1);
    } else if (spv_shape_of(b, from).lanes == spv_shape_of(b, to).lanes) {
        spv_id parts[I64_MAX_LANES];
        for (unsigned i = 0; i < lanes; i++) {
            spv_id part = i64_component(l, value, i);
            parts[i] = cast(l, part, i64_component_type(l, from), i64_component_type(l, to));
        }
        i64_replace_by_components(l, inst, parts, lanes);
    } else if (lanes == 2) {
        regroup(l, inst, from, to);
    } else {
        return false;
    }
    return true;
}
