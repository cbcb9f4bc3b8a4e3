/* Lengauer and Tarjan's algorithm. The simpler iterative ones take quadratic time on deep nesting, and
 * recursion could overflow the host program's stack. */
#include "engine/spirv/dominators.h"

/* Vertices go by their depth-first number, from 1; 0 is "none". */
struct vertex {
    uint32_t node, parent, semi, dominator;
    uint32_t ancestor, best; /* the forest of vertices already done */
    uint32_t bucket, next_in_bucket;
};

struct search {
    struct vertex *vertices;
    uint32_t *number; /* of each node */
    uint32_t *stack;
    uint32_t count;
};

static void add_vertex(struct search *s, uint32_t node, uint32_t parent)
{
    uint32_t v = s->number[node] = ++s->count;
    s->vertices[v] = (struct vertex){.node = node, .parent = parent, .semi = v, .best = v};
}

static void number_depth_first(struct search *s, const struct spv_graph *graph)
{
    uint32_t *edges_tried = s->stack;
    add_vertex(s, 0, 0);
    for (uint32_t v = 1; v;) {
        uint32_t node = s->vertices[v].node, edge = graph->starts[node] + edges_tried[v]++;
        if (edge >= graph->starts[node + 1]) {
            v = s->vertices[v].parent;
        } else if (!s->number[graph->targets[edge]]) {
            add_vertex(s, graph->targets[edge], v);
            v = s->count;
        }
    }
}

/* The vertex with the lowest semi-dominator on the way from `v` to its tree's root. Shortens that way. */
static uint32_t lowest_above(struct search *s, uint32_t v)
{
    struct vertex *vertices = s->vertices;
    uint32_t height = 0;
    for (uint32_t u = v; vertices[vertices[u].ancestor].ancestor; u = vertices[u].ancestor)
        s->stack[height++] = u;
    while (height) {
        struct vertex *u = &vertices[s->stack[--height]], *above = &vertices[u->ancestor];
        if (vertices[above->best].semi < vertices[u->best].semi)
            u->best = above->best;
        u->ancestor = above->ancestor;
    }
    return vertices[v].best;
}

static void settle_vertex(struct search *s, uint32_t w, const struct spv_graph *backward)
{
    struct vertex *vertices = s->vertices, *vertex = &vertices[w];
    for (uint32_t edge = backward->starts[vertex->node]; edge < backward->starts[vertex->node + 1]; edge++) {
        uint32_t v = s->number[backward->targets[edge]];
        uint32_t semi = v ? vertices[lowest_above(s, v)].semi : 1;
        vertex->semi = semi < vertex->semi ? semi : vertex->semi;
    }
    vertex->next_in_bucket = vertices[vertex->semi].bucket;
    vertices[vertex->semi].bucket = w;
    vertex->ancestor = vertex->parent;

    for (uint32_t v = vertices[vertex->parent].bucket; v; v = vertices[v].next_in_bucket) {
        uint32_t u = lowest_above(s, v);
        vertices[v].dominator = vertices[u].semi < vertices[v].semi ? u : vertex->parent;
    }
    vertices[vertex->parent].bucket = 0;
}

bool spv_find_dominators(struct spv_builder *b, const struct spv_graph *forward,
                         const struct spv_graph *backward, uint32_t *dominator, uint32_t *depth)
{
    AUTO_ARENA struct arena scratch = {0};
    size_t nodes = forward->node_count;
    struct search s = {
        .vertices = arena_new(&scratch, struct vertex, nodes + 1),
        .number = arena_new(&scratch, uint32_t, nodes),
        .stack = arena_new(&scratch, uint32_t, nodes + 1),
    };
    if (!s.vertices || !s.number || !s.stack) {
        spv_fail_memory(b);
        return false;
    }

    number_depth_first(&s, forward);
    for (uint32_t w = s.count; w > 1; w--)
        settle_vertex(&s, w, backward);

    for (uint32_t node = 1; node < nodes; node++)
        depth[node] = 1;
    for (uint32_t w = 2; w <= s.count; w++) {
        struct vertex *vertex = &s.vertices[w];
        if (vertex->dominator != vertex->semi)
            vertex->dominator = s.vertices[vertex->dominator].dominator;
        dominator[vertex->node] = s.vertices[vertex->dominator].node;
        depth[vertex->node] = depth[dominator[vertex->node]] + 1;
    }
    return true;
}
