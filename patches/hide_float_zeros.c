/* llvmpipe takes x * 0 and 0 / x for 0, x + 0 for x, and x / 0 for undefined, wherever it can tell that the
 * zero is one. */
#include "patches/hide_float_zeros/origins.h"
#include "patches/hiding/constants.h"
#include "patches/pass.h"

#include <spirv/unified1/OpenCL.std.h>

static bool has_float_arithmetic(const struct spv_module *module)
{
    return module->is_kernel && module->float_widths &&
           (spv_has_opcode(module, SpvOpFAdd) || spv_has_opcode(module, SpvOpFSub) ||
            spv_has_opcode(module, SpvOpFMul) || spv_has_opcode(module, SpvOpFDiv) ||
            spv_has_opcode(module, SpvOpVectorTimesScalar) || spv_has_opcode(module, SpvOpDot) ||
            spv_has_opcode(module, SpvOpExtInst));
}

static bool is_zero(struct spv_builder *b, spv_id value, struct spv_shape shape)
{
    uint64_t bits;
    return spv_is_splat(b, value, &bits) && !spv_low_bits(bits, shape.bits - 1u);
}

static bool holds_zero(struct spv_builder *b, spv_id value, struct spv_shape shape)
{
    struct spv_inst def = spv_def(b, value);
    for (uint32_t i = 0; spv_opcode(def) == SpvOpConstantComposite && i < spv_arg_count(def); i++)
        if (i < SPV_MAX_LANES && is_zero(b, spv_arg(def, i), shape))
            return true;
    return spv_opcode(def) != SpvOpCompositeConstruct && is_zero(b, value, shape);
}

struct zero_hider {
    struct hider hider;
    const uint8_t *origins;
};

/* The driver may go on folding constants, up to where they meet a value that it cannot know. */
static bool may_become_zero(const struct zero_hider *z, struct spv_inst user, spv_id value)
{
    struct spv_builder *b = z->hider.b;
    return z->origins[spv_slot(b, value)] == ORIGIN_WORKED_OUT &&
           z->origins[spv_slot(b, destination_of(b, user))] == ORIGIN_RUN_TIME;
}

static spv_id disguise(struct hider *h, struct spv_inst user, uint32_t index)
{
    struct spv_builder *b = h->b;
    spv_id value = spv_arg(user, index), type = spv_type_of(b, value);
    struct spv_shape shape = spv_shape_of(b, type);
    if (shape.kind != SPV_FLOAT || shape.bits < 16 || shape.bits > 64 ||
        !(holds_zero(b, value, shape) || may_become_zero((const struct zero_hider *)h, user, value)))
        return 0;
    spv_id integer = integer_type_like(b, shape), zero = emit_unknown_zero(h, shape);
    spv_id bits = spv_emit(b, SpvOpBitcast, integer, value);
    spv_id hidden = spv_emit(b, SpvOpBitwiseXor, integer, bits, zero);
    return spv_emit(b, SpvOpBitcast, type, hidden);
}

static void hide_in(struct hider *h, struct spv_inst inst)
{
    switch (spv_opcode(inst)) {
    case SpvOpStore:
        /* The driver follows a value only through private memory. */
        if (spv_storage_class(h->b, spv_arg(inst, 0)) == SpvStorageClassFunction)
            hide_constants(h, inst, 1, 2);
        break;
    case SpvOpExtInst:
        if (spv_set_of(h->b, inst) == SPV_SET_OPENCL && spv_arg(inst, 1) < OpenCLstd_Vloadn)
            hide_constants(h, inst, 2, UINT32_MAX);
        break;
    case SpvOpFAdd:
    case SpvOpFSub:
    case SpvOpFMul:
    case SpvOpFDiv:
    case SpvOpVectorTimesScalar:
    case SpvOpDot:
    case SpvOpCompositeInsert:
    case SpvOpVectorShuffle:
        hide_constants(h, inst, 0, 2);
        break;
    case SpvOpSelect:
    case SpvOpCompositeConstruct:
    case SpvOpReturnValue:
        hide_constants(h, inst, 0, UINT32_MAX);
        break;
    case SpvOpFunctionCall:
        hide_call_constants(h, inst);
        break;
    default:
        break;
    }
}

static void hide_float_zeros(struct spv_builder *b)
{
    struct zero_hider z = {{.b = b, .disguise = disguise}, find_origins(b)};
    if (!z.origins)
        return;
    spv_for_each_in (inst, spv_functions(b->module), spv_end(b->module))
        hide_in(&z.hider, inst);
}

const struct pass pass_hide_float_zeros = {
    .summary = "Hide from the optimiser a kernel's constant floats that are zero, or may work out to it",
    .applies = has_float_arithmetic,
    .run = hide_float_zeros,
};
