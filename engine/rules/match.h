/* Matches a rule's pattern against an instruction. */
#pragma once

#include "engine/rules/evaluate.h"
#include "engine/spirv/preamble.h"

/* Identifies an instruction across the core and the extended sets. */
static inline uint32_t operation_key(enum spv_set set, uint32_t opcode)
{
    return (uint32_t)set << 16 | (opcode & 0xffff);
}

static inline uint32_t instruction_key(struct spv_builder *b, struct spv_inst inst)
{
    if (spv_opcode(inst) != SpvOpExtInst)
        return operation_key(SPV_SET_CORE, spv_opcode(inst));
    return operation_key(spv_arg(inst, 1) > UINT16_MAX ? SPV_SET_COUNT : spv_set_of(b, inst),
                         spv_arg(inst, 1));
}

/* On success fills in the evaluation's names and what it says about the matched instruction. `decorations` is
 * NULL for an instruction of the module. */
bool match_rule(struct evaluation *e, struct spv_inst inst, const struct decorations *decorations);

/* Whether a value of this type may be bound to the node. */
bool match_type(const struct evaluation *e, const struct node *node, struct spv_shape shape);

/* Removes the decorations that describe the operation behind `id`, as another operation takes that id over.
 */
void remove_operation_decorations(struct spv_builder *b, spv_id id);
