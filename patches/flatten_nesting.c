/* llvmpipe keeps 80 nested conditions, and ignores those inside them. It counts after Mesa has inlined every
 * call, and has put whatever follows an early return or `continue` into an `else`. This estimates that depth,
 * and flattens each function that comes near it. */
#include "patches/flatten_nesting/flattening.h"
#include "patches/pass.h"

enum {
    DRIVER_DEPTH = 80,
    /* The driver adds conditions of its own. */
    DEEPEST = 64,
    /* Constructs up to this depth stay whole in a flattened function, so that its inner loops keep their
     * speed. */
    DEEPEST_KEPT = 16,
};

/* For each block. Entry 0 stands for the function, as the construct around all. */
struct measure {
    uint32_t depth;      /* of the conditions around it */
    uint32_t call_depth; /* of the deepest function that it calls */
    uint32_t earliest_source;
    bool starts_arm;

    /* For a header, about its construct. */
    uint32_t arm_depth, deepest;
    uint32_t farthest; /* of the blocks that it branches to; a return is farthest of all */
    bool arm_has_left;
    bool can_be_kept;
};

struct estimate {
    struct flattening f;
    struct measure *blocks;
    uint32_t *kernel_depths;     /* for each block; NULL in a shader */
    LIST(struct spv_edge) calls; /* from a function to a block that calls it */
};

static uint32_t larger(uint32_t a, uint32_t b)
{
    return a > b ? a : b;
}

static void note_reach(struct estimate *e, uint32_t header, uint32_t target)
{
    e->blocks[header].farthest = larger(e->blocks[header].farthest, target);
    e->blocks[header].arm_has_left |= target > e->f.structure.blocks[header].merge;
}

static bool is_left_early(const struct estimate *e, uint32_t header)
{
    return e->blocks[header].farthest > e->f.structure.blocks[header].merge;
}

static void measure_branch(struct estimate *e, uint32_t number, uint32_t header)
{
    const struct spv_placed_block *placed = &e->f.structure.blocks[number];
    struct spv_inst terminator = placed->block.terminator;
    uint32_t opcode = spv_opcode(terminator);
    if (opcode == SpvOpReturn || opcode == SpvOpReturnValue || opcode == SpvOpUnreachable)
        note_reach(e, header, UINT32_MAX);
    for (uint32_t i = 0; i < spv_target_count(e->f.b, terminator); i++) {
        uint32_t to = spv_target_block(e->f.b, &e->f.structure, terminator, i);
        note_reach(e, header, to);
        e->blocks[to].starts_arm |= placed->merge && !spv_is_loop(placed) && to < placed->merge;
        if (!e->blocks[to].earliest_source)
            e->blocks[to].earliest_source = number;
    }
}

/* Returns the depth of the function's deepest condition. */
static uint32_t measure_function(struct estimate *e)
{
    const struct spv_placed_block *blocks = e->f.structure.blocks;
    e->blocks[0] = (struct measure){0};
    for (uint32_t number = e->f.function->first, open = 0, depth = 0; number < e->f.function->first_dead;
         number++) {
        for (; open != blocks[number].parent; open = blocks[open].parent) {
            struct measure *outer = &e->blocks[blocks[open].parent];
            outer->deepest = larger(outer->deepest, e->blocks[open].deepest);
            note_reach(e, blocks[open].parent, e->blocks[open].farthest);
            depth = e->blocks[open].depth + is_left_early(e, open);
        }
        struct measure *own = &e->blocks[number], *around = &e->blocks[open];
        if (own->starts_arm && open) {
            /* A switch's cases follow each other, so one that leaves puts the others in an `else`. */
            around->arm_depth +=
                around->arm_has_left && spv_opcode(blocks[open].block.terminator) == SpvOpSwitch;
            around->arm_has_left = false;
            depth = around->arm_depth;
        }

        own->depth = depth;
        open = blocks[number].merge ? number : open;
        uint32_t opcode = spv_opcode(blocks[number].block.terminator);
        own->arm_depth = depth += opcode == SpvOpSwitch ? 2 : opcode == SpvOpBranchConditional;
        e->blocks[open].deepest =
            larger(e->blocks[open].deepest, larger(depth, own->depth + own->call_depth));
        measure_branch(e, number, open);
    }
    return e->blocks[0].deepest;
}

static void find_what_can_be_kept(struct estimate *e)
{
    for (uint32_t number = e->f.function->first_dead; number-- > e->f.function->first;) {
        uint32_t merge = e->f.structure.blocks[number].merge;
        struct measure *own = &e->blocks[number];
        /* The merge block will be in the same step, so nothing else may lead to it. */
        uint32_t source = e->blocks[merge].earliest_source;
        own->can_be_kept = merge && !is_left_early(e, number) && own->deepest - own->depth <= DEEPEST_KEPT &&
                           (!source || source >= number) &&
                           (!spv_is_loop(&e->f.structure.blocks[merge]) || e->blocks[merge].can_be_kept);
    }
}

/* Returns the depth that the function would then have. */
static uint32_t plan_steps(struct estimate *e)
{
    find_what_can_be_kept(e);
    uint32_t deepest = 0;
    for (uint32_t number = e->f.function->first, kept_to = 0, step = 0; number < e->f.function->first_dead;
         number++) {
        const struct measure *own = &e->blocks[number];
        step = number > kept_to ? number : step;
        if (number >= kept_to) {
            kept_to = own->can_be_kept ? e->f.structure.blocks[number].merge : 0;
            uint32_t inside = own->can_be_kept ? own->deepest - own->depth : own->call_depth;
            deepest = larger(deepest, inside + (step != e->f.function->first));
        }
        const struct spv_placed_block *placed = &e->f.structure.blocks[number];
        bool is_kept = number < kept_to;
        e->f.blocks[number] =
            (struct block_plan){.step = step,
                                .loop_end = spv_is_loop(placed) && !is_kept ? placed->merge : 0,
                                .is_kept = is_kept};
    }
    return deepest;
}

static uint32_t measure_kernel(const struct estimate *e, bool as_flat)
{
    uint32_t deepest = 0;
    for (uint32_t number = e->f.function->first; number < e->f.function->first_dead; number++)
        deepest = larger(deepest, (as_flat ? 1 : e->kernel_depths[number]) + e->blocks[number].call_depth);
    return deepest;
}

static uint32_t settle_function(struct estimate *e, uint32_t function)
{
    struct flattening *f = &e->f;
    f->function = &f->structure.functions[function];
    uint32_t depth = e->kernel_depths ? measure_kernel(e, false) : measure_function(e);
    if (depth <= DEEPEST)
        return depth;
    if (!f->blocks) {
        f->blocks = spv_alloc(f->b, f->structure.block_count, sizeof(*f->blocks));
        f->values = spv_alloc(f->b, spv_slot_count(f->b), sizeof(*f->values));
    }
    if (spv_failed(f->b))
        return depth;
    uint32_t flat_depth = e->kernel_depths ? measure_kernel(e, true) : plan_steps(e);
    if (flat_depth >= depth)
        return depth;
    if (e->kernel_depths)
        flatten_plan_kernel(f);
    if (!spv_failed(f->b))
        flatten_function(f);
    return flat_depth;
}

static void note_call(void *context, struct spv_inst call)
{
    struct estimate *e = context;
    struct spv_builder *b = e->f.b;
    struct spv_edge edge = {spv_function_number(b, &e->f.structure, spv_arg(call, 0)),
                            spv_block_number(b, &e->f.structure, spv_result(b->label))};
    if (edge.from < e->f.structure.function_count && edge.to && !list_push(e->calls, edge))
        spv_fail_memory(b);
}

static void suspect_entry_points(struct spv_builder *b, struct spv_inst function)
{
    spv_for_each_in (inst, spv_begin(b->module), spv_after_modes(b->module))
        if (spv_opcode(inst) == SpvOpEntryPoint && spv_arg(inst, 1) == spv_result(function))
            words_add_once(&b->suspects, spv_string_arg(inst, 2));
}

/* Each comes after all that it calls. */
static void settle_functions(struct estimate *e)
{
    struct spv_builder *b = e->f.b;
    const struct spv_structure *s = &e->f.structure;
    uint32_t *waits_for = spv_alloc(b, s->function_count, sizeof(uint32_t));
    uint32_t *ready = spv_alloc(b, s->function_count, sizeof(uint32_t)), count = 0;
    struct spv_graph callers;
    if (!spv_graph_build(b, &callers, s->function_count, e->calls.items, e->calls.count, false) ||
        spv_failed(b))
        return;
    list_for_each (call, e->calls)
        waits_for[s->blocks[call->to].function]++;
    for (uint32_t function = 0; function < s->function_count; function++)
        if (!waits_for[function])
            ready[count++] = function;

    while (count && !spv_failed(b)) {
        uint32_t function = ready[--count], depth = settle_function(e, function);
        if (depth >= DRIVER_DEPTH)
            suspect_entry_points(b, s->functions[function].start);
        for (uint32_t edge = callers.starts[function]; edge < callers.starts[function + 1]; edge++) {
            uint32_t block = callers.targets[edge];
            e->blocks[block].call_depth = larger(e->blocks[block].call_depth, depth);
            if (!--waits_for[s->blocks[block].function])
                ready[count++] = s->blocks[block].function;
        }
    }
}

static void flatten_nesting(struct spv_builder *b)
{
    struct estimate e = {.f.b = b};
    if (!spv_structure_build(b, &e.f.structure))
        return;
    e.blocks = spv_alloc(b, e.f.structure.block_count, sizeof(*e.blocks));
    if (b->module->is_kernel) {
        e.kernel_depths = spv_alloc(b, e.f.structure.block_count, sizeof(uint32_t));
        flatten_measure_kernel(&e.f, e.kernel_depths);
    }
    if (spv_has_opcode(b->module, SpvOpFunctionCall))
        spv_visit(b, &(struct spv_opcodes){.has[SpvOpFunctionCall] = true}, note_call, &e);
    settle_functions(&e);
    list_free(e.calls);
}

static bool may_nest_deep(const struct spv_module *module)
{
    return module->decision_count > DEEPEST;
}

const struct pass pass_flatten_nesting = {
    .summary = "Turn a function that nests more than 64 conditions into a row of guarded steps",
    .applies = may_nest_deep,
    .run = flatten_nesting,
};
