#include "patches/globals_as_argument/places.h"

#include "engine/spirv/preamble.h"

enum {
    /* A buffer starts at least at a multiple of a long16's size. */
    BUFFER_ALIGNMENT = 128,
    SIZE_LIMIT = 1 << 30,
};

static uint64_t round_up(uint64_t size, uint64_t alignment)
{
    return (size + alignment - 1) / alignment * alignment;
}

static uint64_t larger(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

/* As if no struct were packed, and every pointer had 64 bits. */
static struct place measure(struct spv_builder *b, const struct place *places, struct spv_inst type)
{
    struct spv_shape shape = spv_shape_of(b, spv_result(type));
    struct place whole = {.alignment = 1}, element = places[spv_slot(b, spv_arg(type, 0))];
    uint64_t count;
    if (shape.kind != SPV_OTHER) {
        whole.size = whole.alignment = larger(shape.bits / 8, 1) * (shape.lanes == 3 ? 4 : shape.lanes);
    } else if (spv_opcode(type) == SpvOpTypePointer || spv_opcode(type) == SpvOpTypeForwardPointer) {
        whole.size = whole.alignment = sizeof(uint64_t);
    } else if (spv_opcode(type) == SpvOpTypeArray && spv_is_splat(b, spv_arg(type, 1), &count) &&
               count <= SIZE_LIMIT) {
        whole = (struct place){.size = element.size * count, .alignment = element.alignment};
    }
    for (uint32_t i = 0; spv_opcode(type) == SpvOpTypeStruct && i < spv_arg_count(type); i++) {
        struct place member = places[spv_slot(b, spv_arg(type, i))];
        if (!member.size)
            return (struct place){0};
        whole.size = round_up(whole.size, member.alignment) + member.size;
        whole.alignment = larger(whole.alignment, member.alignment);
    }
    whole.size = whole.size && whole.size <= SIZE_LIMIT ? round_up(whole.size, whole.alignment) : 0;
    return whole;
}

/* Returns where the variable ends. */
static uint64_t place_variable(struct spv_builder *b, struct place *places, spv_id variable, uint64_t start)
{
    struct place type = places[spv_slot(b, spv_pointee_type(b, variable))];
    struct spv_inst linkage = spv_decoration(b, variable, SpvDecorationLinkageAttributes);
    uint64_t alignment =
        larger(spv_arg(spv_decoration(b, variable, SpvDecorationAlignment), 2), type.alignment);
    uint64_t offset = round_up(start, larger(alignment, sizeof(uint32_t)));
    if (spv_exists(linkage) && spv_arg(linkage, spv_arg_count(linkage) - 1) != SpvLinkageTypeExport)
        spv_fail(b, "a program-scope variable may be another unit's");
    else if (!type.size || offset + type.size > SIZE_LIMIT)
        spv_fail(b, "its program-scope variables have no fixed size, or pass the limit of 1 GiB");
    else if (alignment > BUFFER_ALIGNMENT)
        spv_fail(b, "a program-scope variable is aligned to more than %d bytes", BUFFER_ALIGNMENT);
    places[spv_slot(b, variable)] = (struct place){.is_moved = true, .offset = offset};
    return offset + type.size;
}

bool is_part_of_constant(struct spv_inst constant, uint32_t index)
{
    uint32_t opcode = spv_opcode(constant);
    if (opcode != SpvOpSpecConstantOp)
        return opcode == SpvOpConstantComposite || opcode == SpvOpSpecConstantComposite;
    const struct spv_op_info *op = spv_op_by_code(SPV_SET_CORE, spv_arg(constant, 0));
    return index && op && spv_is_id_operand(op, index - 1);
}

uint64_t place_variables(struct spv_builder *b, struct place *places)
{
    uint64_t size = 0;
    spv_for_each_in (inst, spv_after_modes(b->module), spv_functions(b->module)) {
        bool is_forward = spv_opcode(inst) == SpvOpTypeForwardPointer;
        uint32_t slot = spv_slot(b, is_forward ? spv_arg(inst, 0) : spv_result(inst));
        if (!slot || spv_failed(b))
            continue;
        if (is_program_variable(inst))
            size = place_variable(b, places, spv_result(inst), size);
        else if (spv_opcode(inst) == SpvOpVariable && places[spv_slot(b, spv_arg(inst, 1))].is_moved)
            spv_fail(b, "a constant variable holds the address of a program-scope one");
        else if (!spv_result_type(inst))
            places[slot] = measure(b, places, inst);
        for (uint32_t i = 0; i < spv_arg_count(inst); i++)
            places[slot].is_moved |=
                is_part_of_constant(inst, i) && places[spv_slot(b, spv_arg(inst, i))].is_moved;
    }
    return size;
}
