#include "engine/spirv/divergence.h"

#include "engine/spirv/preamble.h"
#include "engine/spirv/types.h"

#include <string.h>

enum {
    DERIVATION_LIMIT = 8, /* casts and chains from a variable; its address escapes through more */
};

/* The node for what a function returns goes by its entry block. */
static uint32_t return_node(const struct spv_uniformity *u, struct spv_inst function)
{
    uint32_t block = spv_entry_block(u, spv_result(function));
    return block ? u->slots + u->flow.successors.node_count + block : ALWAYS;
}

static void spreads(struct spv_uniformity *u, uint32_t from, uint32_t to)
{
    if (to != ALWAYS && !list_push(u->edges, (struct spv_edge){from, to}))
        spv_fail_memory(u->b);
}

static bool is_uniform_builtin(const struct spv_uniformity *u, uint32_t builtin)
{
    switch (builtin) {
    case SpvBuiltInSubgroupId:
        return !u->of_work_group;
    case SpvBuiltInNumWorkgroups:
    case SpvBuiltInWorkgroupSize:
    case SpvBuiltInWorkgroupId:
    case SpvBuiltInWorkDim:
    case SpvBuiltInGlobalSize:
    case SpvBuiltInEnqueuedWorkgroupSize:
    case SpvBuiltInGlobalOffset:
    case SpvBuiltInSubgroupSize:
    case SpvBuiltInSubgroupMaxSize:
    case SpvBuiltInNumSubgroups:
    case SpvBuiltInNumEnqueuedSubgroups:
        return true;
    default:
        return false;
    }
}

/* Compilers wrap a kernel's body in an exported function, which no other module has reason to call. */
static void trust_kernel(struct spv_uniformity *u, struct spv_inst entry_point)
{
    struct spv_builder *b = u->b;
    static const char CLANG_BODY[] = "__clang_ocl_kern_imp_";
    struct spv_inst kernel = spv_def(b, spv_arg(entry_point, 1));
    if (spv_opcode(kernel) != SpvOpFunction || u->is_trusted[node_of(u, spv_result(kernel))])
        return;
    u->is_trusted[node_of(u, spv_result(kernel))] = true;

    spv_for_each_in (inst, kernel, spv_end(b->module)) {
        if (spv_opcode(inst) == SpvOpFunctionEnd)
            break;
        if (spv_opcode(inst) != SpvOpFunctionCall)
            continue;
        const char *name =
            spv_string_arg(spv_decoration(b, spv_arg(inst, 0), SpvDecorationLinkageAttributes), 2);
        if (has_prefix(name, CLANG_BODY) || strcmp(name, spv_string_arg(entry_point, 2)) == 0)
            u->is_trusted[node_of(u, spv_arg(inst, 0))] = true;
    }
}

static void link_global(struct spv_uniformity *u, struct spv_inst inst)
{
    if (spv_opcode(inst) == SpvOpEntryPoint) {
        trust_kernel(u, inst);
    } else if (spv_opcode(inst) == SpvOpConstantFunctionPointerINTEL) {
        spreads(u, ALWAYS, node_of(u, spv_arg(inst, 0)));
    } else if (spv_opcode(inst) == SpvOpVariable) {
        struct spv_inst builtin = spv_decoration(u->b, spv_result(inst), SpvDecorationBuiltIn);
        if (spv_exists(builtin) ? !is_uniform_builtin(u, spv_arg(builtin, 2))
                                : spv_arg(inst, 0) == SpvStorageClassInput)
            spreads(u, ALWAYS, node_of(u, spv_result(inst)));
    }
}

bool spv_is_access_chain(struct spv_inst inst)
{
    return spv_opcode(inst) == SpvOpAccessChain || spv_opcode(inst) == SpvOpInBoundsAccessChain ||
           spv_opcode(inst) == SpvOpPtrAccessChain || spv_opcode(inst) == SpvOpInBoundsPtrAccessChain;
}

spv_id spv_variable_behind(struct spv_builder *b, spv_id pointer)
{
    for (int i = 0; i < DERIVATION_LIMIT && spv_storage_class(b, pointer) == SpvStorageClassFunction; i++) {
        struct spv_inst def = spv_def(b, pointer);
        if (spv_opcode(def) != SpvOpBitcast && !spv_is_access_chain(def))
            return spv_opcode(def) == SpvOpVariable ? pointer : 0;
        pointer = spv_arg(def, 0);
    }
    return 0;
}

/* A variable whose address gets anywhere may be written from anywhere. */
static void let_escape(struct spv_uniformity *u, spv_id pointer)
{
    spreads(u, ALWAYS, node_of(u, spv_variable_behind(u->b, pointer)));
}

/* One address gives all lanes one value, in memory that they share and do not race for. */
static bool load_follows_address(struct spv_builder *b, struct spv_inst load)
{
    switch (spv_storage_class(b, spv_arg(load, 0))) {
    case SpvStorageClassInput:
    case SpvStorageClassUniformConstant:
        return true;
    case SpvStorageClassCrossWorkgroup:
    case SpvStorageClassWorkgroup:
        return !(spv_arg(load, 1) & SpvMemoryAccessVolatileMask);
    default:
        return spv_variable_behind(b, spv_arg(load, 0));
    }
}

static bool gives_all_lanes_one_value(const struct spv_uniformity *u, struct spv_inst inst)
{
    switch (spv_opcode(inst)) {
    case SpvOpGroupAll:
    case SpvOpGroupAny:
    case SpvOpGroupBroadcast:
    case SpvOpGroupNonUniformAll:
    case SpvOpGroupNonUniformAny:
    case SpvOpGroupNonUniformAllEqual:
    case SpvOpGroupNonUniformBallot:
    case SpvOpGroupNonUniformBroadcast:
    case SpvOpGroupNonUniformBroadcastFirst:
        break;
    default:
        if (spv_opcode(inst) < SpvOpGroupIAdd || spv_opcode(inst) > SpvOpGroupSMax ||
            spv_arg(inst, 1) != SpvGroupOperationReduce)
            return false;
    }
    return !u->of_work_group || spv_is_splat_of(u->b, spv_arg(inst, 0), SpvScopeWorkgroup);
}

static bool follows_operands(struct spv_builder *b, struct spv_inst inst)
{
    switch (spv_opcode(inst)) {
    case SpvOpUndef:
        return true;
    case SpvOpExtInst:
        for (uint32_t i = 2; i < spv_arg_count(inst); i++)
            if (spv_pointee_type(b, spv_arg(inst, i)))
                return false;
        return spv_set_of(b, inst) == SPV_SET_OPENCL;
    default:
        return spv_is(inst, SPV_OP_PURE) || spv_is_access_chain(inst);
    }
}

/* Links the id operands to `result`. */
static void link_operands(struct spv_uniformity *u, struct spv_inst inst, uint32_t result)
{
    const struct spv_op_info *op = spv_op_by_code(SPV_SET_CORE, spv_opcode(inst));
    bool is_extended = spv_opcode(inst) == SpvOpExtInst;
    for (uint32_t i = is_extended ? 2 : 0; i < spv_arg_count(inst); i++) {
        if (op && !is_extended && spv_opcode(inst) != SpvOpPhi && spv_operand_kind(op, i) != 'i')
            continue;
        spreads(u, node_of(u, spv_arg(inst, i)), result);
        if (!spv_variable_behind(u->b, spv_result(inst)))
            let_escape(u, spv_arg(inst, i));
    }
}

static void link_call(struct spv_uniformity *u, struct spv_inst call, uint32_t here)
{
    struct spv_inst callee = spv_def(u->b, spv_arg(call, 0));
    spreads(u, return_node(u, callee), node_of(u, spv_result(call)));
    link_operands(u, call, ALWAYS);
    if (spv_opcode(callee) != SpvOpFunction)
        return;

    spreads(u, here, node_of(u, spv_result(callee)));
    uint32_t index = 1;
    spv_for_each_in (inst, spv_next(callee), spv_end(u->b->module)) {
        if (spv_opcode(inst) == SpvOpFunctionParameter)
            spreads(u, node_of(u, spv_arg(call, index++)), node_of(u, spv_result(inst)));
        if (index >= spv_arg_count(call) || spv_opcode(inst) == SpvOpLabel ||
            spv_opcode(inst) == SpvOpFunctionEnd)
            break;
    }
}

static void link_instruction(struct spv_uniformity *u, struct spv_inst inst, uint32_t here)
{
    struct spv_builder *b = u->b;
    uint32_t result = node_of(u, spv_result(inst));
    spreads(u, here, result);

    switch (spv_opcode(inst)) {
    case SpvOpVariable:
    case SpvOpLifetimeStart:
    case SpvOpLifetimeStop:
        break;
    case SpvOpLoad:
        spreads(u, load_follows_address(b, inst) ? node_of(u, spv_arg(inst, 0)) : ALWAYS, result);
        break;
    case SpvOpStore: {
        uint32_t variable = node_of(u, spv_variable_behind(b, spv_arg(inst, 0)));
        spreads(u, here, variable);
        spreads(u, node_of(u, spv_arg(inst, 0)), variable);
        spreads(u, node_of(u, spv_arg(inst, 1)), variable);
        let_escape(u, spv_arg(inst, 1));
        break;
    }
    case SpvOpPhi:
        link_operands(u, inst, result);
        for (uint32_t i = 1; i < spv_arg_count(inst); i += 2)
            spreads(u, terminator_node(u, u->flow.block_of_slot[spv_slot(b, spv_arg(inst, i))]), result);
        break;
    case SpvOpFunctionCall:
        link_call(u, inst, here);
        break;
    default:
        if (spv_opcode(inst) == SpvOpExtInst && spv_set_of(b, inst) != SPV_SET_OPENCL &&
            spv_opcode(spv_def(b, spv_result_type(inst))) == SpvOpTypeVoid)
            break; /* debug information */
        link_operands(u, inst, gives_all_lanes_one_value(u, inst) ? ALWAYS : result);
        if (!gives_all_lanes_one_value(u, inst) && !follows_operands(b, inst))
            spreads(u, ALWAYS, result);
    }
}

static void link_terminator(struct spv_uniformity *u, uint32_t block, struct spv_inst function)
{
    struct spv_inst inst = u->flow.blocks[block].terminator;
    uint32_t node = terminator_node(u, block), opcode = spv_opcode(inst);
    spreads(u, node_of(u, spv_result(u->flow.blocks[block].label)), node);
    if (opcode == SpvOpBranchConditional || opcode == SpvOpSwitch || opcode == SpvOpReturnValue)
        spreads(u, node_of(u, spv_arg(inst, 0)), node);
    if (opcode == SpvOpReturnValue)
        spreads(u, node, return_node(u, function));
    if (!spv_is(inst, SPV_OP_KNOWN))
        spreads(u, ALWAYS, node_of(u, spv_result(function)));
}

void spv_link_divergence(struct spv_uniformity *u)
{
    struct spv_builder *b = u->b;
    spv_for_each_in (inst, spv_begin(b->module), spv_functions(b->module))
        link_global(u, inst);

    struct spv_inst function = SPV_NO_INST;
    uint32_t block = 0, here = ALWAYS;
    spv_for_each_in (inst, spv_functions(b->module), spv_end(b->module)) {
        if (spv_opcode(inst) == SpvOpFunction) {
            function = inst;
            here = node_of(u, spv_result(inst));
            if (!u->of_work_group && !u->is_trusted[here] &&
                spv_is_decorated(b, spv_result(inst), SpvDecorationLinkageAttributes))
                spreads(u, ALWAYS, here);
        } else if (spv_opcode(inst) == SpvOpFunctionParameter) {
            spreads(u, here, node_of(u, spv_result(inst)));
        } else if (spv_opcode(inst) == SpvOpLabel) {
            here = node_of(u, spv_result(inst));
            spreads(u, node_of(u, spv_result(function)), here);
            link_terminator(u, ++block, function);
        } else {
            link_instruction(u, inst, here);
        }
    }
}
