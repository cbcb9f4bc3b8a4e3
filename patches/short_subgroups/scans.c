/* The first lane goes through the values in order, as in PoCL's own, so full subgroups get the same bits. */
#include "patches/short_subgroups/subgroups.h"

#include <string.h>

/* PoCL's compiler turns a call of this into memory that the group shares, with an item for each work-item. */
static const char ALLOCATOR[] = "__pocl_work_group_alloca";

static spv_id byte_pointer(struct spv_builder *b)
{
    return spv_pointer_type(b, SpvStorageClassFunction,
                            spv_type(b, (struct spv_shape){SPV_INT, 8, 1, false}));
}

static spv_id declare_allocator(struct spv_builder *b)
{
    spv_id size = spv_size_type(b, 1), result = byte_pointer(b);
    spv_id signature = spv_intern(b, SpvOpTypeFunction, 0, SPV_WORDS(result, size, size, size));
    b->cursor = spv_before(b, spv_functions(b->module));
    spv_id function = spv_emit(b, SpvOpFunction, result, SpvFunctionControlMaskNone, signature);
    for (int i = 0; i < 3; i++)
        spv_insert(b, b->cursor, SpvOpFunctionParameter, size, 0, NULL, 0);
    spv_insert(b, b->cursor, SpvOpFunctionEnd, 0, 0, NULL, 0);

    uint32_t linkage[3 + (sizeof(ALLOCATOR) + 3) / 4] = {function, SpvDecorationLinkageAttributes};
    memcpy(linkage + 2, ALLOCATOR, sizeof(ALLOCATOR));
    linkage[COUNT_OF(linkage) - 1] = SpvLinkageTypeImport;
    spv_add_capability(b, SpvCapabilityLinkage);
    spv_insert(b, spv_section(b, SPV_SECTION_DECORATIONS), SpvOpDecorate, 0, 0, linkage, COUNT_OF(linkage));
    return function;
}

static uint64_t identity_of(uint32_t opcode, unsigned bits)
{
    uint64_t sign = UINT64_C(1) << (bits - 1);
    uint64_t infinity = bits == 16 ? 0x7c00 : bits == 32 ? 0x7f800000 : 0x7ff0000000000000;
    switch (opcode) {
    case SpvOpGroupFMin:
        return infinity;
    case SpvOpGroupFMax:
        return infinity | sign;
    case SpvOpGroupUMin:
        return sign | (sign - 1);
    case SpvOpGroupSMin:
        return sign - 1;
    case SpvOpGroupSMax:
        return sign;
    default:
        return 0;
    }
}

static void emit_operation(struct spv_builder *b, const struct scan *scan, spv_id result, spv_id x, spv_id y)
{
    uint32_t opcode = scan->opcode;
    if (opcode == SpvOpGroupIAdd || opcode == SpvOpGroupFAdd) {
        spv_emit_as(b, result, opcode == SpvOpGroupIAdd ? SpvOpIAdd : SpvOpFAdd, scan->type, x, y);
        return;
    }
    uint32_t comparison = opcode == SpvOpGroupFMin || opcode == SpvOpGroupFMax   ? SpvOpFOrdGreaterThan
                          : opcode == SpvOpGroupUMin || opcode == SpvOpGroupUMax ? SpvOpUGreaterThan
                                                                                 : SpvOpSGreaterThan;
    bool is_max = opcode >= SpvOpGroupFMax;
    spv_id is_greater = spv_emit(b, comparison, spv_bool_like(b, scan->type), x, y);
    spv_emit_as(b, result, SpvOpSelect, scan->type, is_greater, is_max ? x : y, is_max ? y : x);
}

static spv_id emit_slot(struct spv_builder *b, spv_id slots, spv_id index)
{
    return spv_emit(b, SpvOpPtrAccessChain, spv_type_of(b, slots), slots, index);
}

static void emit_barrier(struct spv_builder *b)
{
    spv_id subgroup = spv_uint(b, SpvScopeSubgroup);
    spv_emit(b, SpvOpControlBarrier, 0, subgroup, subgroup, spv_uint(b, GROUP_BARRIER_SEMANTICS));
}

/* Ends the block `entry`, and leaves the result of each lane in its slot. */
static void emit_walk(struct subgroups *s, const struct scan *scan, spv_id entry, spv_id slots, spv_id value)
{
    struct spv_builder *b = s->b;
    bool is_exclusive = scan->operation == SpvGroupOperationExclusiveScan;
    spv_id uint = spv_uint_type(b, 1), truth = spv_bool_like(b, uint), type = scan->type;
    spv_id start =
        is_exclusive ? spv_splat(b, type, identity_of(scan->opcode, spv_shape_of(b, type).bits)) : value;
    spv_id header = spv_new_id(b), body = spv_new_id(b), done = spv_new_id(b);
    spv_id next_index = spv_new_id(b), next = spv_new_id(b);
    spv_id lanes = emit_lane_count(s), lane = emit_input(s, INPUT_LANE);
    spv_id is_first = spv_emit(b, SpvOpIEqual, truth, lane, spv_uint(b, 0));
    spv_emit(b, SpvOpBranchConditional, 0, is_first, header, done);

    spv_emit_label(b, header);
    spv_id index = spv_emit(b, SpvOpPhi, uint, spv_uint(b, !is_exclusive), entry, next_index, body);
    spv_id so_far = spv_emit(b, SpvOpPhi, type, start, entry, next, body);
    spv_id goes_on = spv_emit(b, SpvOpULessThan, truth, index, lanes);
    spv_emit(b, SpvOpBranchConditional, 0, goes_on, body, done);

    spv_emit_label(b, body);
    spv_id slot = emit_slot(b, slots, index);
    emit_operation(b, scan, next, so_far, spv_emit(b, SpvOpLoad, type, slot, SpvMemoryAccessVolatileMask));
    spv_emit(b, SpvOpStore, 0, slot, is_exclusive ? so_far : next, SpvMemoryAccessVolatileMask);
    spv_emit_as(b, next_index, SpvOpIAdd, uint, index, spv_uint(b, 1));
    spv_emit(b, SpvOpBranch, 0, header);
    spv_emit_label(b, done);
}

static void add_function(struct subgroups *s, const struct scan *scan)
{
    struct spv_builder *b = s->b;
    spv_id type = scan->type, size_type = spv_size_type(b, 1), entry = spv_new_id(b);
    spv_id size = spv_splat(b, size_type, spv_shape_of(b, type).bits / 8u);
    spv_emit_as(b, scan->function, SpvOpFunction, type, SpvFunctionControlInlineMask,
                spv_intern(b, SpvOpTypeFunction, 0, SPV_WORDS(type, type)));
    spv_id value = spv_insert(b, b->cursor, SpvOpFunctionParameter, type, 0, NULL, 0);
    spv_emit_label(b, entry);
    spv_id all =
        spv_emit(b, SpvOpFunctionCall, byte_pointer(b), s->allocator, size, size, spv_splat(b, size_type, 0));
    spv_id pointer = spv_pointer_type(b, SpvStorageClassFunction, type);
    all = pointer == byte_pointer(b) ? all : spv_emit(b, SpvOpBitcast, pointer, all);
    spv_id slots = emit_slot(b, all, emit_first_lane(s)), lane = emit_input(s, INPUT_LANE);
    spv_emit(b, SpvOpStore, 0, emit_slot(b, slots, lane), value, SpvMemoryAccessVolatileMask);
    emit_barrier(b);
    emit_walk(s, scan, entry, slots, value);
    emit_barrier(b);
    if (scan->operation == SpvGroupOperationReduce)
        lane = spv_emit(b, SpvOpISub, spv_uint_type(b, 1), emit_lane_count(s), spv_uint(b, 1));
    spv_id result = spv_emit(b, SpvOpLoad, type, emit_slot(b, slots, lane), SpvMemoryAccessVolatileMask);
    spv_emit(b, SpvOpReturnValue, 0, result);
    spv_insert(b, b->cursor, SpvOpFunctionEnd, 0, 0, NULL, 0);
}

spv_id scan_function(struct subgroups *s, uint32_t opcode, uint32_t operation, spv_id type)
{
    struct spv_builder *b = s->b;
    list_for_each (scan, s->scans)
        if (scan->opcode == opcode && scan->operation == operation && scan->type == type)
            return scan->function;
    struct scan scan = {opcode, operation, type, spv_new_id(b)};
    if (!list_push(s->scans, scan))
        spv_fail_memory(b);
    s->allocator = s->allocator ? s->allocator : declare_allocator(b);
    b->cursor = spv_before(b, spv_end(b->module));
    add_function(s, &scan);
    return scan.function;
}
