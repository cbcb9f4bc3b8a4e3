/* NVIDIA's Vulkan driver gives all components of such a sum the value of one. Splitting the vectors or
 * passing them through memory does not help: this only names the entry points. */
#include "patches/pass.h"

static bool has_long_integers(const struct spv_module *module)
{
    return !module->is_kernel && module->int_widths & 64;
}

static bool is_division(struct spv_builder *b, spv_id value)
{
    uint32_t opcode = spv_opcode(spv_def(b, value));
    return opcode == SpvOpUDiv || opcode == SpvOpSDiv || opcode == SpvOpUMod || opcode == SpvOpSMod ||
           opcode == SpvOpSRem;
}

static bool is_constant(struct spv_builder *b, spv_id value)
{
    uint32_t opcode = spv_opcode(spv_def(b, value));
    return opcode == SpvOpConstantComposite || opcode == SpvOpSpecConstantComposite;
}

static void suspect_sum(void *context, struct spv_inst sum)
{
    struct spv_builder *b = context;
    spv_id left = spv_arg(sum, 0), right = spv_arg(sum, 1);
    if (spv_shape_of(b, spv_result_type(sum)).bits != 64 ||
        !((is_constant(b, left) && is_division(b, right)) || (is_division(b, left) && is_constant(b, right))))
        return;
    spv_for_each_in (inst, spv_begin(b->module), spv_after_modes(b->module))
        if (spv_opcode(inst) == SpvOpEntryPoint)
            words_add_once(&b->suspects, spv_string_arg(inst, 2));
}

static void suspect_sums(struct spv_builder *b)
{
    static const struct spv_opcodes SUMS = {.has = {[SpvOpIAdd] = true, [SpvOpISub] = true}};
    spv_visit(b, &SUMS, suspect_sum, b);
}

const struct pass pass_long_quotient_plus_constant = {
    .summary =
        "Change nothing, but name the shaders that add a constant to a 64-bit vector's quotient or remainder",
    .applies = has_long_integers,
    .run = suspect_sums,
};
