/* Runs each read-modify-write atomic for one lane at a time:
 *
 *     turn = 0;
 *     do {
 *         if (turn == lane)
 *             result = atomic;
 *     } while (++turn < subgroup size);
 *
 * Nothing in it needs the other lanes, so it is safe in any control flow. */
#include "engine/spirv/builtins.h"
#include "engine/spirv/pieces.h"
#include "patches/pass.h"

struct splitter {
    struct spv_builder *b;
    spv_id lane, size; /* built-in variables; 0 until they are needed */
    struct spv_pieces pieces;
};

static bool is_read_modify_write(uint32_t opcode)
{
    return (spv_op_flags[opcode] & SPV_OP_ATOMIC) && (spv_op_flags[opcode] & SPV_OP_HAS_RESULT) &&
           opcode != SpvOpAtomicLoad;
}

static bool has_atomics(const struct spv_module *module)
{
    for (size_t i = 0; i < spv_op_info_count && spv_op_infos[i].set == SPV_SET_CORE; i++)
        if (spv_has_opcode(module, spv_op_infos[i].opcode) && is_read_modify_write(spv_op_infos[i].opcode))
            return true;
    return false;
}

/* A fragment shader's integer inputs must be Flat, and a vertex shader's must not. */
static bool needs_flat_inputs(struct spv_builder *b)
{
    bool has_vertex = false, has_fragment = false;
    spv_for_each_in (inst, spv_begin(b->module), spv_after_modes(b->module)) {
        if (spv_opcode(inst) != SpvOpEntryPoint)
            continue;
        uint32_t model = spv_arg(inst, 0);
        has_vertex |= model == SpvExecutionModelVertex;
        has_fragment |= model == SpvExecutionModelFragment;
        if (model >= SpvExecutionModelRayGenerationKHR && model <= SpvExecutionModelCallableKHR)
            spv_fail(b, "a ray-tracing shader has no fixed subgroup");
    }
    if (has_vertex && has_fragment)
        spv_fail(b, "vertex and fragment shaders in one module cannot share the lane's built-in");
    return has_fragment;
}

static void declare_builtins(struct splitter *s)
{
    struct spv_builder *b = s->b;
    bool is_kernel = b->module->is_kernel, is_flat = needs_flat_inputs(b);
    if (!(b->features & SPV_FEATURE_SUBGROUPS))
        spv_fail(b, "the device lacks subgroups");
    if (!is_kernel && !spv_declares(b, SpvCapabilitySubgroupBallotKHR)) {
        spv_add_capability(b, SpvCapabilityGroupNonUniform);
        b->version = b->version < SPV_VERSION_WORD(1, 3) ? SPV_VERSION_WORD(1, 3) : b->version;
    }
    s->lane = spv_builtin_variable(b, SpvBuiltInSubgroupLocalInvocationId);
    s->size = spv_builtin_variable(b, is_kernel ? SpvBuiltInSubgroupMaxSize : SpvBuiltInSubgroupSize);
    spv_id variables[] = {s->lane, s->size};
    for (size_t i = 0; is_flat && i < COUNT_OF(variables); i++)
        if (!spv_is_decorated(b, variables[i], SpvDecorationFlat))
            spv_decorate(b, variables[i], SpvDecorationFlat);
    spv_list_builtins(b, variables, COUNT_OF(variables));
}

/* Ends the block `from` at the atomic, and returns the label of the block in which the code goes on. */
static spv_id split_at(struct splitter *s, struct spv_inst atomic, spv_id from)
{
    struct spv_builder *b = s->b;
    if (!s->lane)
        declare_builtins(s);
    bool is_structured = !b->module->is_kernel;
    spv_id uint = spv_uint_type(b, 1), boolean = spv_bool_like(b, uint), type = spv_result_type(atomic);
    spv_id header = spv_new_id(b), test = spv_new_id(b), mine = spv_new_id(b), join = spv_new_id(b);
    spv_id latch = spv_new_id(b), after = spv_new_id(b), next_turn = spv_new_id(b);

    b->cursor = spv_before(b, atomic);
    spv_id lane = spv_load_builtin(b, s->lane);
    spv_id size = spv_load_builtin(b, s->size);
    spv_emit(b, SpvOpBranch, 0, header);

    spv_emit_label(b, header);
    spv_id turn = spv_emit(b, SpvOpPhi, uint, spv_uint(b, 0), from, next_turn, latch);
    spv_id so_far = spv_emit(b, SpvOpPhi, type, spv_splat(b, type, 0), from, spv_result(atomic), latch);
    /* In a kernel this is only a hint. Without it, Intel's compiler makes 32 copies of the atomic. */
    spv_emit(b, SpvOpLoopMerge, 0, after, latch, SpvLoopControlDontUnrollMask);
    spv_emit(b, SpvOpBranch, 0, test);

    spv_emit_label(b, test);
    spv_id is_my_turn = spv_emit(b, SpvOpIEqual, boolean, turn, lane);
    if (is_structured)
        spv_emit(b, SpvOpSelectionMerge, 0, join, SpvSelectionControlMaskNone);
    spv_emit(b, SpvOpBranchConditional, 0, is_my_turn, mine, join);

    spv_emit_label(b, mine);
    spv_id old =
        spv_insert(b, b->cursor, spv_opcode(atomic), type, 0, spv_args(atomic), spv_arg_count(atomic));
    spv_emit(b, SpvOpBranch, 0, join);

    spv_emit_label(b, join);
    spv_replace(b, atomic, SpvOpPhi, old, mine, so_far, test);
    spv_emit(b, SpvOpBranch, 0, latch);

    spv_emit_label(b, latch);
    spv_emit_as(b, next_turn, SpvOpIAdd, uint, turn, spv_uint(b, 1));
    spv_id more = spv_emit(b, SpvOpULessThan, boolean, next_turn, size);
    spv_emit(b, SpvOpBranchConditional, 0, more, header, after);

    spv_emit_label(b, after);
    return after;
}

/* The back edge leads to the block's first piece, so its OpLoopMerge must move up there. */
static void move_loop_merge(struct spv_builder *b, struct spv_block block, spv_cursor cursor, spv_id body)
{
    spv_id label = spv_result(block.label), merge = spv_arg(block.merge, 0), target = spv_arg(block.merge, 1);
    spv_id first_target = spv_arg(block.terminator, spv_target_arg(b, block.terminator, 0));
    spv_id second_target =
        spv_opcode(block.terminator) == SpvOpBranch ? first_target : spv_arg(block.terminator, 2);

    uint32_t count = spv_arg_count(block.merge);
    uint32_t *args = spv_alloc(b, count + 2, sizeof(uint32_t));
    for (uint32_t i = 0; args && i < count; i++)
        args[i] = spv_arg(block.merge, i);
    /* Where the header was its own continue target, the rest of it becomes the continue construct. */
    if (args && target == label)
        args[1] = body;
    spv_insert(b, cursor, SpvOpLoopMerge, 0, 0, args, count);
    spv_remove(b, block.merge);

    /* A choice between two blocks of the body was covered by the loop's merge, and now needs its own. */
    bool leaves =
        first_target == merge || first_target == target || second_target == merge || second_target == target;
    if (first_target != second_target && !leaves) {
        spv_id never = spv_new_id(b);
        b->cursor = spv_before(b, block.terminator);
        spv_emit(b, SpvOpSelectionMerge, 0, never, SpvSelectionControlMaskNone);
        b->cursor = spv_after(b, block.terminator);
        spv_emit_label(b, never);
        spv_insert(b, b->cursor, SpvOpUnreachable, 0, 0, NULL, 0);
    }
}

static void split_block(struct splitter *s, struct spv_block block)
{
    struct spv_builder *b = s->b;
    bool is_loop = spv_opcode(block.merge) == SpvOpLoopMerge;
    spv_id piece = spv_result(block.label), body = 0;
    struct spv_inst before_first = SPV_NO_INST, last = SPV_NO_INST, previous = block.label;

    spv_for_each_in (inst, spv_next(block.label), block.terminator) {
        struct spv_inst image = spv_exists(last) ? spv_def(b, spv_arg(inst, 0)) : SPV_NO_INST;
        if (spv_opcode(image) == SpvOpSampledImage && image.words < last.words &&
            inst.words != block.merge.words)
            spv_fail(b, "an atomic lies between a sampled image and its use, which must share a block");

        if (is_read_modify_write(spv_opcode(inst))) {
            if (!spv_exists(last)) {
                before_first = previous;
                piece = is_loop ? (body = spv_new_id(b)) : piece;
            }
            piece = split_at(s, inst, piece);
            last = inst;
        }
        previous = inst;
    }
    if (!spv_exists(last))
        return;

    spv_set_last_piece(b, &s->pieces, spv_result(block.label), piece);
    if (is_loop) {
        move_loop_merge(b, block, spv_after(b, before_first), body);
        b->cursor = spv_after(b, before_first);
        spv_emit(b, SpvOpBranch, 0, body);
        spv_emit_label(b, body);
    }
}

static void split_atomics(struct spv_builder *b)
{
    struct splitter s = {.b = b};
    spv_for_each_in (inst, spv_functions(b->module), spv_end(b->module))
        if (spv_opcode(inst) == SpvOpLabel)
            split_block(&s, spv_block_at(b, inst));
    spv_repoint_phis(b, &s.pieces);
}

const struct pass pass_split_atomics = {
    .summary = "Run each read-modify-write atomic for one lane at a time",
    .applies = has_atomics,
    .run = split_atomics,
};
