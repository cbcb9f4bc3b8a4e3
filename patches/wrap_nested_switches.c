/* Each switch of a function that nests switches goes into an `if (true)`. The `if` takes over the switch's
 * header and merge block. Its other side is unreachable, so what dominated the merge block still does. */
#include "engine/spirv/structure.h"
#include "patches/pass.h"

/* For each block. */
struct wrapping {
    spv_id new_header, new_merge; /* of its switch */
    uint32_t merges;              /* the wrapped switch whose merge block it was */
    bool is_in_switch;
};

struct wrapper {
    struct spv_builder *b;
    struct spv_structure s;
    struct wrapping *blocks;
};

static bool is_switch(const struct wrapper *w, uint32_t number)
{
    return w->s.blocks[number].merge && spv_opcode(w->s.blocks[number].block.terminator) == SpvOpSwitch;
}

static bool nests_switches(struct wrapper *w, const struct spv_placed_function *function)
{
    for (uint32_t i = function->first; i < function->first_dead; i++) {
        bool is_inside = w->blocks[w->s.blocks[i].parent].is_in_switch;
        if (is_inside && is_switch(w, i))
            return true;
        w->blocks[i].is_in_switch = is_inside || is_switch(w, i);
    }
    return false;
}

/* Whether this edge leaves a wrapped switch for its merge block. */
static bool is_break(const struct wrapper *w, uint32_t from, uint32_t to)
{
    return w->blocks[to].merges && from >= w->blocks[to].merges && from < to;
}

static void redirect_breaks(struct wrapper *w, uint32_t from)
{
    struct spv_inst terminator = w->s.blocks[from].block.terminator;
    uint32_t *args = NULL;
    for (uint32_t i = 0; i < spv_target_count(w->b, terminator); i++) {
        uint32_t to = spv_target_block(w->b, &w->s, terminator, i);
        if (is_break(w, from, to) && (args || (args = spv_modify(w->b, terminator, 0))))
            args[spv_target_arg(w->b, terminator, i)] = w->blocks[w->blocks[to].merges].new_merge;
    }
}

/* The entries of breaks move to a phi at the cursor, in the switch's new merge block. */
static void repoint_phi(struct wrapper *w, struct spv_inst phi, uint32_t number)
{
    uint32_t *stay = spv_alloc(w->b, spv_arg_count(phi) + 2, sizeof(uint32_t)), stay_count = 0;
    uint32_t *move = spv_alloc(w->b, spv_arg_count(phi), sizeof(uint32_t)), move_count = 0;
    if (!stay || !move)
        return;
    for (uint32_t i = 0; i + 1 < spv_arg_count(phi); i += 2) {
        uint32_t from = spv_block_number(w->b, &w->s, spv_arg(phi, i + 1));
        bool moves = is_break(w, from, number);
        uint32_t *entry = moves ? move + move_count : stay + stay_count;
        *(moves ? &move_count : &stay_count) += 2;
        entry[0] = spv_arg(phi, i);
        entry[1] = w->blocks[from].new_header ? w->blocks[from].new_header : spv_arg(phi, i + 1);
    }
    if (w->blocks[number].merges) {
        stay[stay_count++] = spv_insert(w->b, w->b->cursor, move_count ? SpvOpPhi : SpvOpUndef,
                                        spv_result_type(phi), 0, move, move_count);
        stay[stay_count++] = w->blocks[w->blocks[number].merges].new_merge;
    }
    spv_replace_words(w->b, phi, SpvOpPhi, stay, stay_count);
}

static void wrap_header(struct wrapper *w, uint32_t number)
{
    struct spv_builder *b = w->b;
    struct spv_inst merge = w->s.blocks[number].block.merge;
    spv_id never = spv_new_id(b), always = spv_splat(b, spv_bool_type(b), 1);
    b->cursor = spv_before(b, merge);
    spv_emit(b, SpvOpSelectionMerge, 0, spv_arg(merge, 0), SpvSelectionControlMaskNone);
    spv_emit(b, SpvOpBranchConditional, 0, always, w->blocks[number].new_header, never);
    spv_emit_label(b, never);
    spv_emit_bare(b, SpvOpUnreachable, 0);
    spv_emit_label(b, w->blocks[number].new_header);
    spv_replace(b, merge, SpvOpSelectionMerge, w->blocks[number].new_merge, spv_arg(merge, 1));
}

static void wrap_block(struct wrapper *w, uint32_t number)
{
    struct spv_builder *b = w->b;
    struct spv_block block = w->s.blocks[number].block;
    uint32_t header = w->blocks[number].merges;
    b->cursor = spv_before(b, block.label);
    if (header)
        spv_emit_label(b, w->blocks[header].new_merge);
    spv_for_each_in (inst, spv_next(block.label), block.terminator)
        if (spv_opcode(inst) == SpvOpPhi)
            repoint_phi(w, inst, number);
    if (header)
        spv_emit(b, SpvOpBranch, 0, spv_result(block.label));
    if (w->blocks[number].new_header)
        wrap_header(w, number);
    redirect_breaks(w, number);
}

static void wrap_function(struct wrapper *w, const struct spv_placed_function *function)
{
    for (uint32_t i = function->first; i < function->first_dead; i++) {
        if (is_switch(w, i)) {
            w->blocks[i].new_header = spv_new_id(w->b);
            w->blocks[i].new_merge = spv_new_id(w->b);
            w->blocks[w->s.blocks[i].merge].merges = i;
        }
    }
    for (uint32_t i = function->first; i < function->first_dead; i++)
        wrap_block(w, i);
}

static void wrap_nested_switches(struct spv_builder *b)
{
    struct wrapper w = {.b = b};
    w.blocks = spv_structure_build(b, &w.s) ? spv_alloc(b, w.s.block_count, sizeof(*w.blocks)) : NULL;
    for (uint32_t i = 0; w.blocks && i < w.s.function_count; i++)
        if (nests_switches(&w, &w.s.functions[i]))
            wrap_function(&w, &w.s.functions[i]);
}

static bool is_shader_with_switch(const struct spv_module *module)
{
    return !module->is_kernel && spv_has_opcode(module, SpvOpSwitch);
}

const struct pass pass_wrap_nested_switches = {
    .summary = "Put each switch into an if (true), in a shader's function that nests switches",
    .applies = is_shader_with_switch,
    .run = wrap_nested_switches,
};
