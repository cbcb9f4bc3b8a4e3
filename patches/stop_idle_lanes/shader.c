#include "patches/stop_idle_lanes/shader.h"

#include "engine/spirv/builtins.h"
#include "engine/spirv/flow.h"
#include "engine/spirv/preamble.h"
#include "engine/spirv/types.h"

enum {
    VECTOR_LANES = 8,
    DEBUG_FUNCTION_DEFINITION = 101,
};

/* A literal, or else the id of a specialisation constant. Both are 0 for an entry point with no groups. */
struct width {
    uint64_t literal;
    spv_id constant;
};

bool shader_can_have_idle_rounds(const struct spv_module *module)
{
    return !module->is_kernel && spv_has_opcode(module, SpvOpControlBarrier) &&
           spv_has_opcode(module, SpvOpLoopMerge);
}

static struct width width_of_constant(struct spv_builder *b, spv_id constant)
{
    struct width width = {0};
    if (!spv_is_splat(b, constant, &width.literal))
        width.constant = constant;
    return width;
}

static struct width width_of(struct spv_builder *b, struct spv_inst entry_point)
{
    if (spv_opcode(entry_point) != SpvOpEntryPoint || spv_arg(entry_point, 0) != SpvExecutionModelGLCompute)
        return (struct width){0};
    /* The built-in overrides the modes. */
    struct spv_inst sizes = spv_group_size_builtin(b);
    if (spv_opcode(sizes) == SpvOpConstantComposite || spv_opcode(sizes) == SpvOpSpecConstantComposite)
        return width_of_constant(b, spv_arg(sizes, 0));
    spv_for_each_in (mode, entry_point, spv_after_modes(b->module)) {
        if (spv_arg(mode, 0) != spv_arg(entry_point, 1))
            continue;
        if (spv_opcode(mode) == SpvOpExecutionMode && spv_arg(mode, 1) == SpvExecutionModeLocalSize)
            return (struct width){.literal = spv_arg(mode, 2)};
        if (spv_opcode(mode) == SpvOpExecutionModeId && spv_arg(mode, 1) == SpvExecutionModeLocalSizeId)
            return width_of_constant(b, spv_arg(mode, 2));
    }
    return (struct width){0};
}

static bool may_leave_lanes_idle(struct width width)
{
    return width.constant || width.literal % VECTOR_LANES;
}

struct search {
    struct spv_builder *b;
    struct spv_inst looping_function;
    bool found;
};

static void note(void *context, struct spv_inst inst)
{
    struct search *search = context;
    if (spv_opcode(inst) == SpvOpLoopMerge)
        search->looping_function = search->b->function;
    else
        search->found |= search->looping_function.words == search->b->function.words;
}

/* A loop's blocks come after its header, though not always before its merge block. */
static bool barrier_may_loop(struct spv_builder *b)
{
    static const struct spv_opcodes OPCODES = {
        .has = {[SpvOpLoopMerge] = true, [SpvOpControlBarrier] = true, [SpvOpFunctionCall] = true}};
    struct search search = {.b = b};
    spv_visit(b, &OPCODES, note, &search);
    return search.found;
}

/* After what must stay in the function's first block. */
static spv_cursor place_to_cut(struct spv_builder *b, struct spv_inst function, struct spv_inst label)
{
    spv_for_each_in (inst, label, spv_block_at(b, label).terminator)
        if (spv_opcode(inst) == SpvOpExtInst && spv_set_of(b, inst) == SPV_SET_COUNT &&
            spv_arg(inst, 1) == DEBUG_FUNCTION_DEFINITION)
            return spv_after(b, inst);
    return spv_function_start(b, function);
}

/* The first block's label goes to its second piece, so that phis need no change. */
static void return_if_idle(struct spv_builder *b, struct spv_inst function, spv_id ids, struct width width)
{
    struct spv_inst label = spv_entry_label(b, function);
    if (spv_opcode(function) != SpvOpFunction || !spv_exists(label)) {
        spv_fail(b, "an entry point has no body");
        return;
    }
    b->cursor = spv_before(b, label);
    spv_emit_bare(b, SpvOpLabel, 0);
    spv_remove(b, label);

    b->cursor = place_to_cut(b, function, label);
    spv_id bool_type = spv_bool_type(b), axes = spv_pointee_type(b, ids), stop = spv_new_id(b);
    spv_id size = width.constant ? width.constant : spv_uint(b, (uint32_t)width.literal);
    spv_id all = spv_emit(b, SpvOpLoad, axes, ids);
    spv_id id = spv_emit(b, SpvOpCompositeExtract, spv_arg(spv_def(b, axes), 0), all, 0);
    spv_id is_idle = spv_emit(b, SpvOpUGreaterThanEqual, bool_type, id, size);
    /* Once the driver knows that the width fills its vectors, it folds the branch away. */
    spv_id spare = spv_emit(b, SpvOpBitwiseAnd, spv_uint_type(b, 1), size, spv_uint(b, VECTOR_LANES - 1));
    spv_id has_spare = spv_emit(b, SpvOpINotEqual, bool_type, spare, spv_uint(b, 0));
    spv_id stops = spv_emit(b, SpvOpLogicalAnd, bool_type, has_spare, is_idle);
    spv_emit(b, SpvOpSelectionMerge, 0, spv_result(label), SpvSelectionControlMaskNone);
    spv_emit(b, SpvOpBranchConditional, 0, stops, stop, spv_result(label));
    spv_emit_label(b, stop);
    spv_emit_bare(b, SpvOpReturn, 0);
    spv_emit_label(b, spv_result(label));
}

void stop_idle_lanes_in_shader(struct spv_builder *b)
{
    spv_id ids = 0;
    bool *was_stopped = NULL; /* for each slot, as entry points may share a function */
    spv_for_each_in (inst, spv_begin(b->module), spv_after_modes(b->module)) {
        struct width width = width_of(b, inst);
        if (!may_leave_lanes_idle(width))
            continue;
        if (!ids) {
            if (!barrier_may_loop(b))
                return;
            ids = spv_builtin_axes(b, SpvBuiltInLocalInvocationId);
            was_stopped = spv_alloc(b, spv_slot_count(b), sizeof(bool));
        }
        if (spv_failed(b))
            return;
        bool *is_done = &was_stopped[spv_slot(b, spv_arg(inst, 1))];
        if (!*is_done)
            return_if_idle(b, spv_def(b, spv_arg(inst, 1)), ids, width);
        *is_done = true;
    }
    if (ids)
        spv_list_builtins(b, &ids, 1);
}
