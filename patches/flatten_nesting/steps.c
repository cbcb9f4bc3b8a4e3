#include "engine/spirv/types.h"
#include "patches/flatten_nesting/flattening.h"

/* The labels of a loop that is written around a flattened loop's steps. */
struct loop {
    uint32_t header;
    spv_id top, again, end;
    struct loop *outer;
};

struct writer {
    struct flattening *f;
    spv_id next, result; /* variables */
    spv_id prologue;     /* the block in which the current step loads what it needs */
    spv_id after;        /* the block after the current step */
    struct loop *loop;
};

static void go_on_in(struct spv_builder *b, spv_id label)
{
    spv_emit(b, SpvOpBranch, 0, label);
    spv_emit_label(b, label);
}

static spv_id is_next(struct writer *w, uint32_t step)
{
    struct spv_builder *b = w->f->b;
    spv_id uint = spv_uint_type(b, 1), next = spv_emit(b, SpvOpLoad, uint, w->next);
    return spv_emit(b, SpvOpIEqual, spv_bool_like(b, uint), next, spv_uint(b, step));
}

static void open_loop(struct writer *w, uint32_t header)
{
    struct spv_builder *b = w->f->b;
    struct loop *loop = spv_alloc(b, 1, sizeof(*loop));
    if (!loop)
        return;
    *loop = (struct loop){.header = header, .top = spv_new_id(b), .outer = w->loop};
    loop->again = spv_new_id(b);
    loop->end = spv_new_id(b);
    w->loop = loop;
    go_on_in(b, loop->top);
    spv_emit(b, SpvOpLoopMerge, 0, loop->end, loop->again, SpvLoopControlDontUnrollMask);
    go_on_in(b, spv_new_id(b));
}

static void close_loop(struct writer *w)
{
    struct spv_builder *b = w->f->b;
    go_on_in(b, w->loop->again);
    spv_id goes_round = is_next(w, w->loop->header);
    spv_emit(b, SpvOpBranchConditional, 0, goes_round, w->loop->top, w->loop->end);
    spv_emit_label(b, w->loop->end);
    w->loop = w->loop->outer;
}

static void open_step(struct writer *w, uint32_t step)
{
    struct flattening *f = w->f;
    struct spv_builder *b = f->b;
    const struct spv_placed_block *first = &f->structure.blocks[step];
    while (w->loop && f->blocks[w->loop->header].loop_end <= step)
        close_loop(w);
    if (f->blocks[step].loop_end)
        open_loop(w, step);

    spv_id is_taken = is_next(w, step);
    w->prologue = spv_new_id(b);
    /* As selects, each step would use the one before twice, and Mesa 22.3 walks such chains with no memory.
     */
    spv_emit(b, SpvOpSelectionMerge, 0, w->after, SpvSelectionControlDontFlattenMask);
    spv_emit(b, SpvOpBranchConditional, 0, is_taken, w->prologue, w->after);
    spv_emit_label(b, w->prologue);
    for (uint32_t block = step; block < f->function->first_dead && f->blocks[block].step == step; block++)
        flatten_import(f, block);
    spv_for_each_in (inst, spv_next(first->block.label), first->block.terminator) {
        struct value_plan *phi = flatten_value(f, spv_result(inst));
        if (spv_opcode(inst) == SpvOpPhi)
            phi->copy = spv_emit(b, SpvOpLoad, spv_result_type(inst), phi->phi_variable);
    }
    spv_emit(b, SpvOpBranch, 0, spv_result(first->block.label));
}

/* It keeps the entries of the edges that are still there. */
static void write_phi(struct writer *w, struct spv_inst phi)
{
    struct flattening *f = w->f;
    const struct value_plan *value = flatten_value(f, spv_result(phi));
    uint32_t *args = spv_alloc(f->b, spv_arg_count(phi) + 2, sizeof(uint32_t)), count = 0;
    if (!args)
        return;
    if (value->phi_variable) {
        args[count++] = value->copy;
        args[count++] = w->prologue;
    }
    for (uint32_t i = 0; i + 1 < spv_arg_count(phi); i += 2) {
        if (f->blocks[spv_block_number(f->b, &f->structure, spv_arg(phi, i + 1))].is_kept) {
            args[count++] = flatten_name(f, spv_arg(phi, i));
            args[count++] = spv_arg(phi, i + 1);
        }
    }
    spv_insert(f->b, f->b->cursor, SpvOpPhi, spv_result_type(phi), spv_result(phi), args, count);
}

static spv_id step_of_target(struct flattening *f, uint32_t from, uint32_t index)
{
    uint32_t to = spv_target_block(f->b, &f->structure, f->structure.blocks[from].block.terminator, index);
    if (f->blocks[to].step != to || (to <= from && from >= f->blocks[to].loop_end))
        spv_fail(f->b, "its control flow is not structured");
    return spv_uint(f->b, to);
}

static spv_id choose_next(struct flattening *f, uint32_t from, struct spv_inst branch)
{
    struct spv_builder *b = f->b;
    spv_id uint = spv_uint_type(b, 1), next = step_of_target(f, from, 0);
    for (uint32_t i = 1; i < spv_target_count(b, branch); i++) {
        spv_id other = step_of_target(f, from, i);
        if (spv_opcode(branch) == SpvOpSwitch) {
            spv_id is_other = spv_emit_is_case(b, branch, flatten_name(f, spv_arg(branch, 0)), i);
            next = spv_emit(b, SpvOpSelect, uint, is_other, other, next);
        } else {
            next = spv_emit(b, SpvOpSelect, uint, flatten_name(f, spv_arg(branch, 0)), next, other);
        }
    }
    return next;
}

static void close_step(struct writer *w, uint32_t last)
{
    struct flattening *f = w->f;
    struct spv_builder *b = f->b;
    struct spv_inst terminator = f->structure.blocks[last].block.terminator;
    uint32_t opcode = spv_opcode(terminator);
    if (opcode == SpvOpReturnValue)
        spv_emit(b, SpvOpStore, 0, w->result, flatten_name(f, spv_arg(terminator, 0)));

    if (spv_target_count(b, terminator)) {
        spv_id next = choose_next(f, last, terminator);
        spv_emit(b, SpvOpStore, 0, w->next, next);
    } else if (opcode == SpvOpReturn || opcode == SpvOpReturnValue || opcode == SpvOpUnreachable) {
        spv_emit(b, SpvOpStore, 0, w->next, spv_uint(b, 0));
    } else {
        flatten_copy(f, terminator, 0);
        spv_emit_label(b, w->after);
        return;
    }
    go_on_in(b, w->after);
}

static void write_block(struct writer *w, uint32_t number)
{
    struct flattening *f = w->f;
    struct spv_block block = f->structure.blocks[number].block;
    if (f->blocks[number].step == number) {
        f->step = number;
        w->after = spv_new_id(f->b);
        if (number != f->function->first)
            open_step(w, number);
    }
    if (number != f->function->first)
        spv_emit_label(f->b, spv_result(block.label));

    spv_for_each_in (inst, spv_next(block.label), block.terminator) {
        if (spv_opcode(inst) == SpvOpPhi)
            write_phi(w, inst);
        else if (inst.words != block.merge.words)
            flatten_copy(f, inst, spv_result(inst));
    }
    flatten_export(f, number);
    if (!f->blocks[number].is_kept) {
        close_step(w, number);
        return;
    }
    if (spv_exists(block.merge))
        flatten_copy(f, block.merge, 0);
    flatten_copy(f, block.terminator, 0);
}

/* Names and decorations may refer to its ids, so it stays, cut off from the rest. */
static void write_dead_block(struct flattening *f, struct spv_block block)
{
    spv_emit_label(f->b, spv_result(block.label));
    spv_for_each_in (inst, spv_next(block.label), block.terminator) {
        if (spv_opcode(inst) == SpvOpPhi)
            spv_insert(f->b, f->b->cursor, SpvOpUndef, spv_result_type(inst), spv_result(inst), NULL, 0);
        else if (inst.words != block.merge.words)
            flatten_copy(f, inst, spv_result(inst));
    }
    spv_emit_bare(f->b, SpvOpUnreachable, 0);
}

void flatten_function(struct flattening *f)
{
    struct spv_builder *b = f->b;
    const struct spv_placed_function *function = f->function;
    spv_id type = spv_result_type(function->start);
    struct writer w = {.f = f, .next = flatten_variable(f, spv_uint_type(b, 1))};
    w.result = spv_opcode(spv_def(b, type)) == SpvOpTypeVoid ? 0 : flatten_variable(f, type);
    flatten_find_crossings(f);

    struct spv_inst body = spv_next(f->structure.blocks[function->first].block.label);
    b->cursor = spv_before(b, body);
    for (uint32_t number = function->first; number < function->first_dead && !spv_failed(b); number++)
        write_block(&w, number);
    while (w.loop)
        close_loop(&w);
    if (w.result) {
        spv_id result = spv_emit(b, SpvOpLoad, type, w.result);
        spv_emit(b, SpvOpReturnValue, 0, result);
    } else {
        spv_emit_bare(b, SpvOpReturn, 0);
    }

    f->step = function->first;
    for (uint32_t number = function->first_dead; number < function->past_last; number++)
        write_dead_block(f, f->structure.blocks[number].block);
    spv_for_each_in (inst, body, function->end)
        spv_remove(b, inst);
}
