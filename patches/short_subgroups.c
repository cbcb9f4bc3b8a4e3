/* PoCL takes every subgroup as full. Only a kernel that asks for a size of subgroup can have one that is not,
 * as the size is otherwise the width of the group. short-subgroups.cl is the fix for OpenCL C. */
#include "engine/source/edits.h"
#include "engine/spirv/builtins.h"
#include "patches/short_subgroups/subgroups.h"

static void mend_load(struct subgroups *s, struct spv_inst load, bool may_be_short)
{
    struct spv_builder *b = s->b;
    struct spv_shape shape = spv_shape_of(b, spv_result_type(load));
    if (shape.kind != SPV_INT || spv_opcode(spv_def(b, spv_arg(load, 0))) != SpvOpVariable)
        return;
    uint32_t builtin = spv_arg(spv_decoration(b, spv_arg(load, 0), SpvDecorationBuiltIn), 2);
    b->cursor = spv_before(b, load);
    spv_id value = 0;
    if (builtin == SpvBuiltInNumEnqueuedSubgroups || (may_be_short && builtin == SpvBuiltInNumSubgroups))
        value = emit_subgroup_count(s);
    else if (may_be_short && builtin == SpvBuiltInSubgroupSize)
        value = emit_lane_count(s);
    if (value)
        spv_replace(b, load, shape.bits == 32 ? SpvOpCopyObject : SpvOpUConvert, value);
}

static void mend_vote(struct subgroups *s, struct spv_inst vote)
{
    struct spv_builder *b = s->b;
    spv_id uint = spv_uint_type(b, 1), zero = spv_uint(b, 0);
    uint32_t opcode = spv_opcode(vote) == SpvOpGroupAll ? SpvOpGroupUMin : SpvOpGroupUMax;
    spv_id function = scan_function(s, opcode, SpvGroupOperationReduce, uint);
    b->cursor = spv_before(b, vote);
    spv_id mine = spv_emit(b, SpvOpSelect, uint, spv_arg(vote, 1), spv_uint(b, 1), zero);
    spv_id all = spv_emit(b, SpvOpFunctionCall, uint, function, mine);
    spv_replace(b, vote, SpvOpINotEqual, all, zero);
}

/* What it reads past the group lands only in the bits of lanes that do not exist. */
static void mend_ballot(struct subgroups *s, struct spv_inst ballot)
{
    struct spv_builder *b = s->b;
    b->cursor = spv_before(b, ballot);
    spv_id uint = spv_uint_type(b, 1), truth = spv_bool_like(b, uint), one = spv_uint(b, 1);
    spv_id lanes = emit_lane_count(s), masks[4];
    for (uint32_t i = 0; i < COUNT_OF(masks); i++) {
        spv_id bits = spv_emit(b, SpvOpBitwiseAnd, uint, lanes, spv_uint(b, 31));
        spv_id next = spv_emit(b, SpvOpShiftLeftLogical, uint, one, bits);
        spv_id some = spv_emit(b, SpvOpISub, uint, next, one);
        spv_id is_begun = spv_emit(b, SpvOpUGreaterThan, truth, lanes, spv_uint(b, 32 * i));
        spv_id is_full = spv_emit(b, SpvOpUGreaterThan, truth, lanes, spv_uint(b, 32 * i + 31));
        some = spv_emit(b, SpvOpSelect, uint, is_begun, some, spv_uint(b, 0));
        masks[i] = spv_emit(b, SpvOpSelect, uint, is_full, spv_uint(b, UINT32_MAX), some);
    }
    spv_id type = spv_result_type(ballot);
    spv_id mask = spv_insert(b, b->cursor, SpvOpCompositeConstruct, type, 0, masks, COUNT_OF(masks));
    spv_id votes = spv_emit(b, SpvOpGroupNonUniformBallot, type, spv_arg(ballot, 0), spv_arg(ballot, 1));
    spv_replace(b, ballot, SpvOpBitwiseAnd, votes, mask);
}

static void mend_collective(struct subgroups *s, struct spv_inst inst)
{
    struct spv_builder *b = s->b;
    uint32_t opcode = spv_opcode(inst), operation = spv_arg(inst, 1);
    bool is_vote = opcode == SpvOpGroupAll || opcode == SpvOpGroupAny;
    bool is_scan =
        opcode >= SpvOpGroupIAdd && opcode <= SpvOpGroupSMax && operation <= SpvGroupOperationExclusiveScan;
    if ((!is_vote && !is_scan && opcode != SpvOpGroupNonUniformBallot) ||
        !spv_is_splat_of(b, spv_arg(inst, 0), SpvScopeSubgroup))
        return;
    struct spv_shape shape = spv_shape_of(b, spv_result_type(inst));
    if (is_vote) {
        mend_vote(s, inst);
    } else if (!is_scan) {
        mend_ballot(s, inst);
    } else if (shape.lanes == 1 && shape.bits >= 8 && shape.bits <= 64) {
        spv_id function = scan_function(s, opcode, operation, spv_result_type(inst));
        spv_replace(b, inst, SpvOpFunctionCall, function, spv_arg(inst, 2));
    }
}

/* A module without kernels may be linked with one that asks. */
static bool asks_for_size(const struct spv_module *module)
{
    spv_for_each_in (inst, spv_begin(module), spv_after_modes(module))
        if (spv_opcode(inst) == SpvOpExecutionMode && spv_arg(inst, 1) == SpvExecutionModeSubgroupSize)
            return true;
    return !spv_has_opcode(module, SpvOpEntryPoint);
}

static bool applies(const struct spv_module *module)
{
    spv_for_each_in (inst, spv_begin(module), module->is_kernel ? spv_functions(module) : spv_begin(module))
        if (spv_opcode(inst) == SpvOpDecorate && spv_arg(inst, 1) == SpvDecorationBuiltIn &&
            spv_arg(inst, 2) == SpvBuiltInNumEnqueuedSubgroups)
            return true;
    return module->is_kernel && asks_for_size(module);
}

static void mend_module(struct spv_builder *b)
{
    struct subgroups s = {.b = b};
    bool may_be_short = asks_for_size(b->module);
    spv_for_each_in (inst, spv_functions(b->module), spv_end(b->module)) {
        if (spv_opcode(inst) == SpvOpLoad)
            mend_load(&s, inst, may_be_short);
        else if (may_be_short)
            mend_collective(&s, inst);
    }
    list_free(s.scans);
    uint32_t count = 0;
    for (size_t i = 0; i < INPUT_COUNT; i++)
        if (s.inputs[i])
            s.inputs[count++] = s.inputs[i];
    if (count)
        spv_list_builtins(b, s.inputs, count);
}

static bool may_use_any(const struct survey *survey, const char *prefixes)
{
    for_each_word (prefix, prefixes, " ")
        if (survey_may_use_prefix(survey, prefix))
            return true;
    return false;
}

static void ask_for_prelude(struct edits *edits)
{
    const struct survey *survey = edits->survey;
    bool has_kernel =
        survey_may_use(survey, span_of("kernel")) || survey_may_use(survey, span_of("__kernel"));
    edits->needs_prelude =
        may_use_any(survey, "get_enqueued_num_sub_groups") ||
        ((survey_spells_part(survey, "reqd_sub_group_size") || !has_kernel) &&
         may_use_any(survey, "get_sub_group_size get_num_sub_groups sub_group_reduce_ "
                             "sub_group_scan_ sub_group_any sub_group_all sub_group_ballot"));
}

const struct pass pass_short_subgroups = {
    .summary = "Count, reduce and scan over the lanes that a subgroup really has, on PoCL",
    .applies = applies,
    .run = mend_module,
    .edit = ask_for_prelude,
};
