/* The built-in gets 64-bit components, and each load of it is narrowed again. */
#include "patches/pass.h"

struct widener {
    struct spv_builder *b;
    spv_id variable;
};

static spv_id wide_type(struct spv_builder *b, spv_id type)
{
    return spv_type(b, (struct spv_shape){SPV_INT, 64, spv_shape_of(b, type).lanes, false});
}

static spv_id wide_pointer(struct spv_builder *b, spv_id pointer)
{
    return spv_pointer_type(b, spv_storage_class(b, pointer), wide_type(b, spv_pointee_type(b, pointer)));
}

static bool is_chain(const struct widener *w, struct spv_inst inst)
{
    uint32_t opcode = spv_opcode(inst);
    return (opcode == SpvOpAccessChain || opcode == SpvOpInBoundsAccessChain ||
            opcode == SpvOpPtrAccessChain || opcode == SpvOpInBoundsPtrAccessChain) &&
           spv_arg(inst, 0) == w->variable;
}

static bool points_at_it(const struct widener *w, spv_id id)
{
    return id == w->variable || is_chain(w, spv_def(w->b, id));
}

static void widen_use(const struct widener *w, struct spv_inst inst)
{
    struct spv_builder *b = w->b;
    b->cursor = spv_before(b, inst);
    if (is_chain(w, inst)) {
        spv_insert(b, b->cursor, spv_opcode(inst), wide_pointer(b, spv_result(inst)), spv_result(inst),
                   spv_args(inst), spv_arg_count(inst));
        spv_remove(b, inst);
    } else if (spv_opcode(inst) == SpvOpLoad && points_at_it(w, spv_arg(inst, 0))) {
        spv_id wide = spv_emit(b, SpvOpLoad, wide_type(b, spv_result_type(inst)), spv_arg(inst, 0));
        spv_replace(b, inst, SpvOpUConvert, wide);
    } else {
        const struct spv_op_info *info = spv_op_by_code(SPV_SET_CORE, spv_opcode(inst));
        /* An extended instruction's literals may look like ids, and none takes a built-in's address. */
        for (uint32_t i = 0; info && info->opcode != SpvOpExtInst && i < spv_arg_count(inst); i++)
            if (spv_is_id_operand(info, i) && points_at_it(w, spv_arg(inst, i)))
                spv_fail(b, "the local id's address goes to an Op%s", info->name);
    }
}

static void widen_local_id(struct spv_builder *b)
{
    struct widener w = {b, spv_find_builtin(b, SpvBuiltInLocalInvocationId)};
    if (spv_shape_of(b, spv_pointee_type(b, w.variable)).bits != 32)
        return;
    spv_id pointer = wide_pointer(b, w.variable);
    spv_remove(b, spv_def(b, w.variable));
    spv_insert(b, spv_section(b, SPV_SECTION_GLOBALS), SpvOpVariable, pointer, w.variable,
               SPV_WORDS(spv_storage_class(b, w.variable)));
    spv_for_each_in (inst, spv_functions(b->module), spv_end(b->module))
        widen_use(&w, inst);
}

static bool applies(const struct spv_module *module)
{
    spv_for_each_in (inst, spv_begin(module), spv_after_modes(module))
        if (spv_opcode(inst) == SpvOpMemoryModel && spv_arg(inst, 0) == SpvAddressingModelPhysical64)
            return spv_has_capability(module, SpvCapabilitySubgroupShuffleINTEL);
    return false;
}

const struct pass pass_widen_local_id = {
    .summary = "Declare the local id with 64 bits, in a 64-bit kernel that has Intel's shuffles",
    .applies = applies,
    .run = widen_local_id,
};
