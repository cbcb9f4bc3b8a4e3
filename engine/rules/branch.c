#include "engine/rules/branch.h"

#include <string.h>

static void start_piece(struct evaluation *e, spv_id label)
{
    spv_emit_label(e->b, label);
    spv_set_last_piece(e->b, e->pieces, e->label, label);
}

/* Returns the piece that this ends. Another rule may have cut it since it started. */
static spv_id end_piece(struct evaluation *e, spv_id next)
{
    spv_emit(e->b, SpvOpBranch, 0, next);
    return spv_last_piece(e->b, e->pieces, e->label);
}

void branch_open(struct evaluation *e, struct value condition)
{
    struct spv_builder *b = e->b;
    if (condition.shape.lanes > 1)
        condition.id =
            spv_emit(b, SpvOpAny, spv_type(b, (struct spv_shape){SPV_BOOL, 1, 1, false}), condition.id);
    spv_id taken = spv_new_id(b);
    e->otherwise = spv_new_id(b);
    spv_emit(b, SpvOpBranchConditional, 0, condition.id, taken, e->otherwise);
    start_piece(e, taken);
    /* The phi takes over the old id. */
    if (e->result.kind)
        e->result.id = spv_new_id(b);
}

static spv_id write_original(struct evaluation *e)
{
    uint32_t words[RULE_MAX_ARGS + 5];
    memcpy(words, e->inst.words, spv_length(e->inst) * sizeof(uint32_t));
    spv_id id = e->result.kind ? (words[2] = spv_new_id(e->b)) : 0;
    e->write(e->context, &(struct site){{words}, e->matched_decorations});
    return id;
}

void branch_close(struct evaluation *e)
{
    if (!e->write || !e->otherwise)
        return;
    spv_id join = spv_new_id(e->b), replaced_in = end_piece(e, join);
    start_piece(e, e->otherwise);
    spv_id original = write_original(e), original_in = end_piece(e, join);
    start_piece(e, join);
    if (original)
        spv_emit_as(e->b, spv_result(e->inst), SpvOpPhi, e->result.type, e->result.id, replaced_in, original,
                    original_in);
}
