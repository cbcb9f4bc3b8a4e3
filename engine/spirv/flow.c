#include "engine/spirv/flow.h"

#include "engine/spirv/dominators.h"
#include "engine/spirv/types.h"

struct spv_block spv_block_at(const struct spv_builder *b, struct spv_inst label)
{
    struct spv_block block = {label, SPV_NO_INST, label};
    spv_for_each_in (inst, spv_next(label), spv_end(b->module)) {
        uint32_t opcode = spv_opcode(inst);
        if (opcode == SpvOpLabel || opcode == SpvOpFunctionEnd || opcode == SpvOpFunction)
            break;
        if (opcode == SpvOpLoopMerge || opcode == SpvOpSelectionMerge)
            block.merge = inst;
        else if (opcode != SpvOpLine && opcode != SpvOpNoLine && opcode != SpvOpExtInst)
            block.terminator = inst;
    }
    return block;
}

/* The words of one case: its literal, which is as wide as the selector, and its label. */
static uint32_t case_words(struct spv_builder *b, struct spv_inst inst)
{
    struct spv_inst type = spv_def(b, spv_type_of(b, spv_arg(inst, 0)));
    if (spv_opcode(type) != SpvOpTypeInt)
        spv_fail(b, "the type of a switch's selector is unknown");
    return spv_arg(type, 0) > 32 ? 3 : 2;
}

uint32_t spv_target_count(struct spv_builder *b, struct spv_inst terminator)
{
    uint32_t args = spv_arg_count(terminator);
    switch (spv_opcode(terminator)) {
    case SpvOpBranch:
        return args >= 1;
    case SpvOpBranchConditional:
        return args >= 3 ? 2 : 0;
    case SpvOpSwitch:
        return args >= 2 ? 1 + (args - 2) / case_words(b, terminator) : 0;
    default:
        return 0;
    }
}

uint32_t spv_target_arg(struct spv_builder *b, struct spv_inst terminator, uint32_t index)
{
    if (spv_opcode(terminator) == SpvOpSwitch)
        return 1 + index * case_words(b, terminator);
    return spv_opcode(terminator) == SpvOpBranch ? 0 : 1 + index;
}

uint64_t spv_case_value(struct spv_builder *b, struct spv_inst branch, uint32_t index)
{
    uint32_t label = spv_target_arg(b, branch, index), last = spv_arg(branch, label - 1);
    return case_words(b, branch) == 3 ? (uint64_t)last << 32 | spv_arg(branch, label - 2) : last;
}

spv_id spv_emit_is_case(struct spv_builder *b, struct spv_inst branch, spv_id selector, uint32_t index)
{
    spv_id type = spv_type_of(b, spv_arg(branch, 0)),
           value = spv_splat(b, type, spv_case_value(b, branch, index));
    return spv_emit(b, SpvOpIEqual, spv_bool_like(b, type), selector, value);
}

struct spv_inst spv_entry_label(const struct spv_builder *b, struct spv_inst function)
{
    spv_for_each_in (inst, spv_next(function), spv_end(b->module)) {
        if (spv_opcode(inst) == SpvOpLabel)
            return inst;
        if (spv_opcode(inst) == SpvOpFunctionEnd || spv_opcode(inst) == SpvOpFunction)
            break;
    }
    return SPV_NO_INST;
}

spv_id spv_local_variable(struct spv_builder *b, struct spv_inst function, spv_id type)
{
    struct spv_inst label = spv_exists(function) ? spv_entry_label(b, function) : SPV_NO_INST;
    if (!spv_exists(label)) {
        spv_fail(b, "an instruction is outside any block");
        return 0;
    }
    spv_id pointer = spv_pointer_type(b, SpvStorageClassFunction, type);
    return spv_insert(b, spv_after(b, label), SpvOpVariable, pointer, 0, SPV_WORDS(SpvStorageClassFunction));
}

spv_cursor spv_function_start(struct spv_builder *b, struct spv_inst function)
{
    struct spv_inst last = spv_opcode(function) == SpvOpFunction ? spv_entry_label(b, function) : SPV_NO_INST;
    if (!spv_exists(last)) {
        spv_fail(b, "a function has no body");
        return 0;
    }
    spv_for_each_in (inst, spv_next(last), spv_block_at(b, last).terminator)
        last = spv_opcode(inst) == SpvOpVariable ? inst : last;
    return spv_after(b, last);
}

bool spv_graph_build(struct spv_builder *b, struct spv_graph *graph, uint32_t node_count,
                     const struct spv_edge *edges, size_t edge_count, bool reversed)
{
    uint32_t *starts = spv_alloc(b, (size_t)node_count + 1, sizeof(uint32_t));
    uint32_t *targets = spv_alloc(b, edge_count, sizeof(uint32_t));
    if (!starts || !targets)
        return false;

    for (size_t i = 0; i < edge_count; i++)
        starts[reversed ? edges[i].to : edges[i].from]++;
    for (uint32_t node = 1; node <= node_count; node++)
        starts[node] += starts[node - 1];
    /* Each row fills from its end, which leaves `starts` at the rows' beginnings. */
    for (size_t i = edge_count; i-- > 0;)
        targets[--starts[reversed ? edges[i].to : edges[i].from]] = reversed ? edges[i].from : edges[i].to;
    *graph = (struct spv_graph){node_count, starts, targets};
    return true;
}

static uint32_t collect_blocks(struct spv_builder *b, struct spv_flow *flow)
{
    uint32_t count = 1;
    spv_for_each_in (inst, spv_functions(b->module), spv_end(b->module))
        count += spv_opcode(inst) == SpvOpLabel;
    flow->blocks = spv_alloc(b, count, sizeof(*flow->blocks));
    flow->block_of_slot = spv_alloc(b, spv_slot_count(b), sizeof(uint32_t));
    if (spv_failed(b))
        return 0;

    count = 1;
    spv_for_each_in (inst, spv_functions(b->module), spv_end(b->module)) {
        if (spv_opcode(inst) == SpvOpLabel) {
            flow->block_of_slot[spv_slot(b, spv_result(inst))] = count;
            flow->blocks[count++] = spv_block_at(b, inst);
        }
    }
    flow->block_of_slot[0] = 0;
    return count;
}

bool spv_flow_build(struct spv_builder *b, struct spv_flow *flow)
{
    uint32_t count = collect_blocks(b, flow);
    LIST(struct spv_edge) edges = {0};
    for (uint32_t block = 1; block < count; block++) {
        struct spv_inst terminator = flow->blocks[block].terminator;
        uint32_t targets = spv_target_count(b, terminator);
        for (uint32_t i = 0; i < targets || i == 0; i++) {
            spv_id label = targets ? spv_arg(terminator, spv_target_arg(b, terminator, i)) : 0;
            if (!list_push(edges, (struct spv_edge){block, flow->block_of_slot[spv_slot(b, label)]}))
                spv_fail_memory(b);
        }
    }
    bool built = spv_graph_build(b, &flow->successors, count, edges.items, edges.count, false) &&
                 spv_graph_build(b, &flow->predecessors, count, edges.items, edges.count, true);
    list_free(edges);

    flow->post_dominator = spv_alloc(b, count, sizeof(uint32_t));
    flow->depth = spv_alloc(b, count, sizeof(uint32_t));
    return built && !spv_failed(b) &&
           spv_find_dominators(b, &flow->predecessors, &flow->successors, flow->post_dominator, flow->depth);
}
