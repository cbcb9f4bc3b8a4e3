/* The group's first invocation stores the zeros, and all wait for it. */
#include "engine/spirv/builtins.h"
#include "patches/pass.h"

static bool is_zeroed(struct spv_inst inst)
{
    return spv_opcode(inst) == SpvOpVariable && spv_arg(inst, 0) == SpvStorageClassWorkgroup &&
           spv_arg(inst, 1);
}

static bool has_zeroed_memory(const struct spv_module *module)
{
    spv_for_each_in (inst, spv_after_modes(module), spv_functions(module))
        if (is_zeroed(inst))
            return !module->is_kernel;
    return false;
}

/* A function of its own keeps the entry point's blocks as they are. */
static spv_id write_zeroing(struct spv_builder *b, struct spv_inst entry_point, spv_id type,
                            spv_id index_variable)
{
    spv_id signature = spv_intern(b, SpvOpTypeFunction, 0, &type, 1), group = spv_uint(b, SpvScopeWorkgroup);
    b->cursor = spv_before(b, spv_end(b->module));
    spv_id function = spv_emit(b, SpvOpFunction, type, SpvFunctionControlMaskNone, signature);
    spv_emit_bare(b, SpvOpLabel, 0);
    spv_id index = spv_load_builtin(b, index_variable), first = spv_new_id(b), join = spv_new_id(b);
    spv_id zero = spv_uint(b, 0), is_first = spv_emit(b, SpvOpIEqual, spv_bool_type(b), index, zero);
    spv_emit(b, SpvOpSelectionMerge, 0, join, SpvSelectionControlMaskNone);
    spv_emit(b, SpvOpBranchConditional, 0, is_first, first, join);
    spv_emit_label(b, first);
    bool has_model = spv_declares(b, SpvCapabilityVulkanMemoryModel);
    const uint32_t shared = SpvMemoryAccessMakePointerAvailableMask | SpvMemoryAccessNonPrivatePointerMask;
    spv_for_each_in (inst, spv_after_modes(b->module), spv_functions(b->module))
        if (is_zeroed(inst) && spv_entry_point_may_use(b, entry_point, spv_result(inst)))
            spv_insert(b, b->cursor, SpvOpStore, 0, 0,
                       (const uint32_t[]){spv_result(inst), spv_arg(inst, 1), shared, group},
                       has_model ? 4 : 2);
    spv_emit(b, SpvOpBranch, 0, join);
    spv_emit_label(b, join);
    uint32_t order = SpvMemorySemanticsAcquireReleaseMask | SpvMemorySemanticsWorkgroupMemoryMask;
    spv_emit(b, SpvOpControlBarrier, 0, group, group,
             spv_uint(b, order | (has_model ? SpvMemorySemanticsMakeVisibleMask : 0)));
    spv_emit_bare(b, SpvOpReturn, 0);
    spv_emit_bare(b, SpvOpFunctionEnd, 0);
    return function;
}

static void store_workgroup_zeros(struct spv_builder *b)
{
    spv_id index = spv_builtin_variable(b, SpvBuiltInLocalInvocationIndex);
    unsigned count = 0;
    spv_for_each_in (inst, spv_begin(b->module), spv_after_modes(b->module)) {
        if (spv_opcode(inst) != SpvOpEntryPoint)
            continue;
        if (spv_arg(inst, 0) != SpvExecutionModelGLCompute)
            spv_fail(b, "it has an entry point that is no compute shader");
        if (++count > 1 && b->module->version < SPV_VERSION_WORD(1, 4))
            spv_fail(b, "before SPIR-V 1.4, it does not say which entry point has which memory");
        struct spv_inst function = spv_def(b, spv_arg(inst, 1));
        spv_id zeroing = write_zeroing(b, inst, spv_result_type(function), index);
        b->cursor = spv_function_start(b, function);
        spv_emit(b, SpvOpFunctionCall, spv_result_type(function), zeroing);
    }
    spv_list_builtins(b, &index, 1);
    spv_for_each_in (inst, spv_after_modes(b->module), spv_functions(b->module))
        if (is_zeroed(inst))
            spv_replace(b, inst, SpvOpVariable, SpvStorageClassWorkgroup);
}

const struct pass pass_store_workgroup_zeros = {
    .summary = "Have a compute shader itself zero the shared memory that it asks the driver to zero",
    .applies = has_zeroed_memory,
    .run = store_workgroup_zeros,
};
