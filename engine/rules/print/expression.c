#include "engine/rules/print/expression.h"

#include "engine/rules/evaluate.h"
#include "engine/spirv/preamble.h"

#include <inttypes.h>

/* Operands are '0' and '1'. */
static const struct formula {
    uint16_t opcode;
    bool is_signed;
    const char *text;
} FORMULAS[] = {
    {SpvOpCopyObject, false, "0"},
    {SpvOpIAdd, false, "0 + 1"},
    {SpvOpISub, false, "0 - 1"},
    {SpvOpIMul, false, "0 * 1"},
    {SpvOpUDiv, false, "0 / 1"},
    {SpvOpUMod, false, "0 % 1"},
    {SpvOpSDiv, true, "0 / 1"},
    {SpvOpSRem, true, "0 % 1"},
    {SpvOpSNegate, false, "-0"},
    {SpvOpNot, false, "~0"},
    {SpvOpBitwiseAnd, false, "0 & 1"},
    {SpvOpBitwiseOr, false, "0 | 1"},
    {SpvOpBitwiseXor, false, "0 ^ 1"},
    {SpvOpShiftLeftLogical, false, "0 << 1"},
    {SpvOpShiftRightLogical, false, "0 >> 1"},
    {SpvOpShiftRightArithmetic, true, "0 >> 1"},
    {SpvOpFAdd, false, "0 + 1"},
    {SpvOpFSub, false, "0 - 1"},
    {SpvOpFMul, false, "0 * 1"},
    {SpvOpFDiv, false, "0 / 1"},
    {SpvOpFNegate, false, "-0"},
    {SpvOpVectorTimesScalar, false, "0 * 1"},
    {SpvOpIEqual, false, "0 == 1"},
    {SpvOpINotEqual, false, "0 != 1"},
    {SpvOpULessThan, false, "0 < 1"},
    {SpvOpULessThanEqual, false, "0 <= 1"},
    {SpvOpUGreaterThan, false, "0 > 1"},
    {SpvOpUGreaterThanEqual, false, "0 >= 1"},
    {SpvOpSLessThan, true, "0 < 1"},
    {SpvOpSLessThanEqual, true, "0 <= 1"},
    {SpvOpSGreaterThan, true, "0 > 1"},
    {SpvOpSGreaterThanEqual, true, "0 >= 1"},
    {SpvOpFOrdEqual, false, "0 == 1"},
    {SpvOpFOrdNotEqual, false, "(0 < 1) | (0 > 1)"},
    {SpvOpFOrdLessThan, false, "0 < 1"},
    {SpvOpFOrdLessThanEqual, false, "0 <= 1"},
    {SpvOpFOrdGreaterThan, false, "0 > 1"},
    {SpvOpFOrdGreaterThanEqual, false, "0 >= 1"},
    {SpvOpFUnordEqual, false, "!((0 < 1) | (0 > 1))"},
    {SpvOpFUnordNotEqual, false, "0 != 1"},
    {SpvOpFUnordLessThan, false, "!(0 >= 1)"},
    {SpvOpFUnordLessThanEqual, false, "!(0 > 1)"},
    {SpvOpFUnordGreaterThan, false, "!(0 <= 1)"},
    {SpvOpFUnordGreaterThanEqual, false, "!(0 < 1)"},
    {SpvOpLogicalAnd, false, "0 & 1"},
    {SpvOpLogicalOr, false, "0 | 1"},
    {SpvOpLogicalEqual, false, "0 == 1"},
    {SpvOpLogicalNotEqual, false, "0 != 1"},
    {SpvOpLogicalNot, false, "!0"},
};

struct spv_shape printer_type(struct printer *p, spv_id type)
{
    struct spv_shape shape = spv_shape_of(&p->b, type);
    p->out->has_half |= shape.kind == SPV_FLOAT && shape.bits == 16;
    p->out->has_double |= shape.kind == SPV_FLOAT && shape.bits == 64;
    return shape;
}

struct spv_shape printer_shape(struct printer *p, spv_id value)
{
    return printer_type(p, spv_type_of(&p->b, value));
}

static struct spv_shape with_sign(struct spv_shape shape, bool is_signed)
{
    shape.is_signed = is_signed && shape.kind == SPV_INT;
    return shape;
}

/* What a comparison of such values gives in C. */
static struct spv_shape mask_of(struct spv_shape shape)
{
    if (shape.lanes == 1 || shape.kind == SPV_BOOL)
        return (struct spv_shape){SPV_BOOL, 1, shape.lanes, false};
    return (struct spv_shape){SPV_INT, shape.bits, shape.lanes, true};
}

/* A double is given by its bits, which -cl-single-precision-constant leaves alone. */
static const char *constant(struct printer *p, struct spv_shape shape, uint64_t bits)
{
    struct arena *arena = &p->b.arena;
    struct c_name name = c_name(shape);
    if (shape.kind == SPV_BOOL)
        return PRINT(arena, "(%s)(%d)", name.text, !bits ? 0 : shape.lanes > 1 ? -1 : 1);
    const char *word = PRINT(arena, "0x%" PRIx64 "u%s", bits, shape.bits == 64 ? "l" : "");
    if (shape.kind == SPV_INT)
        return PRINT(arena, "(%s)(%s)", name.text, word);
    shape.lanes = 1;
    return PRINT(arena, "(%s)(as_%s(%s%s))", name.text, c_name(shape).text,
                 shape.bits == 16 ? "(ushort)" : "", word);
}

const char *print_value(struct printer *p, spv_id id)
{
    uint64_t bits;
    return spv_is_splat(&p->b, id, &bits) ? constant(p, printer_shape(p, id), bits)
                                          : PRINT(&p->b.arena, "v%u", id);
}

static const char *value_as(struct printer *p, spv_id id, struct spv_shape shape)
{
    return c_cast(&p->b.arena, print_value(p, id), printer_shape(p, id), shape);
}

static const char *by_formula(struct printer *p, struct spv_inst inst, const struct formula *formula)
{
    struct spv_shape first = with_sign(printer_shape(p, spv_arg(inst, 0)), formula->is_signed);
    struct spv_shape result = printer_type(p, spv_result_type(inst));
    /* C would compute narrow scalars as signed, which can overflow. */
    bool widens = first.kind == SPV_INT && first.lanes == 1 && first.bits < 32 && !first.is_signed;
    const char *text = "";
    for (const char *c = formula->text; *c; c++) {
        const char *piece = (char[]){*c, '\0'};
        if (*c == '0' || *c == '1') {
            spv_id id = spv_arg(inst, (uint32_t)(*c - '0'));
            struct spv_shape own = printer_shape(p, id);
            piece = own.bits == first.bits
                        ? value_as(p, id, with_sign(own, first.is_signed))
                        : PRINT(&p->b.arena, "convert_%s(%s)", c_name(first).text, print_value(p, id));
            piece = widens ? PRINT(&p->b.arena, "(uint)%s", piece) : piece;
        }
        text = PRINT(&p->b.arena, "%s%s", text, piece);
    }
    return c_cast(&p->b.arena, text, result.kind == SPV_BOOL ? mask_of(first) : first, result);
}

struct call_search {
    struct printer *p;
    struct spv_inst inst;
    const struct spv_op_info *op;
    const char *text;
};

/* What the function takes for this word of the instruction: "" for nothing, and NULL if it cannot be. */
static const char *argument(struct printer *p, const struct overload_operand *operand, uint32_t word)
{
    if (operand->kind != GIVEN_BY_CALLER)
        return (operand->kind == GIVEN_AS_LITERAL ? word == operand->value
                                                  : spv_is_splat_of(&p->b, word, operand->value))
                   ? ""
                   : NULL;
    if (!operand->type.is_pointer) {
        struct spv_shape shape = printer_shape(p, word);
        bool fits = operand->type.is_size
                        ? shape.kind == SPV_INT && shape.lanes == 1
                        : same_shape(shape, operand->shape) && shape.lanes == operand->type.shape.lanes;
        return fits ? value_as(p, word, operand->type.shape) : NULL;
    }
    if (spv_storage_class(&p->b, word) != operand->type.storage_class ||
        !same_shape(spv_shape_of(&p->b, spv_pointee_type(&p->b, word)), operand->shape))
        return NULL;
    AUTO_TEXT struct text type = {0};
    add_c_type(&type, &operand->type);
    p->b.arena.failed |= type.failed;
    return PRINT(&p->b.arena, "(%s)%s", text_string(&type), print_value(p, word));
}

static void try_call(void *context, const struct overload *overload)
{
    struct call_search *search = context;
    struct printer *p = search->p;
    uint32_t first = spv_opcode(search->inst) == SpvOpExtInst ? 2 : 0;
    struct spv_shape result = printer_type(p, spv_result_type(search->inst));
    /* A store's instruction has the type `void`, but a rule cannot say so. */
    if (search->text || overload->op != search->op ||
        spv_arg_count(search->inst) != first + overload->operand_count ||
        (overload->result.shape.kind && !same_shape(result, overload->result.shape)))
        return;
    const char *arguments = "";
    for (unsigned i = 0; i < overload->operand_count; i++) {
        const char *one = argument(p, &overload->operands[i], spv_arg(search->inst, first + i));
        if (!one)
            return;
        arguments = PRINT(&p->b.arena, "%s%s%s", arguments, *arguments && *one ? ", " : "", one);
    }
    const char *call = PRINT(&p->b.arena, "%s(%s)", overload->name, arguments);
    search->text = overload->result.shape.kind
                       ? c_cast(&p->b.arena, call, overload->result.type.shape, result)
                   : result.kind ? PRINT(&p->b.arena, "(%s, (%s)(0))", call, c_name(result).text)
                                 : call;
    p->out->on_call(p->out->context, overload);
}

static bool is_sought(void *context, const struct spv_op_info *op)
{
    return op == ((const struct call_search *)context)->op;
}

static const struct spv_op_info *op_of(struct spv_inst inst)
{
    return spv_opcode(inst) == SpvOpExtInst ? spv_op_by_code(SPV_SET_OPENCL, spv_arg(inst, 1))
                                            : spv_op_by_code(SPV_SET_CORE, spv_opcode(inst));
}

static const char *by_call(struct printer *p, struct spv_inst inst)
{
    struct call_search search = {p, inst, op_of(inst), NULL};
    uint32_t opcode = spv_opcode(inst);
    bool from_signed = opcode == SpvOpSConvert || opcode == SpvOpConvertSToF || opcode == SpvOpSatConvertSToU;
    bool to_signed = opcode == SpvOpSConvert || opcode == SpvOpConvertFToS || opcode == SpvOpSatConvertUToS;
    if (opcode < SpvOpConvertFToU || opcode > SpvOpSatConvertUToS) {
        functions_for_each(&(struct overload_search){is_sought, NULL, try_call, &search, true});
        return search.text;
    }
    struct spv_inst rounding = spv_decoration(&p->b, spv_result(inst), SpvDecorationFPRoundingMode);
    struct overload overload =
        conversion_of(with_sign(printer_shape(p, spv_arg(inst, 0)), from_signed),
                      with_sign(printer_shape(p, spv_result(inst)), to_signed),
                      opcode >= SpvOpSatConvertSToU ||
                          spv_is_decorated(&p->b, spv_result(inst), SpvDecorationSaturatedConversion),
                      spv_exists(rounding) ? (int)spv_arg(rounding, 2) : NO_ROUNDING);
    try_call(&search, &overload);
    return search.text;
}

static const char *component(struct printer *p, spv_id vector, uint32_t index)
{
    return PRINT(&p->b.arena, "(%s).s%x", print_value(p, vector), index);
}

static const char *vector(struct printer *p, struct spv_inst inst, struct spv_shape shape)
{
    const char *parts = "";
    bool is_shuffle = spv_opcode(inst) == SpvOpVectorShuffle,
         is_insert = spv_opcode(inst) == SpvOpCompositeInsert;
    uint32_t lanes = printer_shape(p, spv_arg(inst, 0)).lanes;
    for (uint32_t i = 0; i < (is_shuffle || is_insert ? shape.lanes : spv_arg_count(inst)); i++) {
        uint32_t index = is_shuffle ? spv_arg(inst, i + 2) : i;
        spv_id whole = spv_arg(inst, is_insert ? 0 : i);
        const char *part =
            is_shuffle ? component(p, spv_arg(inst, index >= lanes), index < lanes ? index : index - lanes)
            : is_insert && i != spv_arg(inst, 2) ? component(p, spv_arg(inst, 1), i)
            : same_shape(printer_shape(p, whole), (struct spv_shape){SPV_BOOL, 1, 1, false})
                ? PRINT(&p->b.arena, "-%s", print_value(p, whole))
                : print_value(p, whole);
        parts = PRINT(&p->b.arena, "%s%s%s", parts, i ? ", " : "", part);
    }
    return PRINT(&p->b.arena, "(%s)(%s)", c_name(shape).text, parts);
}

const char *print_pointee(struct printer *p, spv_id pointer)
{
    return PRINT(&p->b.arena, spv_opcode(spv_def(&p->b, pointer)) == SpvOpVariable ? "v%u" : "*v%u", pointer);
}

const char *print_expression(struct printer *p, struct spv_inst inst, struct spv_shape shape)
{
    struct arena *arena = &p->b.arena;
    spv_id first = spv_arg(inst, 0);
    for (size_t i = 0; i < COUNT_OF(FORMULAS); i++)
        if (FORMULAS[i].opcode == spv_opcode(inst))
            return by_formula(p, inst, &FORMULAS[i]);
    switch (spv_opcode(inst)) {
    case SpvOpBitcast:
        return value_as(p, first, shape);
    case SpvOpLoad:
        return print_pointee(p, first);
    case SpvOpSelect:
        /* Rusticl 22.3 takes no int that was widened to a long for negative, and so misses the mask's top
         * bit. */
        return PRINT(
            arena,
            shape.bits == 64 && printer_shape(p, first).lanes > 1 ? "(%s != 0) ? %s : %s" : "%s ? %s : %s",
            printer_shape(p, first).lanes > 1 ? value_as(p, first, mask_of(shape)) : print_value(p, first),
            print_value(p, spv_arg(inst, 1)), print_value(p, spv_arg(inst, 2)));
    case SpvOpAny:
    case SpvOpAll:
        return printer_shape(p, first).lanes == 1
                   ? print_value(p, first)
                   : PRINT(arena, "%s(%s)", spv_opcode(inst) == SpvOpAny ? "any" : "all",
                           print_value(p, first));
    case SpvOpCompositeExtract:
        return PRINT(arena, "%s%s", component(p, first, spv_arg(inst, 1)),
                     shape.kind == SPV_BOOL ? " != 0" : "");
    case SpvOpCompositeConstruct:
    case SpvOpCompositeInsert:
    case SpvOpVectorShuffle:
        return vector(p, inst, shape);
    default:
        return by_call(p, inst);
    }
}
