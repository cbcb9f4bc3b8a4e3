/* llvmpipe runs short branches, and the rest of a loop's body, even when no lane is left in them. It masks a
 * load whose address differs by lane, but not one whose address is uniform. So each address that may be
 * loaded from with no lane active gets a zero added that seems to differ by lane. */
#include "engine/spirv/structure.h"
#include "patches/pass.h"

enum {
    LONGEST_CHAIN = 64,
    /* No subgroup has this many lanes, but no compiler knows that. */
    LANE_BITS = 16,
};

/* Stages differ in how they must declare the lane's number. */
enum stage {
    STAGE_OTHER,
    STAGE_FRAGMENT,
    STAGE_RAYS,
    STAGE_COUNT,
};

struct varier {
    struct spv_builder *b;
    struct spv_structure structure;
    bool *always_runs; /* for each block */
    bool *was_varied;  /* for each slot */
    spv_id zero;       /* a Private variable */
    spv_id lanes[STAGE_COUNT];
};

static bool has_device_pointers(const struct spv_module *module)
{
    return !module->is_kernel && spv_has_capability(module, SpvCapabilityPhysicalStorageBufferAddresses);
}

/* Those outside all constructs of an entry point, up to the first that may end it. */
static void find_blocks_that_always_run(struct varier *v, spv_id entry_point)
{
    uint32_t number = spv_function_number(v->b, &v->structure, entry_point);
    if (number == v->structure.function_count)
        return;
    const struct spv_placed_function *function = &v->structure.functions[number];
    for (uint32_t i = function->first; i < function->first_dead; i++) {
        const struct spv_placed_block *placed = &v->structure.blocks[i];
        v->always_runs[i] = !placed->parent && !spv_is_loop(placed);
        if (!spv_target_count(v->b, placed->block.terminator))
            return;
    }
}

static bool is_chain(struct spv_inst inst)
{
    uint32_t opcode = spv_opcode(inst);
    return opcode == SpvOpAccessChain || opcode == SpvOpInBoundsAccessChain ||
           opcode == SpvOpPtrAccessChain || opcode == SpvOpCopyObject;
}

/* Has `user` take its pointer through a pair of words, which needs no 64-bit integers. */
static void vary_operand(struct varier *v, struct spv_inst user, uint32_t operand)
{
    struct spv_builder *b = v->b;
    spv_id pair = spv_uint_type(b, 2), pointer = spv_arg(user, operand);
    if (!v->zero)
        v->zero = spv_insert(b, spv_section(b, SPV_SECTION_GLOBALS), SpvOpVariable,
                             spv_pointer_type(b, SpvStorageClassPrivate, pair), 0,
                             SPV_WORDS(SpvStorageClassPrivate));
    b->cursor = spv_before(b, user);
    spv_id zero = spv_emit(b, SpvOpLoad, pair, v->zero);
    spv_id address = spv_emit(b, SpvOpBitcast, pair, pointer);
    spv_id varied = spv_emit(b, SpvOpBitwiseOr, pair, address, zero);
    spv_id again = spv_emit(b, SpvOpBitcast, spv_type_of(b, pointer), varied);
    uint32_t *args = spv_modify(b, user, 0);
    if (args)
        args[operand] = again;
}

static void vary_load(void *context, struct spv_inst load)
{
    struct varier *v = context;
    struct spv_builder *b = v->b;
    uint32_t operand = spv_opcode(load) == SpvOpCopyMemory;
    if (spv_storage_class(b, spv_arg(load, operand)) != SpvStorageClassPhysicalStorageBuffer ||
        v->always_runs[spv_block_number(b, &v->structure, spv_result(b->label))])
        return;

    /* A chain knows a matrix's layout from the struct that it started at, so the cast must come before it. */
    struct spv_inst user = load;
    for (unsigned links = 0; links < LONGEST_CHAIN && is_chain(spv_def(b, spv_arg(user, operand))); links++) {
        user = spv_def(b, spv_arg(user, operand));
        operand = 0;
    }
    bool *was_varied = &v->was_varied[spv_slot(b, spv_result(user))];
    if (user.words == load.words || !*was_varied)
        vary_operand(v, user, operand);
    *was_varied = true;
}

static enum stage stage_of(struct spv_inst entry_point)
{
    uint32_t model = spv_arg(entry_point, 0);
    if (model >= SpvExecutionModelRayGenerationKHR && model <= SpvExecutionModelCallableKHR)
        return STAGE_RAYS;
    return model == SpvExecutionModelFragment ? STAGE_FRAGMENT : STAGE_OTHER;
}

static spv_id listed_lane(struct spv_builder *b, struct spv_inst entry_point)
{
    for (uint32_t i = 2 + spv_string_words(spv_string_arg(entry_point, 2)); i < spv_arg_count(entry_point);
         i++) {
        struct spv_inst builtin = spv_decoration(b, spv_arg(entry_point, i), SpvDecorationBuiltIn);
        if (spv_exists(builtin) && spv_arg(builtin, 2) == SpvBuiltInSubgroupLocalInvocationId)
            return spv_arg(entry_point, i);
    }
    return 0;
}

static spv_id new_lane(struct varier *v, enum stage stage)
{
    struct spv_builder *b = v->b;
    if (v->lanes[stage])
        return v->lanes[stage];
    if (!(b->features & SPV_FEATURE_SUBGROUPS))
        spv_fail(b, "the device lacks subgroups");
    b->version = b->version < SPV_VERSION_WORD(1, 3) ? SPV_VERSION_WORD(1, 3) : b->version;
    spv_add_capability(b, SpvCapabilityGroupNonUniform);

    spv_id pointer = spv_pointer_type(b, SpvStorageClassInput, spv_uint_type(b, 1));
    spv_id lane = spv_insert(b, spv_section(b, SPV_SECTION_GLOBALS), SpvOpVariable, pointer, 0,
                             SPV_WORDS(SpvStorageClassInput));
    spv_decorate(b, lane, SpvDecorationBuiltIn, SpvBuiltInSubgroupLocalInvocationId);
    if (stage == STAGE_FRAGMENT)
        spv_decorate(b, lane, SpvDecorationFlat);
    if (stage == STAGE_RAYS && !spv_declares(b, SpvCapabilityVulkanMemoryModel))
        spv_decorate(b, lane, SpvDecorationVolatile);
    return v->lanes[stage] = lane;
}

static void set_zero(struct varier *v, struct spv_inst entry_point)
{
    struct spv_builder *b = v->b;
    spv_id listed = listed_lane(b, entry_point), lane = listed ? listed : new_lane(v, stage_of(entry_point));
    bool lists_private = b->version >= SPV_VERSION_WORD(1, 4);
    uint32_t *args = spv_modify(b, entry_point, (uint32_t)!listed + lists_private),
             count = spv_arg_count(entry_point);
    if (args && !listed)
        args[count++] = lane;
    if (args && lists_private)
        args[count] = v->zero;

    b->cursor = spv_function_start(b, spv_def(b, spv_arg(entry_point, 1)));
    spv_id uint = spv_uint_type(b, 1), type = spv_pointee_type(b, lane);
    spv_id number = stage_of(entry_point) == STAGE_RAYS
                        ? spv_emit(b, SpvOpLoad, type, lane, SpvMemoryAccessVolatileMask)
                        : spv_emit(b, SpvOpLoad, type, lane);
    spv_id low = spv_emit(b, SpvOpShiftRightLogical, uint, number, spv_uint(b, LANE_BITS));
    spv_id zero = spv_emit(b, SpvOpCompositeConstruct, spv_uint_type(b, 2), low, spv_uint(b, 0));
    spv_emit(b, SpvOpStore, 0, v->zero, zero);
}

static void vary_device_pointers(struct spv_builder *b)
{
    struct varier v = {.b = b};
    if (!spv_structure_build(b, &v.structure))
        return;
    v.always_runs = spv_alloc(b, v.structure.block_count, sizeof(bool));
    v.was_varied = spv_alloc(b, spv_slot_count(b), sizeof(bool));
    spv_for_each_in (inst, spv_begin(b->module), spv_after_modes(b->module))
        if (spv_opcode(inst) == SpvOpEntryPoint && !spv_failed(b))
            find_blocks_that_always_run(&v, spv_arg(inst, 1));

    static const struct spv_opcodes LOADS = {
        .has = {[SpvOpLoad] = true, [SpvOpAtomicLoad] = true, [SpvOpCopyMemory] = true}};
    spv_visit(b, &LOADS, vary_load, &v);
    spv_for_each_in (inst, spv_begin(b->module), spv_after_modes(b->module))
        if (spv_opcode(inst) == SpvOpEntryPoint && v.zero)
            set_zero(&v, inst);
}

const struct pass pass_vary_device_pointers = {
    .summary =
        "Make a device pointer seem to differ by lane, where it is loaded from in code that may not run",
    .applies = has_device_pointers,
    .run = vary_device_pointers,
};
