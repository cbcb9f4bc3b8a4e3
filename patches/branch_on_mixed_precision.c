/* A selection whose sides and result differ in RelaxedPrecision becomes a branch. That goes in a function,
 * which can be called from any block, a loop's header included. */
#include "patches/pass.h"

struct chooser {
    spv_id type, function;
    struct chooser *next;
};

static bool has_mixed_precision(struct spv_builder *b, struct spv_inst select)
{
    bool is_relaxed = spv_is_decorated(b, spv_result(select), SpvDecorationRelaxedPrecision);
    for (uint32_t side = 1; side <= 2; side++) {
        if (spv_is_decorated(b, spv_arg(select, side), SpvDecorationRelaxedPrecision) == is_relaxed)
            continue;
        uint32_t opcode = spv_opcode(spv_def(b, spv_arg(select, side)));
        if (opcode < SpvOpConstantTrue || opcode > SpvOpConstantNull)
            return true;
    }
    return false;
}

static spv_id write_chooser(struct spv_builder *b, spv_id type)
{
    spv_id signature = spv_intern(b, SpvOpTypeFunction, 0, SPV_WORDS(type, spv_bool_type(b), type, type));
    b->cursor = spv_before(b, spv_end(b->module));
    spv_id function = spv_emit(b, SpvOpFunction, type, SpvFunctionControlMaskNone, signature);
    spv_id condition = spv_emit_bare(b, SpvOpFunctionParameter, spv_bool_type(b));
    spv_id first = spv_emit_bare(b, SpvOpFunctionParameter, type);
    spv_id second = spv_emit_bare(b, SpvOpFunctionParameter, type);
    spv_id entry = spv_emit_bare(b, SpvOpLabel, 0), taken = spv_new_id(b), join = spv_new_id(b);
    spv_emit(b, SpvOpSelectionMerge, 0, join, SpvSelectionControlDontFlattenMask);
    spv_emit(b, SpvOpBranchConditional, 0, condition, taken, join);
    spv_emit_label(b, taken);
    spv_emit(b, SpvOpBranch, 0, join);
    spv_emit_label(b, join);
    spv_id chosen = spv_emit(b, SpvOpPhi, type, first, taken, second, entry);
    spv_emit(b, SpvOpReturnValue, 0, chosen);
    spv_emit_bare(b, SpvOpFunctionEnd, 0);
    return function;
}

static spv_id chooser_for(struct spv_builder *b, struct chooser **choosers, spv_id type)
{
    while (*choosers && (*choosers)->type != type)
        choosers = &(*choosers)->next;
    if (!*choosers && (*choosers = spv_alloc(b, 1, sizeof(**choosers))))
        **choosers = (struct chooser){type, write_chooser(b, type), NULL};
    return *choosers ? (*choosers)->function : 0;
}

static bool branch_instead(struct spv_builder *b, struct spv_inst select, void *state)
{
    spv_id type = spv_result_type(select);
    if (!has_mixed_precision(b, select) || spv_shape_of(b, type).kind < SPV_INT)
        return false;
    spv_id condition = spv_arg(select, 0), first = spv_arg(select, 1), second = spv_arg(select, 2);
    uint32_t lanes = spv_shape_of(b, spv_type_of(b, condition)).lanes;
    if (lanes <= 1) {
        spv_replace(b, select, SpvOpFunctionCall, chooser_for(b, state, type), condition, first, second);
        return true;
    }

    spv_id scalar = spv_arg(spv_def(b, type), 0), chooser = chooser_for(b, state, scalar),
           parts[SPV_MAX_LANES];
    b->cursor = spv_before(b, select);
    for (uint32_t i = 0; i < lanes; i++) {
        spv_id holds = spv_emit(b, SpvOpCompositeExtract, spv_bool_type(b), condition, i);
        spv_id one = spv_emit(b, SpvOpCompositeExtract, scalar, first, i);
        spv_id other = spv_emit(b, SpvOpCompositeExtract, scalar, second, i);
        parts[i] = spv_emit(b, SpvOpFunctionCall, scalar, chooser, holds, one, other);
    }
    spv_replace_words(b, select, SpvOpCompositeConstruct, parts, lanes);
    return true;
}

static bool has_relaxed_precision(const struct spv_module *module)
{
    spv_for_each_in (inst, spv_after_modes(module), spv_functions(module))
        if (spv_opcode(inst) == SpvOpDecorate && spv_arg(inst, 1) == SpvDecorationRelaxedPrecision)
            return true;
    return false;
}

const struct pass pass_branch_on_mixed_precision = {
    .summary = "Branch, in place of a selection between values that differ in RelaxedPrecision",
    .applies = has_relaxed_precision,
    .opcodes = (const uint16_t[]){SpvOpSelect, 0},
    .state_size = sizeof(struct chooser *),
    .visit = branch_instead,
};
