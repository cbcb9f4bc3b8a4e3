/* Instructions that move values without looking at their bits. Most need only their new types. */
#include "patches/lower_int64/lowering.h"

#include <string.h>

/* A copy of the arguments, to change; NULL after an error. */
static uint32_t *copy_args(struct lowering *l, struct spv_inst inst)
{
    uint32_t *args = spv_alloc(l->b, (size_t)spv_arg_count(inst) + 2, sizeof(uint32_t));
    return args ? memcpy(args, spv_args(inst), spv_arg_count(inst) * sizeof(uint32_t)) : NULL;
}

static void retype(struct lowering *l, struct spv_inst inst, const uint32_t *args)
{
    if (args)
        i64_replace(l, inst, spv_opcode(inst), args, spv_arg_count(inst));
}

/* Copies a vector between its two array types. */
static spv_id copy_vector(struct lowering *l, spv_id value, unsigned lanes, spv_id to, spv_id result)
{
    spv_id parts[I64_MAX_LANES];
    for (unsigned i = 0; i < lanes; i++)
        parts[i] = i64_emit(l, SpvOpCompositeExtract, l->pair, value, i);
    return i64_insert(l, SpvOpCompositeConstruct, to, result, parts, lanes);
}

static bool is_strided(struct lowering *l, spv_id holder, spv_id type)
{
    return i64_type_within(l, holder, type) != i64_type(l, type);
}

/* `value`, in the type that it has inside `holder`. */
static spv_id put_in(struct lowering *l, spv_id holder, spv_id value)
{
    spv_id type = spv_type_of(l->b, value);
    return is_strided(l, holder, type)
               ? copy_vector(l, value, i64_lanes(l, type), i64_type_within(l, holder, type), 0)
               : value;
}

/* Lowers an instruction whose result comes out of `holder`. */
static void take_from(struct lowering *l, spv_id holder, struct spv_inst inst)
{
    spv_id type = spv_result_type(inst);
    if (!is_strided(l, holder, type)) {
        retype(l, inst, spv_args(inst));
        return;
    }
    spv_id strided = i64_insert(l, spv_opcode(inst), i64_type_within(l, holder, type), 0, spv_args(inst),
                                spv_arg_count(inst));
    copy_vector(l, strided, i64_lanes(l, type), type, spv_result(inst));
    i64_remove(l, inst);
}

/* The type in which the last of the indices from argument `first` on picks a part. */
static spv_id last_holder(struct lowering *l, spv_id type, struct spv_inst inst, uint32_t first, bool are_ids)
{
    for (uint32_t i = first; i + 1 < spv_arg_count(inst); i++) {
        struct spv_inst def = spv_def(l->b, type);
        uint32_t index = are_ids ? spv_arg(spv_def(l->b, spv_arg(inst, i)), 0) : spv_arg(inst, i);
        type = spv_arg(def, spv_opcode(def) == SpvOpTypeStruct ? index : 0);
    }
    return type;
}

static void check_same_layout(struct lowering *l, spv_id holder, spv_id pointer)
{
    spv_id type = spv_pointee_type(l->b, pointer);
    if (is_strided(l, holder, type) != is_strided(l, spv_type_of(l->b, pointer), type))
        spv_fail(l->b, "a vector of 64-bit integers has a buffer's layout outside a buffer");
}

static void lower_access_chain(struct lowering *l, struct spv_inst inst, uint32_t first_index)
{
    struct spv_builder *b = l->b;
    if (spv_arg_count(inst) > first_index)
        check_same_layout(l, last_holder(l, spv_pointee_type(b, spv_arg(inst, 0)), inst, first_index, true),
                          spv_result(inst));
    uint32_t *args = copy_args(l, inst);
    for (uint32_t i = 1; args && i < spv_arg_count(inst); i++) {
        if (!i64_lanes(l, spv_type_of(b, args[i])))
            continue;
        /* Vulkan's arrays are shorter than 2^32, but a step from a device address need not be. */
        if (i < first_index)
            spv_fail(b, "a pointer is moved by a 64-bit number of elements");
        args[i] = i64_low_word(l, args[i], 0);
    }
    retype(l, inst, args);
}

static void lower_load(struct lowering *l, struct spv_inst inst)
{
    if (!i64_facts(l, spv_arg(inst, 0))->is_mask_builtin) {
        take_from(l, spv_type_of(l->b, spv_arg(inst, 0)), inst);
        return;
    }
    spv_id mask = i64_insert(l, SpvOpLoad, l->quad, 0, spv_args(inst), spv_arg_count(inst));
    i64_replace(l, inst, SpvOpVectorShuffle, SPV_WORDS(mask, mask, 0, 1));
}

/* Lowers an instruction that puts the `count` arguments from `first` on into `holder`. */
static void lower_put(struct lowering *l, struct spv_inst inst, spv_id holder, uint32_t first, uint32_t count)
{
    uint32_t *args = copy_args(l, inst);
    for (uint32_t i = first; args && i < first + count; i++)
        args[i] = put_in(l, holder, args[i]);
    retype(l, inst, args);
}

/* Appends the components of `value` to `parts`, which has room for `room`. Returns their new count. */
static unsigned add_components(struct lowering *l, spv_id value, spv_id *parts, unsigned count, unsigned room)
{
    for (unsigned i = 0; i < i64_lanes(l, spv_type_of(l->b, value)) && count < room; i++)
        parts[count++] = i64_component(l, value, i);
    return count;
}

static void construct_vector(struct lowering *l, struct spv_inst inst)
{
    spv_id parts[I64_MAX_LANES];
    unsigned count = 0;
    for (uint32_t i = 0; i < spv_arg_count(inst); i++)
        count = add_components(l, spv_arg(inst, i), parts, count, COUNT_OF(parts));
    i64_replace(l, inst, SpvOpCompositeConstruct, parts, count);
}

static void lower_shuffle(struct lowering *l, struct spv_inst inst)
{
    spv_id sources[2 * I64_MAX_LANES] = {0}, parts[I64_MAX_LANES];
    unsigned count = add_components(l, spv_arg(inst, 0), sources, 0, COUNT_OF(sources));
    count = add_components(l, spv_arg(inst, 1), sources, count, COUNT_OF(sources));
    unsigned lanes = i64_lanes(l, spv_result_type(inst));
    for (unsigned i = 0; i < lanes; i++) /* an index past the end asks for any value */
        parts[i] = sources[spv_arg(inst, 2 + i) < count ? spv_arg(inst, 2 + i) : 0];
    i64_replace_by_components(l, inst, parts, lanes);
}

/* `value` if `index` is `lane`, else `other`. */
static struct pair select_lane(struct lowering *l, spv_id index, unsigned lane, struct pair value,
                               struct pair other)
{
    return i64_select(l, i64_emit(l, SpvOpIEqual, l->boolean, index, i64_word(l, lane)), value, other);
}

/* OpVectorExtractDynamic and OpVectorInsertDynamic, whose last argument is the index. */
static void lower_dynamic_lane(struct lowering *l, struct spv_inst inst, uint32_t last)
{
    spv_id vector = spv_arg(inst, 0), index = i64_low_word(l, spv_arg(inst, last), 0), parts[I64_MAX_LANES];
    unsigned lanes = i64_lanes(l, spv_type_of(l->b, vector));
    if (!lanes) {
        uint32_t args[] = {vector, spv_arg(inst, 1), 0};
        args[last] = index;
        i64_replace(l, inst, spv_opcode(inst), args, last + 1);
    } else if (spv_opcode(inst) == SpvOpVectorExtractDynamic) {
        struct pair found = i64_pair(l, vector, 0);
        for (unsigned i = 1; i < lanes; i++)
            found = select_lane(l, index, i, i64_pair(l, vector, i), found);
        i64_replace(l, inst, SpvOpCompositeConstruct, SPV_WORDS(found.low, found.high));
    } else {
        struct pair inserted = i64_pair(l, spv_arg(inst, 1), 0);
        for (unsigned i = 0; i < lanes; i++)
            parts[i] = i64_join(l, select_lane(l, index, i, inserted, i64_pair(l, vector, i)));
        i64_replace_by_components(l, inst, parts, lanes);
    }
}

static bool lower_composite(struct lowering *l, struct spv_inst inst)
{
    spv_id type = spv_result_type(inst);
    switch (spv_opcode(inst)) {
    case SpvOpCompositeExtract:
        take_from(l, last_holder(l, spv_type_of(l->b, spv_arg(inst, 0)), inst, 1, false), inst);
        return true;
    case SpvOpCompositeInsert:
        lower_put(l, inst, last_holder(l, type, inst, 2, false), 0, 1);
        return true;
    case SpvOpCompositeConstruct:
        if (i64_lanes(l, type))
            construct_vector(l, inst);
        else
            lower_put(l, inst, type, 0, spv_arg_count(inst));
        return true;
    case SpvOpVectorShuffle:
        lower_shuffle(l, inst);
        return true;
    case SpvOpVectorExtractDynamic:
        lower_dynamic_lane(l, inst, 1);
        return true;
    case SpvOpVectorInsertDynamic:
        lower_dynamic_lane(l, inst, 2);
        return true;
    default:
        return false;
    }
}

static void check_mask_builtins(struct lowering *l, struct spv_inst inst)
{
    const struct spv_op_info *op = spv_op_by_code(SPV_SET_CORE, spv_opcode(inst));
    for (uint32_t i = 0; op && spv_opcode(inst) != SpvOpLoad && i < spv_arg_count(inst); i++)
        if (spv_operand_kind(op, i) == 'i' && i64_facts(l, spv_arg(inst, i))->is_mask_builtin)
            spv_fail(l->b, "a 64-bit subgroup mask is used by Op%s, and can only be loaded", op->name);
}

bool i64_lower_move(struct lowering *l, struct spv_inst inst)
{
    check_mask_builtins(l, inst);
    switch (spv_opcode(inst)) {
    case SpvOpLoad:
        lower_load(l, inst);
        return true;
    case SpvOpStore:
        lower_put(l, inst, spv_type_of(l->b, spv_arg(inst, 0)), 1, 1);
        return true;
    case SpvOpCopyMemory:
        check_same_layout(l, spv_type_of(l->b, spv_arg(inst, 0)), spv_arg(inst, 1));
        return true;
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
        lower_access_chain(l, inst, 1);
        return true;
    case SpvOpPtrAccessChain:
        lower_access_chain(l, inst, 2);
        return true;
    case SpvOpFunction:
        i64_replace(l, inst, SpvOpFunction, SPV_WORDS(spv_arg(inst, 0), i64_type(l, spv_arg(inst, 1))));
        return true;
    case SpvOpBitcast:
    case SpvOpConvertPtrToU:
    case SpvOpConvertUToPtr:
        return i64_lower_cast(l, inst);
    case SpvOpSelect:
    case SpvOpArrayLength:
        return !i64_lanes(l, spv_result_type(inst));
    case SpvOpCopyLogical:
    case SpvOpCopyObject:
    case SpvOpFunctionCall:
    case SpvOpFunctionParameter:
    case SpvOpPhi:
    case SpvOpPtrEqual:
    case SpvOpPtrNotEqual:
    case SpvOpReadClockKHR:
    case SpvOpReturnValue:
    case SpvOpUndef:
    case SpvOpVariable:
        retype(l, inst, spv_args(inst));
        return true;
    default:
        return lower_composite(l, inst);
    }
}
