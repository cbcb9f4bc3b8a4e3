/* A compiler may not repeat a volatile load, so it cannot move one past a barrier. */
#include "patches/pass.h"

#include <spirv/unified1/OpenCL.std.h>

static bool may_be_local(uint32_t storage_class)
{
    return storage_class == SpvStorageClassWorkgroup || storage_class == SpvStorageClassGeneric;
}

static bool has_local_pointers(const struct spv_module *module)
{
    spv_for_each_in (inst, spv_begin(module), spv_functions(module))
        if (spv_opcode(inst) == SpvOpTypePointer && may_be_local(spv_arg(inst, 0)))
            return true;
    return false;
}

/* Sets the bit in the memory operands that start at argument `mask`, which may be missing. */
static bool set_volatile(struct spv_builder *b, struct spv_inst inst, uint32_t mask)
{
    if (mask > spv_arg_count(inst) || (spv_arg(inst, mask) & SpvMemoryAccessVolatileMask))
        return false;
    uint32_t *args = spv_modify(b, inst, mask == spv_arg_count(inst));
    if (args)
        args[mask] |= SpvMemoryAccessVolatileMask;
    return true;
}

/* A copy has one set of memory operands for both sides, or the target's and then the source's. */
static uint32_t source_mask(struct spv_inst copy)
{
    const uint32_t with_operand = SpvMemoryAccessAlignedMask | SpvMemoryAccessMakePointerAvailableMask |
                                  SpvMemoryAccessMakePointerVisibleMask |
                                  SpvMemoryAccessAliasScopeINTELMaskMask |
                                  SpvMemoryAccessNoAliasINTELMaskMask;
    uint32_t first = spv_opcode(copy) == SpvOpCopyMemory ? 2 : 3;
    uint32_t second = first + 1 + (uint32_t)__builtin_popcount(spv_arg(copy, first) & with_operand);
    return second < spv_arg_count(copy) ? second : first;
}

/* The vload family has no volatile form, so it reads from a private copy instead. */
static bool load_from_copy(struct spv_builder *b, struct spv_inst vload)
{
    uint32_t which = spv_arg(vload, 1);
    if (which != OpenCLstd_Vloadn && which != OpenCLstd_Vload_half && which != OpenCLstd_Vload_halfn &&
        which != OpenCLstd_Vloada_halfn)
        return false;
    spv_id offset = spv_arg(vload, 2), pointer = spv_arg(vload, 3);
    if (spv_set_of(b, vload) != SPV_SET_OPENCL || !may_be_local(spv_storage_class(b, pointer)))
        return false;

    spv_id size_type = spv_type_of(b, offset), element = spv_pointee_type(b, pointer);
    uint64_t lanes = spv_shape_of(b, spv_result_type(vload)).lanes;
    uint64_t stride = which == OpenCLstd_Vloada_halfn && lanes == 3 ? 4 : lanes;
    uint32_t element_size = spv_shape_of(b, element).bits / 8u;
    spv_id copy = spv_local_variable(b, b->function, spv_result_type(vload));

    b->cursor = spv_before(b, vload);
    spv_id index = spv_emit(b, SpvOpIMul, size_type, offset, spv_splat(b, size_type, stride));
    spv_id source = spv_emit(b, SpvOpPtrAccessChain, spv_type_of(b, pointer), pointer, index);
    spv_id target = spv_emit(b, SpvOpBitcast, spv_pointer_type(b, SpvStorageClassFunction, element), copy);
    spv_emit(b, SpvOpCopyMemorySized, 0, target, source, spv_splat(b, size_type, lanes * element_size),
             SpvMemoryAccessVolatileMask | SpvMemoryAccessAlignedMask, element_size);

    spv_id zero = spv_splat(b, size_type, 0);
    uint32_t *args = spv_modify(b, vload, 0);
    if (args) {
        args[2] = zero;
        args[3] = target;
    }
    return true;
}

static bool make_volatile(struct spv_builder *b, struct spv_inst inst, void *state)
{
    (void)state;
    if (spv_opcode(inst) == SpvOpExtInst)
        return b->module->is_kernel && load_from_copy(b, inst);
    bool is_load = spv_opcode(inst) == SpvOpLoad;
    return may_be_local(spv_storage_class(b, spv_arg(inst, is_load ? 0 : 1))) &&
           set_volatile(b, inst, is_load ? 1 : source_mask(inst));
}

const struct pass pass_volatile_local = {
    .summary = "Make loads from local memory volatile",
    .applies = has_local_pointers,
    .opcodes = (const uint16_t[]){SpvOpLoad, SpvOpCopyMemory, SpvOpCopyMemorySized, SpvOpExtInst, 0},
    .visit = make_volatile,
};
