#include "engine/spirv/structure.h"

/* A block in the order of the module, while it is searched depth first. */
struct node {
    struct spv_block block;
    uint32_t came_from, edges_tried;
    bool was_reached;
};

/* In a damaged module, a label and a function may share an id. */
static uint32_t number_of(struct spv_builder *b, const struct spv_structure *structure, spv_id id,
                          uint32_t opcode)
{
    return spv_opcode(spv_def(b, id)) == opcode ? structure->number_of_slot[spv_slot(b, id)] : UINT32_MAX;
}

uint32_t spv_block_number(struct spv_builder *b, const struct spv_structure *structure, spv_id label)
{
    uint32_t number = number_of(b, structure, label, SpvOpLabel);
    return number < structure->block_count ? number : 0;
}

uint32_t spv_target_block(struct spv_builder *b, const struct spv_structure *structure,
                          struct spv_inst terminator, uint32_t index)
{
    return spv_block_number(b, structure, spv_arg(terminator, spv_target_arg(b, terminator, index)));
}

uint32_t spv_function_number(struct spv_builder *b, const struct spv_structure *structure, spv_id function)
{
    uint32_t number = number_of(b, structure, function, SpvOpFunction);
    return number < structure->function_count ? number : structure->function_count;
}

static struct node *collect(struct spv_builder *b, struct spv_structure *s)
{
    spv_index_all(b);
    const uint32_t *starts = spv_starts(b), *end = starts ? starts + b->module->instruction_count : NULL;
    uint32_t blocks = 1, functions = 0;
    for (const uint32_t *start = starts; start != end; start++) {
        blocks += spv_opcode(spv_at(b->module, *start)) == SpvOpLabel;
        functions += spv_opcode(spv_at(b->module, *start)) == SpvOpFunction;
    }
    struct node *nodes = spv_alloc(b, blocks, sizeof(*nodes));
    *s = (struct spv_structure){.blocks = spv_alloc(b, blocks, sizeof(*s->blocks)),
                                .functions = spv_alloc(b, functions, sizeof(*s->functions)),
                                .block_count = 1,
                                .number_of_slot = spv_alloc(b, spv_slot_count(b), sizeof(uint32_t))};
    if (s->blocks)
        s->blocks[0].block = (struct spv_block){SPV_NO_INST, SPV_NO_INST, SPV_NO_INST};
    struct spv_placed_function *function = NULL;
    for (struct spv_inst inst = spv_functions(b->module);
         inst.words < spv_end(b->module).words && !spv_failed(b); inst = spv_next(inst)) {
        uint32_t opcode = spv_opcode(inst);
        if (opcode == SpvOpFunction && !function) {
            s->number_of_slot[spv_slot(b, spv_result(inst))] = s->function_count;
            function = &s->functions[s->function_count++];
            *function = (struct spv_placed_function){.start = inst, .first = s->block_count};
        } else if (opcode == SpvOpLabel && function) {
            s->number_of_slot[spv_slot(b, spv_result(inst))] = s->block_count;
            nodes[s->block_count].block = spv_block_at(b, inst);
            inst = nodes[s->block_count++].block.terminator;
        } else if (opcode == SpvOpFunctionEnd && function) {
            function->end = inst;
            function->past_last = s->block_count;
            function = NULL;
        } else if (opcode == SpvOpFunction || opcode == SpvOpLabel) {
            spv_fail(b, "a block or a function starts where it cannot");
        }
    }
    return spv_failed(b) ? NULL : nodes;
}

/* What is searched first comes last: so the merge block, the continue target, and the targets backwards.
 * False when there are no more. */
static bool next_edge(struct spv_builder *b, const struct spv_structure *s, struct node *node, uint32_t *to)
{
    struct spv_block block = node->block;
    uint32_t declared = spv_opcode(block.merge) == SpvOpLoopMerge ? 2 : spv_exists(block.merge);
    uint32_t count = declared + spv_target_count(b, block.terminator), edge = node->edges_tried++;
    if (edge >= count)
        return false;
    *to = edge < declared ? spv_block_number(b, s, spv_arg(block.merge, edge))
                          : spv_target_block(b, s, block.terminator, count - 1 - edge);
    return true;
}

/* Fills the function's part of `blocks`. */
static void order_blocks(struct spv_builder *b, struct spv_structure *s, struct node *nodes,
                         struct spv_placed_function *function)
{
    uint32_t done = function->first;
    nodes[function->first].was_reached = true;
    for (uint32_t at = function->first, to; at;) {
        if (!next_edge(b, s, &nodes[at], &to)) {
            s->blocks[done++].block = nodes[at].block;
            at = nodes[at].came_from;
        } else if (to < function->first || to >= function->past_last) {
            spv_fail(b, "a branch leads to no block of its function");
            return;
        } else if (!nodes[to].was_reached) {
            nodes[to].was_reached = true;
            nodes[to].came_from = at;
            at = to;
        }
    }
    function->first_dead = done;
    for (uint32_t low = function->first, high = done - 1; low < high; low++, high--) {
        struct spv_placed_block kept = s->blocks[low];
        s->blocks[low] = s->blocks[high];
        s->blocks[high] = kept;
    }
    for (uint32_t i = function->first; i < function->past_last; i++)
        if (!nodes[i].was_reached)
            s->blocks[done++].block = nodes[i].block;
}

void spv_structure_number(struct spv_builder *b, struct spv_structure *structure, uint32_t function)
{
    const struct spv_placed_function *placed = &structure->functions[function];
    for (uint32_t i = placed->first; i < placed->past_last; i++) {
        structure->number_of_slot[spv_slot(b, spv_result(structure->blocks[i].block.label))] = i;
        structure->blocks[i].function = function;
    }
}

static void find_constructs(struct spv_builder *b, struct spv_structure *s, uint32_t number)
{
    const struct spv_placed_function *function = &s->functions[number];
    for (uint32_t i = function->first, open = 0; i < function->first_dead; i++) {
        struct spv_placed_block *placed = &s->blocks[i];
        while (open && s->blocks[open].merge <= i)
            open = s->blocks[open].parent;
        placed->parent = open;
        if (!spv_exists(placed->block.merge))
            continue;
        placed->merge = spv_block_number(b, s, spv_arg(placed->block.merge, 0));
        if (placed->merge <= i || placed->merge >= function->first_dead ||
            (open && placed->merge > s->blocks[open].merge))
            spv_fail(b, "its control flow is not structured");
        open = i;
    }
}

bool spv_structure_list(struct spv_builder *b, struct spv_structure *structure)
{
    return collect(b, structure);
}

bool spv_structure_build(struct spv_builder *b, struct spv_structure *structure)
{
    struct node *nodes = collect(b, structure);
    for (uint32_t i = 0; nodes && i < structure->function_count && !spv_failed(b); i++) {
        struct spv_placed_function *function = &structure->functions[i];
        function->first_dead = function->first;
        if (function->first < function->past_last)
            order_blocks(b, structure, nodes, function);
        if (spv_failed(b))
            break;
        spv_structure_number(b, structure, i);
        if (!b->module->is_kernel)
            find_constructs(b, structure, i);
    }
    return !spv_failed(b);
}
