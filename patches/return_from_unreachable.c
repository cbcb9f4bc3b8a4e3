/* On some drivers, an OpUnreachable in a loop makes the loop endless. Any code will do in its place. A return
 * leaves the loop as a branch to the merge block would, and no value loses its dominance by it. */
#include "engine/spirv/structure.h"
#include "patches/pass.h"

static void replace_by_return(struct spv_builder *b, struct spv_inst unreachable, spv_id type)
{
    b->cursor = spv_before(b, unreachable);
    if (spv_opcode(spv_def(b, type)) == SpvOpTypeVoid) {
        spv_emit_bare(b, SpvOpReturn, 0);
    } else {
        spv_id anything = spv_emit_bare(b, SpvOpUndef, type);
        spv_emit(b, SpvOpReturnValue, 0, anything);
    }
    spv_remove(b, unreachable);
}

static void return_from_unreachable(struct spv_builder *b)
{
    struct spv_structure s;
    bool *is_in_loop = spv_structure_build(b, &s) ? spv_alloc(b, s.block_count, sizeof(bool)) : NULL;
    for (uint32_t i = 1; is_in_loop && i < s.block_count; i++) {
        const struct spv_placed_block *placed = &s.blocks[i];
        is_in_loop[i] = is_in_loop[placed->parent] || spv_is_loop(placed);
        if (is_in_loop[i] && spv_opcode(placed->block.terminator) == SpvOpUnreachable)
            replace_by_return(b, placed->block.terminator,
                              spv_result_type(s.functions[placed->function].start));
    }
}

static bool applies(const struct spv_module *module)
{
    return !module->is_kernel && spv_has_opcode(module, SpvOpUnreachable) &&
           spv_has_opcode(module, SpvOpLoopMerge);
}

const struct pass pass_return_from_unreachable = {
    .summary = "Return, in place of an OpUnreachable in a shader's loop",
    .applies = applies,
    .run = return_from_unreachable,
};
