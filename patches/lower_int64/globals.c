/* Types, constants and global variables. */
#include "patches/lower_int64/lowering.h"

#include <string.h>

const struct id_facts *i64_facts(struct lowering *l, spv_id id)
{
    static const struct id_facts NONE;
    uint32_t slot = spv_slot(l->b, id);
    return slot ? &l->facts[slot] : &NONE;
}

static struct id_facts *facts_to_set(struct lowering *l, spv_id id)
{
    return &l->facts[spv_slot(l->b, id)];
}

spv_id i64_type(struct lowering *l, spv_id type)
{
    return i64_facts(l, type)->renamed ? i64_facts(l, type)->renamed : type;
}

spv_id i64_type_within(struct lowering *l, spv_id holder, spv_id type)
{
    spv_id strided = i64_facts(l, type)->strided;
    return strided && i64_facts(l, holder)->is_laid_out ? strided : i64_type(l, type);
}

unsigned i64_lanes(struct lowering *l, spv_id type)
{
    return i64_facts(l, type)->lanes;
}

bool i64_is_involved(struct lowering *l, spv_id id)
{
    return i64_facts(l, id)->is_involved || i64_facts(l, spv_type_of(l->b, id))->is_involved;
}

/* A type may be declared only once, so the module's own is moved up if it comes later than `here`. */
static spv_id hoist_type(struct lowering *l, struct spv_inst here, uint32_t opcode, uint32_t first,
                         uint32_t second)
{
    struct spv_builder *b = l->b;
    spv_id id = 0;
    spv_for_each_in (inst, spv_begin(b->module), spv_functions(b->module)) {
        if (spv_opcode(inst) != opcode || spv_arg(inst, 0) != first || spv_arg(inst, 1) != second)
            continue;
        id = spv_result(inst);
        if (inst.words < here.words)
            return id;
        spv_remove(b, inst);
        break;
    }
    return spv_insert(b, b->cursor, opcode, 0, id, (const uint32_t[]){first, second}, first ? 2 : 0);
}

static void lower_scalar_type(struct lowering *l, struct spv_inst inst)
{
    if (!l->word) {
        l->word = hoist_type(l, inst, SpvOpTypeInt, 32, 0);
        l->pair = hoist_type(l, inst, SpvOpTypeVector, l->word, 2);
        l->quad = hoist_type(l, inst, SpvOpTypeVector, l->word, 4);
        l->boolean = hoist_type(l, inst, SpvOpTypeBool, 0, 0);
    }
    *facts_to_set(l, spv_result(inst)) =
        (struct id_facts){.renamed = l->pair, .lanes = 1, .is_involved = true};
    spv_remove(l->b, inst);
}

/* Constants may repeat, so one that is needed among the globals is simply declared there. */
static spv_id declare_word(struct lowering *l, uint32_t value)
{
    return spv_emit(l->b, SpvOpConstant, l->word, value);
}

/* Vulkan wants a stride in buffers and forbids one elsewhere, so there are two array types. */
static void lower_vector_type(struct lowering *l, struct spv_inst inst)
{
    struct spv_builder *b = l->b;
    uint32_t lanes = spv_arg(inst, 1);
    if (lanes < 2 || lanes > I64_MAX_LANES || i64_lanes(l, spv_arg(inst, 0)) != 1) {
        spv_fail(b, "a vector of 64-bit integers must have 2 to %d components", I64_MAX_LANES);
        return;
    }
    spv_id length = declare_word(l, lanes);
    spv_id strided = spv_emit(b, SpvOpTypeArray, 0, l->pair, length);
    spv_decorate(b, strided, SpvDecorationArrayStride, sizeof(uint64_t));
    spv_replace(b, inst, SpvOpTypeArray, l->pair, length);
    *facts_to_set(l, spv_result(inst)) = (struct id_facts){
        .strided = strided, .lanes = (uint8_t)lanes, .is_involved = true, .holds_vector = true};
}

static spv_id lower_array_length(struct lowering *l, spv_id length)
{
    struct spv_inst def = spv_def(l->b, length);
    if (!i64_is_involved(l, length))
        return length;
    if (spv_opcode(def) != SpvOpConstant || spv_arg(def, 1))
        spv_fail(l->b, "an array's length is not a plain constant that fits in 32 bits");
    return declare_word(l, spv_arg(def, 0));
}

/* The types of its parts are the `count` arguments from `first` on. */
static void lower_holder_type(struct lowering *l, struct spv_inst inst, uint32_t first, uint32_t count)
{
    struct id_facts *facts = facts_to_set(l, spv_result(inst));
    if (first + count > spv_arg_count(inst))
        return;
    for (uint32_t i = first; i < first + count; i++) {
        facts->is_involved |= i64_facts(l, spv_arg(inst, i))->is_involved;
        facts->holds_vector |=
            spv_opcode(inst) != SpvOpTypePointer && i64_facts(l, spv_arg(inst, i))->holds_vector;
    }
    spv_id length = spv_opcode(inst) == SpvOpTypeArray ? spv_arg(inst, 1) : 0;
    spv_id new_length = lower_array_length(l, length);
    uint32_t *args = facts->is_involved || new_length != length ? spv_modify(l->b, inst, 0) : NULL;
    for (uint32_t i = first; args && i < first + count; i++)
        args[i] = i64_type_within(l, spv_result(inst), args[i]);
    if (args && length)
        args[1] = new_length;
}

/* Two function types may become one, which can be declared only once. */
static void lower_function_type(struct lowering *l, struct spv_inst inst)
{
    uint32_t count = spv_arg_count(inst);
    uint32_t *args = spv_alloc(l->b, count + 1, sizeof(uint32_t));
    for (uint32_t i = 0; args && i < count; i++)
        args[i] = i64_type(l, spv_arg(inst, i));
    if (!args || memcmp(args, spv_args(inst), count * sizeof(uint32_t)) == 0)
        return;
    *facts_to_set(l, spv_result(inst)) = (struct id_facts){
        .renamed = spv_intern(l->b, SpvOpTypeFunction, 0, args, count), .is_involved = true};
    spv_remove(l->b, inst);
}

static void lower_constant(struct lowering *l, struct spv_inst inst)
{
    spv_id low = declare_word(l, spv_arg(inst, 0));
    spv_id high = declare_word(l, spv_arg(inst, 1));
    i64_replace(l, inst, SpvOpConstantComposite, SPV_WORDS(low, high));
}

static void check_constituents(struct lowering *l, struct spv_inst inst)
{
    for (uint32_t i = 0; i64_facts(l, spv_result_type(inst))->is_laid_out && i < spv_arg_count(inst); i++)
        if (i64_lanes(l, spv_type_of(l->b, spv_arg(inst, i))) > 1)
            spv_fail(l->b, "a constant with a buffer's layout holds a vector of 64-bit integers");
}

static bool is_buffer_class(uint32_t storage_class)
{
    return storage_class == SpvStorageClassUniform || storage_class == SpvStorageClassStorageBuffer ||
           storage_class == SpvStorageClassPushConstant ||
           storage_class == SpvStorageClassPhysicalStorageBuffer ||
           storage_class == SpvStorageClassShaderRecordBufferKHR;
}

static bool is_uniform_buffer(struct spv_builder *b, spv_id variable)
{
    struct spv_inst type = spv_def(b, spv_pointee_type(b, variable));
    spv_id block = spv_opcode(type) == SpvOpTypeStruct ? spv_result(type) : spv_arg(type, 0);
    return spv_storage_class(b, variable) == SpvStorageClassUniform &&
           !spv_is_decorated(b, block, SpvDecorationBufferBlock);
}

static bool is_mask_builtin(struct lowering *l, spv_id variable)
{
    uint32_t builtin = spv_arg(spv_decoration(l->b, variable, SpvDecorationBuiltIn), 2);
    return builtin >= SpvBuiltInSubgroupEqMask && builtin <= SpvBuiltInSubgroupLtMask &&
           i64_lanes(l, spv_pointee_type(l->b, variable)) == 1;
}

static void lower_variable(struct lowering *l, struct spv_inst inst)
{
    struct spv_builder *b = l->b;
    spv_id variable = spv_result(inst);
    uint32_t storage_class = spv_arg(inst, 0);
    if (is_mask_builtin(l, variable)) {
        /* Old compilers declared these as 64-bit. Vulkan has them as uvec4. */
        spv_id pointer = spv_emit(b, SpvOpTypePointer, 0, storage_class, l->quad);
        spv_emit_as(b, variable, SpvOpVariable, pointer, storage_class);
        spv_remove(b, inst);
        facts_to_set(l, variable)->is_mask_builtin = true;
    } else if (is_uniform_buffer(b, variable) && i64_facts(l, spv_pointee_type(b, variable))->holds_vector) {
        spv_fail(b,
                 "a uniform buffer holds a vector of 64-bit integers, and its layout allows no such array");
    } else if (!is_buffer_class(storage_class) && storage_class != SpvStorageClassPrivate &&
               storage_class != SpvStorageClassWorkgroup) {
        spv_fail(b, "a 64-bit integer is an input or output, whose type the other side must agree on");
    }
}

static bool lower_value(struct lowering *l, struct spv_inst inst)
{
    switch (spv_opcode(inst)) {
    case SpvOpConstant:
        lower_constant(l, inst);
        return true;
    case SpvOpSpecConstant:
        spv_fail(l->b, "a specialisation constant is a 64-bit integer, which the program sets as one value");
        return true;
    case SpvOpConstantComposite:
    case SpvOpSpecConstantComposite:
        check_constituents(l, inst);
        return true;
    case SpvOpConstantNull:
    case SpvOpUndef:
        i64_replace(l, inst, spv_opcode(inst), NULL, 0);
        return true;
    case SpvOpVariable:
        lower_variable(l, inst);
        return true;
    default:
        return false;
    }
}

bool i64_lower_global(struct lowering *l, struct spv_inst inst)
{
    switch (spv_opcode(inst)) {
    case SpvOpDecorate:
        facts_to_set(l, spv_arg(inst, 0))->is_laid_out |=
            spv_arg(inst, 1) == SpvDecorationArrayStride &&
            spv_opcode(spv_def(l->b, spv_arg(inst, 0))) != SpvOpTypePointer;
        return true;
    case SpvOpMemberDecorate:
        facts_to_set(l, spv_arg(inst, 0))->is_laid_out |= spv_arg(inst, 2) == SpvDecorationOffset;
        return true;
    case SpvOpTypeInt:
        if (spv_arg(inst, 0) == 64)
            lower_scalar_type(l, inst);
        return true;
    case SpvOpTypeVector:
        if (i64_lanes(l, spv_arg(inst, 0)))
            lower_vector_type(l, inst);
        return true;
    case SpvOpTypeArray:
    case SpvOpTypeRuntimeArray:
        lower_holder_type(l, inst, 0, 1);
        return true;
    case SpvOpTypeStruct:
        lower_holder_type(l, inst, 0, spv_arg_count(inst));
        return true;
    case SpvOpTypePointer:
        facts_to_set(l, spv_result(inst))->is_laid_out = is_buffer_class(spv_arg(inst, 0));
        lower_holder_type(l, inst, 1, 1);
        return true;
    case SpvOpTypeFunction:
        lower_function_type(l, inst);
        return true;
    case SpvOpString:
        return true;
    case SpvOpConstant:
    case SpvOpSpecConstant:
        return !i64_lanes(l, spv_result_type(inst)) || lower_value(l, inst);
    default:
        return i64_is_involved(l, spv_result_type(inst)) && lower_value(l, inst);
    }
}
