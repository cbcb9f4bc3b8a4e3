/* Removes 64-bit integers from a shader. Each becomes a uvec2 of its low and high word, which lies in memory
 * as the integer did, and a vector of them becomes an array. Values keep their ids, so only types are
 * renamed.
 *
 * Whatever touches a 64-bit integer and is not known here fails the whole patch. */
#include "patches/lower_int64/lowering.h"

#include <string.h>

static bool is_int64_capability(uint32_t capability)
{
    return capability == SpvCapabilityInt64 || capability == SpvCapabilityInt64Atomics;
}

static bool declares_int64(const struct spv_module *module)
{
    return spv_has_capability(module, SpvCapabilityInt64) ||
           spv_has_capability(module, SpvCapabilityInt64Atomics);
}

static bool is_non_semantic(struct spv_builder *b, struct spv_inst inst)
{
    static const char prefix[] = "NonSemantic.";
    return spv_opcode(inst) == SpvOpExtInst &&
           strncmp(spv_string_arg(spv_def(b, spv_arg(inst, 0)), 0), prefix, sizeof(prefix) - 1) == 0;
}

/* Any word that the grammar does not call a literal may be an id. */
static bool touches_int64(struct lowering *l, struct spv_inst inst)
{
    if (i64_is_involved(l, spv_result_type(inst)))
        return true;
    const struct spv_op_info *op = spv_op_by_code(SPV_SET_CORE, spv_opcode(inst));
    for (uint32_t i = 0; i < spv_arg_count(inst); i++)
        if ((!op || spv_operand_kind(op, i) != 'l') && i64_is_involved(l, spv_arg(inst, i)))
            return true;
    return false;
}

static void refuse(struct lowering *l, struct spv_inst inst)
{
    const struct spv_op_info *extended =
        spv_opcode(inst) == SpvOpExtInst ? spv_op_by_code(spv_set_of(l->b, inst), spv_arg(inst, 1)) : NULL;
    if (!spv_is(inst, SPV_OP_KNOWN))
        spv_fail(l->b, "an unknown instruction, opcode %u, may use a 64-bit integer", spv_opcode(inst));
    else
        spv_fail(l->b, "%s%s on 64-bit integers has no 32-bit form", extended ? "" : "Op",
                 extended ? extended->name : spv_opcode_name(spv_opcode(inst)));
}

static void lower_globals(struct lowering *l)
{
    struct spv_builder *b = l->b;
    spv_for_each_in (inst, spv_after_modes(b->module), spv_functions(b->module)) {
        if (spv_failed(b))
            return;
        b->cursor = spv_before(b, inst);
        if (i64_lower_global(l, inst) || is_non_semantic(b, inst))
            continue;
        /* Names and decorations have no result, and come before the types that would involve them. */
        if ((spv_result(inst) || !spv_is(inst, SPV_OP_KNOWN)) && touches_int64(l, inst) &&
            !i64_lower_spec_op(l, inst))
            refuse(l, inst);
    }
}

/* These would say of the words what was true only of the whole. */
static bool is_stale_decoration(uint32_t decoration)
{
    return decoration == SpvDecorationRelaxedPrecision || decoration == SpvDecorationNoSignedWrap ||
           decoration == SpvDecorationNoUnsignedWrap;
}

static bool is_stale(struct lowering *l, struct spv_inst inst)
{
    spv_id target = spv_arg(inst, 0);
    switch (spv_opcode(inst)) {
    case SpvOpCapability:
        return is_int64_capability(target);
    case SpvOpName:
        return i64_type(l, target) != target;
    case SpvOpDecorate:
        return i64_type(l, target) != target ||
               (is_stale_decoration(spv_arg(inst, 1)) && touches_int64(l, spv_def(l->b, target)));
    case SpvOpMemberDecorate:
        return is_stale_decoration(spv_arg(inst, 2)) &&
               i64_is_involved(l, spv_arg(spv_def(l->b, target), spv_arg(inst, 1)));
    default:
        return false;
    }
}

static void lower_preamble(struct lowering *l)
{
    spv_for_each_in (inst, spv_begin(l->b->module), spv_functions(l->b->module)) {
        bool has_ids = spv_opcode(inst) == SpvOpDecorateId || spv_opcode(inst) == SpvOpExecutionModeId;
        for (uint32_t i = 2; has_ids && i < spv_arg_count(inst); i++)
            if (i64_is_involved(l, spv_arg(inst, i)))
                refuse(l, inst);
        if (is_stale(l, inst))
            spv_remove(l->b, inst);
    }
}

/* The selector becomes the number of the case that it equals. */
static void lower_switch(struct lowering *l, struct spv_inst inst, struct spv_inst previous)
{
    struct spv_builder *b = l->b;
    uint32_t cases = spv_arg_count(inst) < 2 ? 0 : (spv_arg_count(inst) - 2) / 3;
    uint32_t *args = spv_alloc(b, 2 + 2 * (size_t)cases, sizeof(uint32_t));
    if (!args)
        return;
    if (spv_opcode(previous) == SpvOpSelectionMerge)
        b->cursor = spv_before(b, previous);
    struct pair selector = i64_pair(l, spv_arg(inst, 0), 0);
    args[0] = i64_word(l, cases);
    args[1] = spv_arg(inst, 1);
    for (uint32_t i = 0; i < cases; i++) {
        uint64_t literal = (uint64_t)spv_arg(inst, 3 + 3 * i) << 32 | spv_arg(inst, 2 + 3 * i);
        spv_id is_case = i64_equal(l, selector, i64_constant(l, literal));
        args[0] = spv_emit(b, SpvOpSelect, l->word, is_case, i64_word(l, i), args[0]);
        args[2 + 2 * i] = i;
        args[3 + 2 * i] = spv_arg(inst, 4 + 3 * i);
    }
    spv_replace_words(b, inst, SpvOpSwitch, args, 2 + 2 * cases);
}

static void lower_functions(struct lowering *l)
{
    struct spv_builder *b = l->b;
    struct spv_inst previous = SPV_NO_INST;
    spv_for_each_in (inst, spv_functions(b->module), spv_end(b->module)) {
        uint32_t opcode = spv_opcode(inst);
        b->cursor = spv_before(b, inst);
        if (opcode == SpvOpSwitch && i64_lanes(l, spv_type_of(b, spv_arg(inst, 0))))
            lower_switch(l, inst, previous);
        else if (opcode != SpvOpLoopMerge && touches_int64(l, inst) && !is_non_semantic(b, inst) &&
                 !i64_lower_move(l, inst) && !i64_lower_operation(l, inst))
            refuse(l, inst);
        if (spv_failed(b))
            return;
        previous = opcode == SpvOpLine || opcode == SpvOpNoLine ? previous : inst;
    }
    b->cursor = spv_before(b, spv_end(b->module));
    if (l->divide)
        i64_define_divide(l);
}

static void lower_int64(struct spv_builder *b)
{
    if (b->module->is_kernel)
        spv_fail(b, "it is an OpenCL kernel, and only shaders can do without 64-bit integers");
    if (spv_has_opcode(b->module, SpvOpDecorationGroup))
        spv_fail(b, "it has decoration groups, which may hold the layout of 64-bit integers");
    struct lowering l = {
        .b = b, .spec_op = SPV_NO_INST, .facts = spv_alloc(b, spv_slot_count(b), sizeof(*l.facts))};
    if (!l.facts)
        return;
    lower_globals(&l);
    lower_preamble(&l);
    lower_functions(&l);
}

const struct pass pass_lower_int64 = {
    .summary = "Turn a shader's 64-bit integers into pairs of 32-bit ones, and drop the Int64 capability",
    .applies = declares_int64,
    .run = lower_int64,
};
