/* Some drivers let a shuffle read a lane that has not reached it yet. A barrier lines the lanes up. */
#include "engine/spirv/uniformity.h"
#include "patches/pass.h"

static bool is_barrier(struct spv_builder *b, struct spv_inst inst)
{
    return spv_opcode(inst) == SpvOpControlBarrier &&
           (spv_is_splat_of(b, spv_arg(inst, 0), SpvScopeSubgroup) ||
            spv_is_splat_of(b, spv_arg(inst, 0), SpvScopeWorkgroup));
}

static bool add_barrier(struct spv_builder *b, struct spv_inst shuffle, void *state)
{
    if (is_barrier(b, b->previous))
        return false;

    /* In OpenCL, a barrier that only some lanes reach can hang. In Vulkan it waits for the active ones. */
    if (b->module->is_kernel) {
        const struct spv_uniformity **uniformity = state;
        if (!*uniformity)
            *uniformity = spv_analyse_uniformity(b);
        if (!*uniformity || !spv_block_is_uniform(*uniformity, spv_result(b->label)))
            return false;
    }

    spv_id subgroup = spv_uint(b, SpvScopeSubgroup);
    b->cursor = spv_before(b, shuffle);
    spv_emit(b, SpvOpControlBarrier, 0, subgroup, subgroup, spv_uint(b, SpvMemorySemanticsMaskNone));
    return true;
}

const struct pass pass_subgroup_barrier = {
    .summary = "Put a subgroup barrier before each shuffle",
    .opcodes = SPV_SHUFFLES,
    .state_size = sizeof(struct spv_uniformity *),
    .visit = add_barrier,
};
