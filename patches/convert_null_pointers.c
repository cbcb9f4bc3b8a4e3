/* Mesa refuses a kernel that reads through the constant null pointer, even in code that never runs. It takes
 * the same address when that comes from an integer. */
#include "patches/hiding/constants.h"
#include "patches/pass.h"

#include <spirv/unified1/OpenCL.std.h>

static bool has_null_constant(const struct spv_module *module)
{
    return module->is_kernel && spv_has_opcode(module, SpvOpConstantNull);
}

static spv_id disguise(struct hider *h, struct spv_inst user, uint32_t index)
{
    struct spv_builder *b = h->b;
    struct spv_inst pointer = spv_def(b, spv_arg(user, index));
    if (spv_opcode(pointer) != SpvOpConstantNull || !spv_pointee_type(b, spv_result(pointer)))
        return 0;
    return spv_emit(b, SpvOpConvertUToPtr, spv_result_type(pointer), spv_splat(b, spv_size_type(b, 1), 0));
}

/* Which argument is the pointer, or UINT32_MAX. */
static uint32_t pointer_index(struct spv_builder *b, struct spv_inst inst)
{
    uint32_t opcode = spv_opcode(inst), which = spv_arg(inst, 1);
    if (opcode == SpvOpLoad || (opcode >= SpvOpAtomicLoad && opcode <= SpvOpAtomicXor))
        return 0;
    if (opcode != SpvOpExtInst || which < OpenCLstd_Vloadn || which > OpenCLstd_Vstorea_halfn_r ||
        spv_set_of(b, inst) != SPV_SET_OPENCL)
        return UINT32_MAX;
    bool loads = which == OpenCLstd_Vloadn || which == OpenCLstd_Vload_half ||
                 which == OpenCLstd_Vload_halfn || which == OpenCLstd_Vloada_halfn;
    return loads ? 3 : 4;
}

static void convert_null_pointers(struct spv_builder *b)
{
    struct hider h = {.b = b, .disguise = disguise};
    spv_for_each_in (inst, spv_functions(b->module), spv_end(b->module)) {
        uint32_t index = pointer_index(b, inst);
        if (index != UINT32_MAX)
            hide_constants(&h, inst, index, index + 1);
    }
}

const struct pass pass_convert_null_pointers = {
    .summary = "Make a null pointer from an integer, where a kernel's load or atomic goes through it",
    .applies = has_null_constant,
    .run = convert_null_pointers,
};
