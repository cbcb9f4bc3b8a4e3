#include "patches/barriers/paths.h"

#include "engine/spirv/dominators.h"
#include "engine/spirv/preamble.h"
#include "engine/spirv/types.h"

struct inliner {
    struct paths *paths;
    struct spv_builder *b;
    const struct spv_uniformity *uniformity;
    const struct spv_flow *flow;
    LIST(struct spv_edge) edges;
    int64_t *budget;
    unsigned depth;
    bool is_cut;
};

enum meeting meeting_of(struct spv_builder *b, struct spv_inst inst)
{
    uint32_t opcode = spv_opcode(inst);
    if ((opcode >= SpvOpSubgroupShuffleINTEL && opcode <= SpvOpSubgroupShuffleXorINTEL) ||
        (opcode >= SpvOpGroupNonUniformAll && opcode <= SpvOpGroupNonUniformBallot) ||
        (opcode >= SpvOpGroupNonUniformShuffle && opcode <= SpvOpGroupNonUniformQuadSwap))
        return MEETS_SUBGROUP;
    if (opcode != SpvOpControlBarrier && (opcode < SpvOpGroupWaitEvents || opcode > SpvOpGroupSMax))
        return MEETS_NOBODY;
    return spv_is_splat_of(b, spv_arg(inst, 0), SpvScopeSubgroup) ? MEETS_SUBGROUP : MEETS_GROUP;
}

bool module_meets(struct spv_builder *b, enum meeting meeting)
{
    spv_for_each_in (inst, spv_functions(b->module), spv_end(b->module))
        if (meeting_of(b, inst) == meeting)
            return true;
    return false;
}

static bool does_work(struct spv_builder *b, struct spv_inst inst)
{
    switch (spv_opcode(inst)) {
    case SpvOpLabel:
    case SpvOpLine:
    case SpvOpNoLine:
    case SpvOpLifetimeStop:
    case SpvOpBitcast:
    case SpvOpLoopMerge:
    case SpvOpSelectionMerge:
        return false;
    case SpvOpExtInst:
        return spv_set_of(b, inst) == SPV_SET_OPENCL;
    default:
        return true;
    }
}

/* Step 0 past a limit. */
static uint32_t add_step(struct inliner *n, struct step step)
{
    n->is_cut |= n->paths->steps.count == PATHS_STEP_LIMIT;
    if (n->is_cut)
        return 0;
    if (list_push(n->paths->steps, step))
        return (uint32_t)n->paths->steps.count - 1;
    spv_fail_memory(n->b);
    n->is_cut = true;
    return 0;
}

static uint32_t add_edge(struct inliner *n, uint32_t from, uint32_t to)
{
    if (!list_push(n->edges, (struct spv_edge){from, to}))
        spv_fail_memory(n->b);
    return to;
}

static void add_function(struct inliner *n, uint32_t entry, uint32_t from, uint32_t to);

/* Returns the block's last step. */
static uint32_t add_instructions(struct inliner *n, const struct spv_block *block, uint32_t step)
{
    const struct step plain = {.divergence = n->paths->steps.items[step].divergence};
    spv_for_each_in (inst, block->label, block->terminator) {
        n->is_cut |= --*n->budget < 0;
        if (n->is_cut)
            break;
        struct step meeting = {.meeting = (uint8_t)meeting_of(n->b, inst), .divergence = plain.divergence};
        bool is_call = spv_opcode(inst) == SpvOpFunctionCall;
        uint32_t callee = is_call ? spv_entry_block(n->uniformity, spv_arg(inst, 0)) : 0;
        if (callee) {
            uint32_t after = add_step(n, plain);
            add_function(n, callee, step, after);
            step = after;
        } else if (meeting.meeting) {
            step = add_edge(n, step, add_step(n, meeting));
            step = add_edge(n, step, add_step(n, plain));
        } else {
            n->paths->steps.items[step].works |= does_work(n->b, inst);
            n->paths->steps.items[step].reads_counter |=
                plain.divergence != SPV_DIVERGENT && spv_result_type(inst) &&
                spv_opcode(inst) != SpvOpVariable && spv_value_counts_rounds(n->uniformity, spv_result(inst));
        }
    }
    return step;
}

static bool ends_function(const struct spv_builder *b, const struct spv_block *block)
{
    spv_for_each_in (inst, block->terminator, spv_end(b->module))
        if (spv_opcode(inst) == SpvOpFunctionEnd ||
            (spv_opcode(inst) == SpvOpLabel && inst.words != block->label.words))
            return spv_opcode(inst) == SpvOpFunctionEnd;
    return true;
}

static void add_function(struct inliner *n, uint32_t entry, uint32_t from, uint32_t to)
{
    const struct spv_flow *flow = n->flow;
    uint32_t first = (uint32_t)n->paths->steps.count, end = entry;
    n->is_cut |= ++n->depth > PATHS_DEPTH_LIMIT;
    for (bool is_last = false; !is_last && !n->is_cut; end++) {
        spv_id label = spv_result(flow->blocks[end].label);
        add_step(n, (struct step){.divergence = (uint8_t)spv_block_divergence(n->uniformity, label)});
        is_last = ends_function(n->b, &flow->blocks[end]);
    }
    add_edge(n, from, first);
    for (uint32_t block = entry; block < end && !n->is_cut; block++) {
        struct spv_inst terminator = flow->blocks[block].terminator;
        uint32_t last = add_instructions(n, &flow->blocks[block], first + block - entry);
        if (edge_count(&flow->successors, block) > 1) {
            n->paths->steps.items[last].diverges = spv_branch_diverges(n->uniformity, block);
            n->paths->steps.items[last].varies =
                spv_value_varies_unstepped(n->uniformity, spv_arg(terminator, 0));
        }
        if (spv_opcode(terminator) == SpvOpReturn || spv_opcode(terminator) == SpvOpReturnValue)
            add_edge(n, last, to);
        for_each_edge(target, flow->successors, block) if (*target >= entry && *target < end)
            add_edge(n, last, first + *target - entry);
        *n->budget -= edge_count(&flow->successors, block);
    }
    n->depth--;
}

/* Depth first, with a stack of its own. */
static void put_in_order(struct paths *p, uint32_t *stack, uint32_t *edges_tried)
{
    uint32_t height = 1, place = (uint32_t)p->steps.count;
    p->steps.items[0].is_reached = true;
    while (height) {
        uint32_t step = stack[height - 1];
        if (edges_tried[step] == edge_count(&p->next, step)) {
            p->order[--place] = stack[--height];
            continue;
        }
        uint32_t target = p->next.targets[p->next.starts[step] + edges_tried[step]++];
        if (!p->steps.items[target].is_reached)
            stack[height++] = target;
        p->steps.items[target].is_reached = true;
    }
    p->order += place;
    p->reached = (uint32_t)p->steps.count - place;
    for (uint32_t rank = 0; rank < p->reached; rank++)
        p->steps.items[p->order[rank]].rank = rank;
}

static void find_finishers(struct paths *p, uint32_t *stack)
{
    stack[0] = 0;
    p->steps.items[0].can_finish = true;
    for (uint32_t height = 1; height;) {
        uint32_t step = stack[--height];
        for_each_edge(source, p->previous, step)
        {
            if (!p->steps.items[*source].can_finish)
                stack[height++] = *source;
            p->steps.items[*source].can_finish = true;
        }
    }
}

/* The code after a `return` or a `break` would count as a second way into what follows it. */
static size_t drop_dead_edges(const struct paths *p, struct spv_edge *edges, size_t edge_total)
{
    size_t kept = 0;
    for (size_t i = 0; i < edge_total; i++)
        if (p->steps.items[edges[i].from].is_reached)
            edges[kept++] = edges[i];
    return kept;
}

static bool study(struct paths *p, struct spv_edge *edges, size_t edge_total)
{
    struct spv_builder *m = &p->memory;
    uint32_t count = (uint32_t)p->steps.count, *stack, *spare;
    uint32_t **tables[] = {&p->dominator, &p->depth, &p->post_dominator, &p->order, &stack, &spare};
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        *tables[i] = spv_alloc(m, count, sizeof(uint32_t));
    if (!spv_graph_build(m, &p->next, count, edges, edge_total, false))
        return false;
    put_in_order(p, stack, spare);
    edge_total = drop_dead_edges(p, edges, edge_total);
    if (!spv_graph_build(m, &p->next, count, edges, edge_total, false) ||
        !spv_graph_build(m, &p->previous, count, edges, edge_total, true))
        return false;
    find_finishers(p, stack);
    return spv_find_dominators(m, &p->next, &p->previous, p->dominator, p->depth) &&
           spv_find_dominators(m, &p->previous, &p->next, p->post_dominator, spare);
}

bool paths_make(struct paths *paths, struct spv_builder *b, const struct spv_uniformity *uniformity,
                spv_id kernel, int64_t *budget)
{
    *paths = (struct paths){0};
    spv_builder_init(&paths->memory, b->module, 0);
    struct inliner n = {paths, b, uniformity, spv_flow_of(uniformity), .budget = budget};
    add_step(&n, (struct step){0});
    uint32_t end = add_step(&n, (struct step){0}), entry = spv_entry_block(uniformity, kernel);
    add_edge(&n, end, 0);
    if (entry)
        add_function(&n, entry, 0, end);
    if (!n.is_cut && !spv_failed(b) && !study(paths, n.edges.items, n.edges.count))
        spv_fail_memory(b);
    list_free(n.edges);
    return !n.is_cut && !spv_failed(b);
}

void paths_free(struct paths *paths)
{
    list_free(paths->steps);
    spv_builder_free(&paths->memory);
}
