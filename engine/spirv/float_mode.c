#include "engine/spirv/float_mode.h"

#include "engine/spirv/preamble.h"
#include "engine/spirv/types.h"

/* Newer than the oldest SPIRV-Headers that we build with. */
enum {
    CAPABILITY_FLOAT_CONTROLS_2 = 6029,
    MODE_FAST_MATH_DEFAULT = 6028,
};

bool spv_has_float_controls(const struct spv_builder *b)
{
    return spv_has_capability(b->module, CAPABILITY_FLOAT_CONTROLS_2);
}

/* The width is one bit of a mask. */
static unsigned float_width(struct spv_builder *b, spv_id type)
{
    struct spv_shape shape = spv_shape_of(b, type);
    return shape.kind == SPV_FLOAT ? shape.bits : 0;
}

static unsigned float_widths(struct spv_builder *b, struct spv_inst inst)
{
    unsigned widths = float_width(b, spv_result_type(inst));
    const struct spv_op_info *info = spv_op_by_code(SPV_SET_CORE, spv_opcode(inst));
    for (uint32_t i = 0; info && i < spv_arg_count(inst); i++)
        if (spv_operand_kind(info, i) == 'i')
            widths |= float_width(b, spv_type_of(b, spv_arg(inst, i)));
    return widths;
}

bool spv_uses_floats(struct spv_builder *b, struct spv_inst inst)
{
    return float_widths(b, inst);
}

static struct spv_float_mode default_in(struct spv_builder *b, spv_id entry_point, unsigned widths)
{
    struct spv_float_mode mode = {0};
    spv_for_each_in (inst, spv_begin(b->module), spv_after_modes(b->module)) {
        uint64_t flags;
        if (spv_opcode(inst) != SpvOpExecutionModeId || spv_arg(inst, 0) != entry_point ||
            spv_arg(inst, 1) != MODE_FAST_MATH_DEFAULT)
            continue;
        mode.is_stated = true;
        if (float_width(b, spv_arg(inst, 2)) & widths && spv_is_splat(b, spv_arg(inst, 3), &flags))
            mode.flags |= (uint32_t)flags;
    }
    return mode;
}

static struct spv_float_mode default_for(struct spv_builder *b, unsigned widths)
{
    struct spv_float_mode common = {false, UINT32_MAX};
    spv_for_each_in (inst, spv_begin(b->module), spv_after_modes(b->module)) {
        if (spv_opcode(inst) != SpvOpEntryPoint)
            continue;
        struct spv_float_mode mode = default_in(b, spv_arg(inst, 1), widths);
        common = (struct spv_float_mode){common.is_stated || mode.is_stated, common.flags & mode.flags};
    }
    return common.is_stated ? common : (struct spv_float_mode){0};
}

struct spv_float_mode spv_float_mode_of(struct spv_builder *b, struct spv_inst inst)
{
    struct spv_inst decoration = spv_decoration(b, spv_result(inst), SpvDecorationFPFastMathMode);
    if (spv_exists(decoration))
        return (struct spv_float_mode){true, spv_arg(decoration, 2)};
    unsigned widths = spv_has_float_controls(b) ? float_widths(b, inst) : 0;
    if (!widths)
        return (struct spv_float_mode){0};

    __typeof__(b->default_modes[0]) *known = &b->default_modes[widths / 16];
    if (!known->is_known) {
        struct spv_float_mode mode = default_for(b, widths);
        *known = (__typeof__(*known)){true, mode.is_stated, mode.flags};
    }
    return (struct spv_float_mode){known->is_stated, known->flags};
}

void spv_forbid_contraction(struct spv_builder *b, spv_id id, uint32_t allowed)
{
    const uint32_t keeps_rounding =
        SpvFPFastMathModeNotNaNMask | SpvFPFastMathModeNotInfMask | SpvFPFastMathModeNSZMask;
    if (spv_has_float_controls(b))
        spv_decorate(b, id, SpvDecorationFPFastMathMode, allowed & keeps_rounding);
    else
        spv_decorate(b, id, SpvDecorationNoContraction);
}
