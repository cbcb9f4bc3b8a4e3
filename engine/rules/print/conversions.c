/* The convert_ functions, whose names say the result's type. */
#include "engine/rules/print/builtins.h"

#include <stdio.h>

/* In the order of SPIR-V's FPRoundingMode. */
const char *const ROUNDING_SUFFIXES[4] = {"_rte", "_rtz", "_rtp", "_rtn"};

static uint32_t opcode_between(struct spv_shape from, struct spv_shape to, bool saturates)
{
    if (from.kind == SPV_FLOAT && to.kind == SPV_INT)
        return to.is_signed ? SpvOpConvertFToS : SpvOpConvertFToU;
    if (from.kind == SPV_INT && to.kind == SPV_FLOAT)
        return from.is_signed ? SpvOpConvertSToF : SpvOpConvertUToF;
    if (saturates && from.is_signed != to.is_signed)
        return from.is_signed ? SpvOpSatConvertSToU : SpvOpSatConvertUToS;
    if (from.bits == to.bits)
        return SpvOpNop;
    return from.kind == SPV_FLOAT ? SpvOpFConvert : from.is_signed ? SpvOpSConvert : SpvOpUConvert;
}

struct overload conversion_of(struct spv_shape from, struct spv_shape to, bool saturates, int rounding)
{
    uint32_t opcode = opcode_between(from, to, saturates);
    struct overload overload = {
        .op = opcode ? spv_op_by_code(SPV_SET_CORE, opcode) : NULL,
        .is_conversion = true,
        .saturates = saturates && opcode != SpvOpSatConvertSToU && opcode != SpvOpSatConvertUToS,
        .rounding = from.kind == SPV_FLOAT || to.kind == SPV_FLOAT ? rounding : NO_ROUNDING,
        .result = {.type = {.shape = to}, .shape = to},
        .operands = {{.type = {.shape = from}, .shape = from}},
        .operand_count = 1,
    };
    snprintf(overload.name, sizeof(overload.name), "convert_%s%s%s", c_name(to).text, saturates ? "_sat" : "",
             rounding == NO_ROUNDING ? "" : ROUNDING_SUFFIXES[rounding & 3]);
    return overload;
}

static void visit_name(const struct overload_search *search, struct spv_shape to, bool saturates,
                       int rounding)
{
    if (search->wants_name &&
        !search->wants_name(search->context, conversion_of(to, to, saturates, rounding).name))
        return;
    for (size_t i = 0; i < C_SCALAR_COUNT; i++) {
        struct spv_shape from = C_SCALARS[i];
        from.lanes = to.lanes;
        struct overload overload = conversion_of(from, to, saturates, rounding);
        search->visit(search->context, &overload);
    }
}

static bool wants_target(const struct overload_search *search, struct spv_shape to, bool saturates)
{
    for (size_t i = 0; search->wants_op && i < C_SCALAR_COUNT; i++) {
        uint32_t opcode = opcode_between(C_SCALARS[i], to, saturates);
        if (opcode && search->wants_op(search->context, spv_op_by_code(SPV_SET_CORE, opcode)))
            return true;
    }
    return !search->wants_op;
}

void conversions_for_each(const struct overload_search *search)
{
    for (size_t scalar = 0; scalar < C_SCALAR_COUNT; scalar++) {
        struct spv_shape to = C_SCALARS[scalar];
        for (int saturates = 0; saturates <= (to.kind == SPV_INT); saturates++) {
            for (size_t size = wants_target(search, to, saturates) ? 0 : C_SIZE_COUNT; size < C_SIZE_COUNT;
                 size++) {
                to.lanes = C_SIZES[size];
                for (int rounding = NO_ROUNDING; rounding < (int)COUNT_OF(ROUNDING_SUFFIXES); rounding++)
                    visit_name(search, to, saturates, rounding);
            }
        }
    }
}
