#include "engine/spirv/preamble.h"
#include "engine/spirv/types.h"
#include "patches/flatten_nesting/flattening.h"

enum {
    LONGEST_CHAIN = 64
};

typedef void operand_visitor(struct flattening *f, spv_id id, unsigned depth);

static void visit_operands(struct flattening *f, struct spv_inst inst, operand_visitor *visit, unsigned depth)
{
    const struct spv_op_info *info = spv_known_op(f->b, inst);
    if (depth > LONGEST_CHAIN)
        spv_fail(f->b, "a pointer is made in more than the limit of %d steps", LONGEST_CHAIN);
    for (uint32_t i = 0; info && i < spv_arg_count(inst) && !spv_failed(f->b); i++)
        if (spv_is_id_operand(info, i))
            visit(f, spv_arg(inst, i), depth);
}

/* A phi's operand is used by the block that it comes from. */
static void visit_uses(struct flattening *f, uint32_t number, operand_visitor *visit)
{
    struct spv_block block = f->structure.blocks[number].block;
    spv_for_each_in (inst, spv_next(block.label), spv_next(block.terminator))
        if (spv_opcode(inst) != SpvOpPhi)
            visit_operands(f, inst, visit, 0);
    for (const struct feed *feed = f->blocks[number].feeds; feed; feed = feed->next)
        visit(f, feed->value, 0);
}

/* The first step has no guard, so what it defines is still there for all. */
static bool is_foreign(const struct flattening *f, const struct value_plan *value)
{
    uint32_t home = f->blocks[value->block].step;
    return value->block && home != f->step && home != f->function->first;
}

/* No variable can hold a shader's ordinary pointer or an image, so each step makes its own. */
static bool is_made_again(struct spv_builder *b, struct spv_inst def)
{
    bool is_handle = spv_is_handle_type(b, spv_result_type(def));
    switch (spv_opcode(def)) {
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
    case SpvOpPtrAccessChain:
    case SpvOpImageTexelPointer:
    case SpvOpSampledImage:
    case SpvOpImage:
    case SpvOpUndef:
        return true;
    case SpvOpCopyObject:
        return is_handle || spv_pointee_type(b, spv_result(def));
    case SpvOpLoad:
        return is_handle;
    default:
        return false;
    }
}

static bool holds_device_pointers(struct spv_builder *b, spv_id type)
{
    struct spv_inst def = spv_def(b, type);
    for (unsigned depth = 0; spv_opcode(def) == SpvOpTypeArray && depth < LONGEST_CHAIN; depth++)
        def = spv_def(b, spv_arg(def, 0));
    return spv_opcode(def) == SpvOpTypePointer && spv_arg(def, 0) == SpvStorageClassPhysicalStorageBuffer;
}

spv_id flatten_variable(struct flattening *f, spv_id type)
{
    spv_id variable = spv_local_variable(f->b, f->function->start, type);
    if (holds_device_pointers(f->b, type))
        spv_decorate(f->b, variable, SpvDecorationAliasedPointer);
    return variable;
}

static void mark(struct flattening *f, spv_id id, unsigned depth)
{
    struct value_plan *value = flatten_value(f, id);
    if (!is_foreign(f, value) || value->marked_in == f->step)
        return;
    value->marked_in = f->step;
    struct spv_inst def = spv_def(f->b, id);
    if (is_made_again(f->b, def))
        visit_operands(f, def, mark, depth + 1);
    else if (!value->variable)
        value->variable = flatten_variable(f, spv_result_type(def));
}

static void add_feeds(struct flattening *f, struct spv_inst phi)
{
    struct value_plan *value = flatten_value(f, spv_result(phi));
    for (uint32_t i = 0; i + 1 < spv_arg_count(phi); i += 2) {
        uint32_t from = spv_block_number(f->b, &f->structure, spv_arg(phi, i + 1));
        struct feed *feed = spv_alloc(f->b, 1, sizeof(*feed));
        if (!feed || from < f->function->first || from >= f->function->first_dead)
            continue;
        *feed = (struct feed){spv_result(phi), spv_arg(phi, i), f->blocks[from].feeds};
        f->blocks[from].feeds = feed;
    }
    if (f->blocks[value->block].step == value->block)
        value->phi_variable = flatten_variable(f, spv_result_type(phi));
}

void flatten_find_crossings(struct flattening *f)
{
    for (uint32_t number = f->function->first; number < f->function->first_dead; number++) {
        struct spv_block block = f->structure.blocks[number].block;
        spv_for_each_in (inst, spv_next(block.label), block.terminator) {
            if (spv_result_type(inst) && spv_slot(f->b, spv_result(inst)))
                flatten_value(f, spv_result(inst))->block = number;
            if (spv_opcode(inst) == SpvOpPhi)
                add_feeds(f, inst);
        }
    }
    for (uint32_t number = f->function->first; number < f->function->first_dead; number++) {
        f->step = f->blocks[number].step;
        visit_uses(f, number, mark);
    }
}

static void import(struct flattening *f, spv_id id, unsigned depth)
{
    struct value_plan *value = flatten_value(f, id);
    if (!is_foreign(f, value) || value->copied_in == f->step)
        return;
    struct spv_inst def = spv_def(f->b, id);
    if (!value->variable)
        visit_operands(f, def, import, depth + 1);
    value->copy = value->variable ? spv_emit(f->b, SpvOpLoad, spv_result_type(def), value->variable)
                                  : flatten_copy(f, def, 0);
    value->copied_in = f->step;
    if (spv_is_decorated(f->b, id, SpvDecorationNonUniform))
        spv_decorate(f->b, value->copy, SpvDecorationNonUniform);
}

void flatten_import(struct flattening *f, uint32_t block)
{
    visit_uses(f, block, import);
}

void flatten_export(struct flattening *f, uint32_t number)
{
    struct spv_block block = f->structure.blocks[number].block;
    spv_for_each_in (inst, spv_next(block.label), block.terminator) {
        spv_id variable = flatten_value(f, spv_result(inst))->variable;
        if (variable)
            spv_emit(f->b, SpvOpStore, 0, variable, spv_result(inst));
    }
    /* Whichever way the block goes on: the last store before a phi's step is from the block that led there.
     */
    for (const struct feed *feed = f->blocks[number].feeds; feed && !f->blocks[number].is_kept;
         feed = feed->next)
        spv_emit(f->b, SpvOpStore, 0, flatten_value(f, feed->phi)->phi_variable,
                 flatten_name(f, feed->value));
}

spv_id flatten_name(struct flattening *f, spv_id id)
{
    const struct value_plan *value = flatten_value(f, id);
    return value->copied_in == f->step ? value->copy : id;
}

spv_id flatten_copy(struct flattening *f, struct spv_inst inst, spv_id result)
{
    const struct spv_op_info *info = spv_known_op(f->b, inst);
    uint32_t count = spv_arg_count(inst), *args = spv_alloc(f->b, count, sizeof(uint32_t));
    if (!args || !info)
        return 0;
    for (uint32_t i = 0; i < count; i++)
        args[i] = spv_is_id_operand(info, i) ? flatten_name(f, spv_arg(inst, i)) : spv_arg(inst, i);
    return spv_insert(f->b, f->b->cursor, spv_opcode(inst), spv_result_type(inst), result, args, count);
}
