#include "patches/hide_float_zeros/origins.h"

#include "engine/spirv/uniformity.h"

enum {
    /* Each carries an origin back past one more use. Stopping early only takes more for constant. */
    MOST_ROUNDS = 4,
};

spv_id destination_of(struct spv_builder *b, struct spv_inst inst)
{
    return spv_opcode(inst) == SpvOpStore ? spv_variable_behind(b, spv_arg(inst, 0)) : spv_result(inst);
}

/* Whatever its operands are. */
static enum origin own_origin(struct spv_inst inst)
{
    switch (spv_opcode(inst)) {
    case SpvOpVariable:
        if (spv_arg(inst, 0) == SpvStorageClassFunction)
            return ORIGIN_LITERAL;
        return spv_arg(inst, 0) == SpvStorageClassUniformConstant && spv_arg(inst, 1) ? ORIGIN_WORKED_OUT
                                                                                      : ORIGIN_RUN_TIME;
    case SpvOpFunctionParameter:
    case SpvOpFunctionCall:
        return ORIGIN_RUN_TIME;
    case SpvOpLabel:
    case SpvOpLoad:
    case SpvOpStore:
    case SpvOpPhi:
    case SpvOpSelect:
    case SpvOpCopyObject:
    case SpvOpCompositeConstruct:
    case SpvOpCompositeInsert:
    case SpvOpCompositeExtract:
    case SpvOpVectorShuffle:
    case SpvOpUndef:
        return ORIGIN_LITERAL;
    default:
        return spv_is(inst, SPV_OP_PURE) || spv_is_access_chain(inst) || spv_opcode(inst) == SpvOpExtInst
                   ? ORIGIN_WORKED_OUT
                   : ORIGIN_RUN_TIME;
    }
}

static enum origin origin_of(struct spv_builder *b, const uint8_t *origins, struct spv_inst inst)
{
    const struct spv_op_info *op = spv_op_by_code(SPV_SET_CORE, spv_opcode(inst));
    bool is_extended = spv_opcode(inst) == SpvOpExtInst;
    enum origin origin = own_origin(inst);
    for (uint32_t i = is_extended ? 2 : 0; op && i < spv_arg_count(inst); i++) {
        bool is_id = is_extended || spv_opcode(inst) == SpvOpPhi || spv_operand_kind(op, i) == 'i';
        uint32_t slot = is_id ? spv_slot(b, spv_arg(inst, i)) : 0;
        if (slot && origins[slot] > origin)
            origin = origins[slot];
    }
    return origin;
}

const uint8_t *find_origins(struct spv_builder *b)
{
    uint8_t *origins = spv_alloc(b, spv_slot_count(b), 1);
    if (!origins)
        return NULL;
    origins[0] = ORIGIN_RUN_TIME;
    spv_for_each_in (inst, spv_after_modes(b->module), spv_functions(b->module))
        if (spv_opcode(inst) == SpvOpVariable && spv_slot(b, spv_result(inst)))
            origins[spv_slot(b, spv_result(inst))] = (uint8_t)own_origin(inst);

    bool has_changed = true;
    for (int round = 0; has_changed && round < MOST_ROUNDS; round++) {
        has_changed = false;
        spv_for_each_in (inst, spv_functions(b->module), spv_end(b->module)) {
            uint8_t *known = &origins[spv_slot(b, destination_of(b, inst))];
            enum origin origin = *known == ORIGIN_RUN_TIME ? ORIGIN_RUN_TIME : origin_of(b, origins, inst);
            if (origin > *known) {
                *known = (uint8_t)origin;
                has_changed = true;
            }
        }
    }
    return origins;
}
