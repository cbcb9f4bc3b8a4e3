/* A SPIR-V phi has one entry for each parent block, and an LLVM phi one for each edge. Some readers miss the
 * difference where several cases of a switch lead to one block. A block between them leaves a single edge. */
#include "patches/pass.h"

#include <stdlib.h>

struct detour {
    spv_id from, to, through;
    spv_id last_phi; /* the last one that was given an entry for it */
};

/* The edges from one switch to one block. */
struct edges {
    spv_id from;
    uint32_t count;
    spv_id through;
};

struct splitter {
    struct spv_builder *b;
    struct edges *edges_to; /* for each label's slot, from the last switch that named it */
    LIST(struct detour) detours;
};

/* A shader's structured cases may share a block only by naming it. */
static bool is_kernel_with_switch(const struct spv_module *module)
{
    return module->is_kernel && spv_has_opcode(module, SpvOpSwitch) && spv_has_opcode(module, SpvOpPhi);
}

static bool starts_with_phi(struct spv_builder *b, spv_id label)
{
    struct spv_inst def = spv_def(b, label);
    if (spv_opcode(def) != SpvOpLabel)
        return false;
    spv_for_each_in (inst, spv_next(def), spv_end(b->module))
        if (spv_opcode(inst) != SpvOpLine && spv_opcode(inst) != SpvOpNoLine)
            return spv_opcode(inst) == SpvOpPhi;
    return false;
}

static spv_id add_detour(struct splitter *s, struct spv_inst branch, spv_id from, spv_id to)
{
    struct spv_builder *b = s->b;
    spv_id through = spv_new_id(b);
    b->cursor = spv_after(b, branch);
    spv_emit_label(b, through);
    spv_emit(b, SpvOpBranch, 0, to);
    if (!list_push(s->detours, (struct detour){from, to, through, 0}))
        spv_fail_memory(b);
    return through;
}

static void split_switch(struct splitter *s, struct spv_inst branch, spv_id from)
{
    struct spv_builder *b = s->b;
    uint32_t count = spv_target_count(b, branch), *args = NULL;
    for (uint32_t i = 0; i < count; i++) {
        spv_id to = spv_arg(branch, spv_target_arg(b, branch, i));
        struct edges *edges = &s->edges_to[spv_slot(b, to)];
        if (edges->from != from)
            *edges = (struct edges){.from = from};
        if (++edges->count == 2 && starts_with_phi(b, to))
            edges->through = add_detour(s, branch, from, to);
    }
    for (uint32_t i = 0; i < count; i++) {
        uint32_t arg = spv_target_arg(b, branch, i);
        spv_id through = s->edges_to[spv_slot(b, spv_arg(branch, arg))].through;
        if (through && (args || (args = spv_modify(b, branch, 0))))
            args[arg] = through;
    }
}

static int compare_detours(const void *left, const void *right)
{
    const struct detour *a = left, *b = right;
    return a->from != b->from ? (a->from > b->from) - (a->from < b->from) : (a->to > b->to) - (a->to < b->to);
}

/* The Khronos translator repeats an entry for each edge, and now there is only one. */
static void repoint_phi(struct splitter *s, struct spv_inst phi, spv_id label)
{
    uint32_t *args = spv_alloc(s->b, spv_arg_count(phi), sizeof(uint32_t)), count = 0;
    bool has_detour = false;
    for (uint32_t i = 0; args && i + 1 < spv_arg_count(phi); i += 2) {
        struct detour key = {.from = spv_arg(phi, i + 1), .to = label};
        struct detour *detour =
            bsearch(&key, s->detours.items, s->detours.count, sizeof(key), compare_detours);
        if (detour && detour->last_phi == spv_result(phi))
            continue;
        if (detour)
            detour->last_phi = spv_result(phi);
        has_detour |= detour != NULL;
        args[count++] = spv_arg(phi, i);
        args[count++] = detour ? detour->through : key.from;
    }
    if (has_detour)
        spv_replace_words(s->b, phi, SpvOpPhi, args, count);
}

static void for_each_opcode(struct splitter *s, uint32_t opcode,
                            void (*visit)(struct splitter *s, struct spv_inst inst, spv_id label))
{
    spv_id label = 0;
    spv_for_each_in (inst, spv_functions(s->b->module), spv_end(s->b->module)) {
        if (spv_opcode(inst) == SpvOpLabel)
            label = spv_result(inst);
        else if (spv_opcode(inst) == opcode)
            visit(s, inst, label);
    }
}

static void split_switch_edges(struct spv_builder *b)
{
    struct splitter s = {.b = b, .edges_to = spv_alloc(b, spv_slot_count(b), sizeof(struct edges))};
    if (s.edges_to)
        for_each_opcode(&s, SpvOpSwitch, split_switch);
    if (s.detours.count) {
        qsort(s.detours.items, s.detours.count, sizeof(struct detour), compare_detours);
        for_each_opcode(&s, SpvOpPhi, repoint_phi);
    }
    list_free(s.detours);
}

const struct pass pass_split_switch_edges = {
    .summary = "Put a block between a kernel's switch and a phi that several of its cases lead to",
    .applies = is_kernel_with_switch,
    .run = split_switch_edges,
};
