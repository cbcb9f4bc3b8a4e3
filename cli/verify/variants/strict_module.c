/* The same as strict_source.c, for SPIR-V. Of the formulas, only mad's is written out, and none is checked.
 */
#include "cli/common/cli.h"
#include "cli/verify/analysis/inexact.h"
#include "cli/verify/variants/variant.h"
#include "engine/spirv/preamble.h"
#include "engine/spirv/types.h"

#include <float.h>
#include <string.h>

enum {
    OPERAND_LIMIT = 3
};

static spv_id type_like(struct spv_builder *b, spv_id type, enum spv_kind kind, uint8_t bits)
{
    return spv_type(b, (struct spv_shape){(uint8_t)kind, bits, .lanes = spv_shape_of(b, type).lanes});
}

/* `name` NULL is OpDot. */
static spv_id call(struct spv_builder *b, const char *name, spv_id type, const spv_id *operands,
                   uint32_t count)
{
    if (!name)
        return spv_insert(b, b->cursor, SpvOpDot, type, 0, operands, count);
    uint32_t words[2 + OPERAND_LIMIT] = {spv_import(b, SPV_SET_OPENCL),
                                         spv_op_by_name(SPV_SET_OPENCL, span_of(name))->opcode};
    memcpy(words + 2, operands, count * sizeof(spv_id));
    return spv_insert(b, b->cursor, SpvOpExtInst, type, 0, words, 2 + count);
}

static spv_id cut(struct spv_builder *b, spv_id value, spv_id type, unsigned kept_bits)
{
    uint8_t bits = spv_shape_of(b, type).bits;
    uint64_t last = UINT64_C(1) << ((bits == 64 ? DBL_MANT_DIG : FLT_MANT_DIG) - kept_bits);
    spv_id integers = type_like(b, type, SPV_INT, bits);
    spv_id word = spv_emit(b, SpvOpBitcast, integers, value);
    spv_id raised = spv_emit(b, SpvOpIAdd, integers, word, spv_splat(b, integers, last / 2));
    spv_id masked =
        spv_emit(b, SpvOpBitwiseAnd, integers, raised, spv_splat(b, integers, spv_low_bits(-last, bits)));
    spv_id rounded = spv_emit(b, SpvOpBitcast, type, masked);
    spv_id is_finite = spv_emit(b, SpvOpIsFinite, spv_bool_like(b, type), value);
    return spv_emit(b, SpvOpSelect, type, is_finite, rounded, value);
}

static spv_id real(struct spv_builder *b, spv_id type, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof(bits));
    return spv_splat(b, type, bits);
}

static spv_id hold(struct spv_builder *b, spv_id own, spv_id exact, spv_id rounded, unsigned ulp)
{
    spv_id wide = spv_type_of(b, exact), truth = spv_bool_like(b, wide);
    spv_id widened = spv_emit(b, SpvOpFConvert, wide, own);
    spv_id difference = spv_emit(b, SpvOpFSub, wide, widened, exact);
    spv_id error = call(b, "fabs", wide, &difference, 1), size = call(b, "fabs", wide, &exact, 1);
    spv_id relative = spv_emit(b, SpvOpFMul, wide, size, real(b, wide, ulp * 0x1p-23));
    spv_id bound = spv_emit(b, SpvOpFAdd, wide, relative, real(b, wide, FLT_MIN));
    spv_id is_within = spv_emit(b, SpvOpFOrdLessThanEqual, truth, error, bound);
    return spv_emit(b, SpvOpSelect, spv_type_of(b, own), is_within, rounded, own);
}

static spv_id strict_call(struct spv_builder *b, const struct variant *variant, const char *name,
                          unsigned ulp, spv_id type, const spv_id *operands, uint32_t count)
{
    spv_id own = call(b, name, type, operands, count), widened[OPERAND_LIMIT];
    if (spv_shape_of(b, type).bits == 64 || variant->lacks_doubles)
        return cut(b, own, type, spv_shape_of(b, type).bits == 64 ? variant->strict_bits : STRICT_FLOAT_BITS);
    for (uint32_t i = 0; i < count; i++) {
        spv_id given = spv_type_of(b, operands[i]);
        widened[i] = spv_shape_of(b, given).kind == SPV_FLOAT
                         ? spv_emit(b, SpvOpFConvert, type_like(b, given, SPV_FLOAT, 64), operands[i])
                         : operands[i];
    }
    spv_id exact = call(b, name, type_like(b, type, SPV_FLOAT, 64), widened, count);
    spv_id rounded = spv_emit(b, SpvOpFConvert, type, exact);
    return ulp ? hold(b, own, exact, rounded, ulp) : rounded;
}

/* 0 for an instruction that stays. */
static spv_id strict_value(struct spv_builder *b, const struct variant *variant, struct spv_inst inst)
{
    spv_id type = spv_result_type(inst);
    if (spv_opcode(inst) == SpvOpDot)
        return spv_arg_count(inst) == 2 ? strict_call(b, variant, NULL, 0, type, spv_args(inst), 2) : 0;
    const struct spv_op_info *op =
        spv_set_of(b, inst) == SPV_SET_OPENCL ? spv_op_by_code(SPV_SET_OPENCL, spv_arg(inst, 1)) : NULL;
    bool is_approximate;
    const struct inexact *function = op ? inexact_named(span_of(op->name), &is_approximate) : NULL;
    if (!function || spv_arg_count(inst) != 2 + function->arity + (function->form == FORM_SINCOS))
        return 0;
    const spv_id *operands = spv_args(inst) + 2;
    if (function->form == FORM_SINCOS) {
        spv_id cosine = strict_call(b, variant, "cos", function->ulp, type, operands, 1);
        spv_emit(b, SpvOpStore, 0, operands[1], cosine);
        return strict_call(b, variant, "sin", function->ulp, type, operands, 1);
    }
    if (strcmp(function->name, "mad") == 0) {
        spv_id product = spv_emit(b, SpvOpFMul, type, operands[0], operands[1]);
        return spv_emit(b, SpvOpFAdd, type, product, operands[2]);
    }
    if (strcmp(function->name, "divide") == 0)
        return spv_emit(b, SpvOpFDiv, type, operands[0], operands[1]);
    if (strcmp(function->name, "recip") == 0)
        return spv_emit(b, SpvOpFDiv, type, spv_splat(b, type, 0x3f800000), operands[0]);
    return strict_call(b, variant, function->name, is_approximate ? 0 : function->ulp, type, operands,
                       function->arity);
}

static bool forbids_contraction(const struct spv_module *module, spv_id kernel)
{
    spv_for_each_in (inst, spv_begin(module), spv_after_modes(module))
        if (spv_opcode(inst) == SpvOpExecutionMode && spv_arg(inst, 0) == kernel &&
            spv_arg(inst, 1) == SpvExecutionModeContractionOff)
            return true;
    return false;
}

static void make_strict(struct spv_builder *b, const struct variant *variant, struct spv_inst inst)
{
    uint32_t opcode = spv_opcode(inst);
    if (opcode == SpvOpEntryPoint && !forbids_contraction(b->module, spv_arg(inst, 1)))
        spv_insert(b, spv_before(b, spv_after_modes(b->module)), SpvOpExecutionMode, 0, 0,
                   SPV_WORDS(spv_arg(inst, 1), SpvExecutionModeContractionOff));
    if (opcode == SpvOpDecorate && spv_arg(inst, 1) == SpvDecorationFPFastMathMode)
        spv_remove(b, inst);
    if (opcode != SpvOpExtInst && opcode != SpvOpDot)
        return;
    struct spv_shape shape = spv_shape_of(b, spv_result_type(inst));
    b->cursor = spv_before(b, inst);
    spv_id value = shape.kind == SPV_FLOAT && shape.bits >= 32 ? strict_value(b, variant, inst) : 0;
    if (value)
        spv_replace(b, inst, SpvOpCopyObject, value);
}

void add_strict_module(struct text *code, struct span given, const struct variant *variant)
{
    struct spv_module module;
    if (spv_module_open(&module, (const void *)given.start, given.length))
        return;
    struct spv_builder b;
    spv_builder_init(&b, &module, SPV_ALL_FEATURES);
    spv_for_each (inst, &module)
        make_strict(&b, variant, inst);
    size_t size;
    uint32_t *words = spv_changed(&b) ? spv_finish(&b, &size) : NULL;
    if (words)
        text_add_bytes(code, words, size);
    free(words);
    spv_builder_free(&b);
}
