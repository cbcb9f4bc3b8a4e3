#include "engine/spirv/pieces.h"

spv_id spv_last_piece(struct spv_builder *b, const struct spv_pieces *pieces, spv_id label)
{
    spv_id piece = pieces->last ? pieces->last[spv_slot(b, label)] : 0;
    return piece ? piece : label;
}

void spv_set_last_piece(struct spv_builder *b, struct spv_pieces *pieces, spv_id label, spv_id piece)
{
    if (!spv_slot(b, label))
        spv_fail(b, "an instruction is outside any block");
    else if (pieces->last || (pieces->last = spv_alloc(b, spv_slot_count(b), sizeof(spv_id))))
        pieces->last[spv_slot(b, label)] = piece;
}

static void repoint_phi(struct spv_builder *b, const struct spv_pieces *pieces, struct spv_inst phi)
{
    uint32_t *args = NULL;
    for (uint32_t i = 1; i < spv_arg_count(phi); i += 2) {
        spv_id piece = spv_last_piece(b, pieces, spv_arg(phi, i));
        if (piece != spv_arg(phi, i) && (args || (args = spv_modify(b, phi, 0))))
            args[i] = piece;
    }
}

void spv_repoint_phis(struct spv_builder *b, const struct spv_pieces *pieces)
{
    if (!pieces->last)
        return;
    spv_for_each_in (inst, spv_functions(b->module), spv_end(b->module))
        if (spv_opcode(inst) == SpvOpPhi)
            repoint_phi(b, pieces, inst);
}
