#include "engine/spirv/uniformity.h"

#include "engine/spirv/divergence.h"
#include "engine/spirv/types.h"

/* Why a value varies. */
enum {
    STEPPED = 1, /* perhaps only as the counter of a loop does */
    DERIVED,
    CHOSEN,
};

struct spread {
    struct spv_uniformity *u;
    struct spv_graph graph;
    uint8_t *marks;
    uint8_t level; /* of new marks */
    uint32_t *pending, pending_count;
    uint32_t *skip; /* for a divergent block, a block further up the tree of post-dominators */
};

static void mark(struct spread *s, uint32_t node)
{
    if (!s->marks[node]) {
        s->marks[node] = s->level;
        s->pending[s->pending_count++] = node;
    }
}

/* The first block, from this one up, that no branch has marked yet. */
static uint32_t first_unmarked(struct spread *s, uint32_t block)
{
    while (s->skip[block] != block)
        block = s->skip[block] = s->skip[s->skip[block]];
    return block;
}

/* Lanes that part at the end of `block` are together again only at its post-dominator. */
static void mark_dependent_blocks(struct spread *s, uint32_t block)
{
    const struct spv_flow *flow = &s->u->flow;
    uint32_t rejoin_depth = flow->depth[flow->post_dominator[block]];
    for (uint32_t edge = flow->successors.starts[block]; edge < flow->successors.starts[block + 1]; edge++) {
        uint32_t next = flow->successors.targets[edge];
        while (flow->depth[next = first_unmarked(s, next)] > rejoin_depth) {
            mark(s, node_of(s->u, spv_result(flow->blocks[next].label)));
            s->skip[next] = flow->post_dominator[next];
        }
    }
}

static void propagate(struct spread *s, bool through_branches)
{
    const struct spv_uniformity *u = s->u;
    while (s->pending_count) {
        uint32_t node = s->pending[--s->pending_count], block = node - u->slots;
        for (uint32_t edge = s->graph.starts[node]; edge < s->graph.starts[node + 1]; edge++)
            mark(s, s->graph.targets[edge]);
        if (through_branches && node > u->slots && block < u->flow.successors.node_count &&
            (s->level == SPV_BEHIND_GUARD || !u->is_guard[block]))
            mark_dependent_blocks(s, block);
    }
}

uint32_t spv_entry_block(const struct spv_uniformity *uniformity, spv_id function)
{
    struct spv_builder *b = uniformity->b;
    struct spv_inst def = spv_def(b, function);
    spv_id entry = spv_opcode(def) == SpvOpFunction ? spv_result(spv_entry_label(b, def)) : 0;
    return uniformity->flow.block_of_slot[spv_slot(b, entry)];
}

static bool is_work_group_barrier(struct spv_builder *b, struct spv_inst inst)
{
    return spv_opcode(inst) == SpvOpControlBarrier && spv_is_splat_of(b, spv_arg(inst, 0), SpvScopeWorkgroup);
}

/* For each block, whether a barrier lies ahead, in its function or in one that is called. */
static const uint8_t *find_barriers_ahead(struct spread *s)
{
    struct spv_builder *b = s->u->b;
    const struct spv_flow *flow = &s->u->flow;
    uint32_t blocks = flow->successors.node_count;
    struct spread ahead = {
        .u = s->u, .marks = spv_alloc(b, blocks, 1), .level = SPV_DIVERGENT, .pending = s->pending};
    LIST(struct spv_edge) edges = {0};
    bool has_memory = ahead.marks;
    for (uint32_t block = 1; block < blocks && has_memory; block++) {
        for (uint32_t i = flow->successors.starts[block]; i < flow->successors.starts[block + 1]; i++)
            has_memory &= list_push(edges, (struct spv_edge){flow->successors.targets[i], block});
        spv_for_each_in (inst, flow->blocks[block].label, flow->blocks[block].terminator) {
            if (is_work_group_barrier(b, inst))
                mark(&ahead, block);
            else if (spv_opcode(inst) == SpvOpFunctionCall)
                has_memory &=
                    list_push(edges, (struct spv_edge){spv_entry_block(s->u, spv_arg(inst, 0)), block});
        }
    }
    if (!has_memory)
        spv_fail_memory(b);
    if (spv_graph_build(b, &ahead.graph, blocks, edges.items, edges.count, false))
        propagate(&ahead, false);
    list_free(edges);
    return ahead.marks;
}

/* Takes the blocks in order, which stops short of every loop. */
static void find_guards(struct spread *s)
{
    const struct spv_flow *flow = &s->u->flow;
    const struct spv_graph *next = &flow->successors, *previous = &flow->predecessors;
    const uint8_t *has_barrier_ahead = find_barriers_ahead(s);
    uint32_t *arrivals = spv_alloc(s->u->b, next->node_count, sizeof(uint32_t)), count = 0;
    for (uint32_t block = 1; arrivals && block < next->node_count; block++)
        if (previous->starts[block] == previous->starts[block + 1])
            s->pending[count++] = block;
    while (count) {
        uint32_t block = s->pending[--count], sides_with_barrier = 0;
        for (uint32_t i = next->starts[block]; i < next->starts[block + 1]; i++) {
            uint32_t target = next->targets[i];
            sides_with_barrier += has_barrier_ahead[target] != 0;
            if (target && ++arrivals[target] == previous->starts[target + 1] - previous->starts[target])
                s->pending[count++] = target;
        }
        s->u->is_guard[block] = sides_with_barrier == 1 && next->starts[block + 1] - next->starts[block] > 1;
    }
}

/* A block comes after those that dominate it, so an edge that leads back closes a loop. */
static bool is_loop_header(const struct spv_flow *flow, uint32_t block)
{
    uint32_t first = flow->predecessors.starts[block], end = flow->predecessors.starts[block + 1];
    return block && first < end && flow->predecessors.targets[end - 1] >= block;
}

static bool is_divergent(const struct spv_uniformity *u, uint32_t block)
{
    return spv_block_divergence(u, spv_result(u->flow.blocks[block].label)) == SPV_DIVERGENT;
}

/* What `x += y` or the like stores; else SPV_NO_INST. */
static struct spv_inst step_of(struct spv_builder *b, struct spv_inst store)
{
    struct spv_inst step = spv_def(b, spv_arg(store, 1)), load = spv_def(b, spv_arg(step, 0));
    bool is_step = spv_shape_of(b, spv_result_type(step)).kind == SPV_INT && spv_arg_count(step) == 2 &&
                   spv_opcode(load) == SpvOpLoad && spv_arg(load, 0) == spv_arg(store, 0);
    return is_step ? step : SPV_NO_INST;
}

/* Marks the values that a divergent branch chooses between. What starts or steps a loop is no such choice. */
static void mark_choices(struct spread *s, bool *is_stepped)
{
    struct spv_uniformity *u = s->u;
    const struct spv_flow *flow = &u->flow;
    bool *is_stored = spv_alloc(u->b, u->slots, sizeof(bool));
    u->is_counter = spv_alloc(u->b, u->slots, sizeof(bool));
    for (uint32_t block = 1; u->is_counter && block < flow->successors.node_count; block++) {
        bool is_chosen = is_divergent(u, block), joins = false;
        for (uint32_t i = flow->predecessors.starts[block]; i < flow->predecessors.starts[block + 1]; i++)
            joins |= is_divergent(u, flow->predecessors.targets[i]) && !is_loop_header(flow, block);
        for (uint32_t i = flow->successors.starts[block]; i < flow->successors.starts[block + 1]; i++)
            is_chosen &= !is_loop_header(flow, flow->successors.targets[i]);
        spv_for_each_in (inst, flow->blocks[block].label, flow->blocks[block].terminator) {
            uint32_t variable =
                spv_opcode(inst) == SpvOpStore ? node_of(u, spv_variable_behind(u->b, spv_arg(inst, 0))) : 0;
            if (variable) {
                struct spv_inst step = step_of(u->b, inst);
                is_stepped[variable] |= is_chosen && spv_exists(step);
                if (is_chosen && is_stored[variable] && !spv_exists(step))
                    mark(s, variable);
                is_stored[variable] = true;
                u->is_counter[variable] |= is_divergent(u, block) && spv_opcode(step) == SpvOpIAdd &&
                                           spv_is_splat_of(u->b, spv_arg(step, 1), 1);
            } else if (spv_opcode(inst) == SpvOpPhi && joins) {
                mark(s, node_of(u, spv_result(inst)));
            }
        }
    }
}

static void spread_in_work_group(struct spread *s)
{
    struct spv_uniformity *u = s->u;
    s->level = SPV_BEHIND_GUARD;
    for (uint32_t block = 1; block < u->flow.successors.node_count; block++)
        if (u->is_guard[block] && u->diverges[terminator_node(u, block)])
            mark_dependent_blocks(s, block);
    propagate(s, true);

    s->marks = u->varies = spv_alloc(u->b, s->graph.node_count, 1);
    bool *is_stepped = spv_alloc(u->b, u->slots, sizeof(bool));
    if (!is_stepped)
        return;
    s->level = CHOSEN;
    mark_choices(s, is_stepped);
    s->level = DERIVED;
    mark(s, ALWAYS);
    propagate(s, false);
    s->level = STEPPED;
    for (uint32_t node = 0; node < u->slots; node++)
        if (is_stepped[node])
            mark(s, node);
    propagate(s, false);
}

static const struct spv_uniformity *analyse(struct spv_builder *b, bool of_work_group)
{
    struct spv_uniformity *u = spv_alloc(b, 1, sizeof(*u));
    if (!u || !spv_flow_build(b, &u->flow))
        return NULL;
    uint32_t blocks = u->flow.successors.node_count, nodes = spv_slot_count(b) + 2 * blocks;
    u->b = b;
    u->of_work_group = of_work_group;
    u->slots = spv_slot_count(b);
    u->diverges = spv_alloc(b, nodes, 1);
    u->is_trusted = spv_alloc(b, u->slots, sizeof(bool));
    u->is_guard = spv_alloc(b, blocks, sizeof(bool));
    struct spread s = {.u = u, .marks = u->diverges, .level = SPV_DIVERGENT};
    s.pending = spv_alloc(b, nodes, sizeof(uint32_t));
    s.skip = spv_alloc(b, blocks, sizeof(uint32_t));
    if (spv_failed(b))
        return NULL;

    spv_link_divergence(u);
    bool built = spv_graph_build(b, &s.graph, nodes, u->edges.items, u->edges.count, false);
    list_free(u->edges);
    if (!built)
        return NULL;
    for (uint32_t block = 0; block < blocks; block++)
        s.skip[block] = block;
    if (of_work_group)
        find_guards(&s);
    mark(&s, ALWAYS);
    propagate(&s, true);
    if (of_work_group)
        spread_in_work_group(&s);
    return spv_failed(b) ? NULL : u;
}

const struct spv_uniformity *spv_analyse_uniformity(struct spv_builder *b)
{
    return analyse(b, false);
}

const struct spv_uniformity *spv_analyse_work_group(struct spv_builder *b)
{
    return analyse(b, true);
}

const struct spv_flow *spv_flow_of(const struct spv_uniformity *uniformity)
{
    return &uniformity->flow;
}

enum spv_divergence spv_block_divergence(const struct spv_uniformity *uniformity, spv_id label)
{
    return uniformity->diverges[node_of(uniformity, label)];
}

bool spv_block_is_uniform(const struct spv_uniformity *uniformity, spv_id label)
{
    return spv_block_divergence(uniformity, label) == SPV_TOGETHER;
}

bool spv_branch_diverges(const struct spv_uniformity *uniformity, uint32_t block)
{
    return uniformity->diverges[terminator_node(uniformity, block)] == SPV_DIVERGENT &&
           !uniformity->is_guard[block];
}

bool spv_value_varies(const struct spv_uniformity *uniformity, spv_id value)
{
    return uniformity->varies[node_of(uniformity, value)];
}

bool spv_value_varies_unstepped(const struct spv_uniformity *uniformity, spv_id value)
{
    return uniformity->varies[node_of(uniformity, value)] > STEPPED;
}

bool spv_value_is_chosen(const struct spv_uniformity *uniformity, spv_id value)
{
    return uniformity->varies[node_of(uniformity, value)] == CHOSEN;
}

bool spv_value_counts_rounds(const struct spv_uniformity *uniformity, spv_id value)
{
    struct spv_inst def = spv_def(uniformity->b, value);
    uint32_t node = node_of(uniformity, value);
    if (spv_opcode(def) == SpvOpLoad && uniformity->is_counter[node_of(uniformity, spv_arg(def, 0))])
        return true;
    return uniformity->diverges[node] == SPV_DIVERGENT && !uniformity->varies[node];
}
