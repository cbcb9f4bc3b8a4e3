#include "patches/flatten_nesting/flattening.h"

#include <string.h>

/* Mesa makes a chain of conditions of a kernel's switch. */
void flatten_measure_kernel(struct flattening *f, uint32_t *depths)
{
    struct spv_builder *b = f->b;
    const struct spv_structure *s = &f->structure;
    /* For each block, the least depth of the branches that meet again in it. */
    uint32_t *meeting = spv_alloc(b, s->block_count, sizeof(uint32_t));
    struct spv_flow flow;
    if (!spv_flow_build(b, &flow) || spv_failed(b))
        return;
    memset(meeting, 0xff, s->block_count * sizeof(uint32_t));

    for (uint32_t number = 1; number < s->block_count; number++) {
        struct spv_block block = s->blocks[number].block;
        uint32_t depth = depths[number] = depths[number] < meeting[number] ? depths[number] : meeting[number];
        uint32_t count = spv_target_count(b, block.terminator);
        for (uint32_t i = 0; i < count; i++) {
            uint32_t to = spv_target_block(b, s, block.terminator, i);
            if (to > number && depths[to] < depth + count - 1)
                depths[to] = depth + count - 1;
        }
        uint32_t after = flow.post_dominator[flow.block_of_slot[spv_slot(b, spv_result(block.label))]];
        uint32_t met_in = after ? spv_block_number(b, s, spv_result(flow.blocks[after].label)) : 0;
        if (depth < meeting[met_in])
            meeting[met_in] = depth;
    }
}

/* A block of one function, by its place in the order that it had. The entry is 0, and stands for "in no
 * loop". */
struct member {
    uint32_t header;    /* of the innermost loop around it, which is never itself */
    uint32_t outermost; /* leads towards the header of the largest loop that has been found around it */
    uint32_t size;      /* 1, and for a header the other blocks of its loop */
    uint32_t next_free; /* for a header: the new place of the next block in its loop */
    bool is_header;
};

static bool find_sources(struct flattening *f, uint32_t count, struct spv_graph *sources)
{
    uint32_t first = f->function->first;
    LIST(struct spv_edge) edges = {0};
    for (uint32_t from = 0; from < count; from++) {
        struct spv_inst terminator = f->structure.blocks[first + from].block.terminator;
        for (uint32_t i = 0; i < spv_target_count(f->b, terminator); i++) {
            uint32_t to = spv_target_block(f->b, &f->structure, terminator, i) - first;
            if (to == 0 || to >= count)
                spv_fail(f->b, "a branch leads to no block that it may lead to");
            else if (!list_push(edges, (struct spv_edge){from, to}))
                spv_fail_memory(f->b);
        }
    }
    bool is_built =
        !spv_failed(f->b) && spv_graph_build(f->b, sources, count, edges.items, edges.count, true);
    list_free(edges);
    return is_built;
}

static uint32_t outermost_of(struct member *members, uint32_t block)
{
    while (members[block].outermost != block)
        block = members[block].outermost = members[members[block].outermost].outermost;
    return block;
}

/* Walks backwards from the edges that lead back to `header`. Inner loops have been gathered already. */
static void gather_loop(struct spv_builder *b, const struct spv_graph *sources, struct member *members,
                        uint32_t header, uint32_t *waiting)
{
    waiting[0] = header;
    for (uint32_t count = 1; count && !spv_failed(b);) {
        uint32_t block = waiting[--count];
        for (uint32_t edge = sources->starts[block]; edge < sources->starts[block + 1]; edge++) {
            uint32_t source = outermost_of(members, sources->targets[edge]);
            members[header].is_header |= source >= header;
            if (source < header && block != header)
                spv_fail(b, "a loop in it has several entries");
            if (source <= header)
                continue;
            members[source].header = members[source].outermost = header;
            members[header].size += members[source].size;
            waiting[count++] = source;
        }
    }
}

/* What follows a loop must wait for all work-items to leave it, as it may hold a barrier. */
void flatten_plan_kernel(struct flattening *f)
{
    struct spv_builder *b = f->b;
    uint32_t first = f->function->first, count = f->function->first_dead - first;
    struct spv_placed_block *blocks = &f->structure.blocks[first], *old = spv_alloc(b, count, sizeof(*old));
    struct member *members = spv_alloc(b, count, sizeof(*members));
    uint32_t *waiting = spv_alloc(b, count, sizeof(uint32_t));
    struct spv_graph sources;
    if (!find_sources(f, count, &sources))
        return;
    for (uint32_t block = 0; block < count; block++)
        members[block] = (struct member){.outermost = block, .size = 1};
    for (uint32_t header = count; header-- > 1;)
        gather_loop(b, &sources, members, header, waiting);
    if (spv_failed(b))
        return;

    memcpy(old, blocks, count * sizeof(*old));
    for (uint32_t block = 0; block < count; block++) {
        struct member *own = &members[block];
        uint32_t place = members[own->header].next_free;
        members[own->header].next_free += own->size;
        own->next_free = place + 1;
        blocks[place] = old[block];
        f->blocks[first + place] = (struct block_plan){
            .step = first + place, .loop_end = own->is_header ? first + place + own->size : 0};
    }
    spv_structure_number(b, &f->structure, blocks->function);
}
