/* Walks a module once, and offers each instruction to the rules that start with its opcode. */
#include "engine/rules/candidates.h"
#include "engine/rules/match.h"
#include "engine/rules/outline.h"
#include "engine/spirv/float_mode.h"
#include "engine/spirv/preamble.h"

#include <stdio.h>
#include <string.h>

enum {
    /* How many sets may rewrite one another's output in a row. */
    CHAIN_LIMIT = 4,
};

struct engine {
    struct spv_builder *b;
    struct candidates candidates;
    const struct spv_range *range, *ranges_end; /* the parts of the module that are left to look at */
    struct outliner *outliner;                  /* NULL when the rules are being applied */
    struct spv_pieces pieces;
    struct rule_use *chain[CHAIN_LIMIT];
    unsigned chain_length;
    /* Of the module's instruction that is being replaced. */
    uint32_t replaced_key;
    struct spv_float_mode float_mode;
};

static bool offer(struct engine *engine, struct spv_inst inst, uint32_t key,
                  const struct decorations *decorations);

/* Without float controls, only some instructions can have a fast-math mode, and it only allows more. */
static bool takes_float_mode(struct engine *engine, struct spv_inst inst, uint32_t key)
{
    return engine->float_mode.is_stated && spv_result(inst) && spv_uses_floats(engine->b, inst) &&
           (key == engine->replaced_key || spv_has_float_controls(engine->b));
}

static void write_site(void *context, const struct site *site)
{
    struct engine *engine = context;
    struct spv_builder *b = engine->b;
    struct spv_inst inst = site->inst;
    uint32_t key = instruction_key(b, inst);
    if (spv_failed(b) || offer(engine, inst, key, &site->decorations))
        return;

    spv_id id = spv_insert(b, b->cursor, spv_opcode(inst), spv_result_type(inst), spv_result(inst),
                           spv_args(inst), spv_arg_count(inst));
    bool is_exact = false;
    for (unsigned i = 0; i < site->decorations.count; i++) {
        struct decoration decoration = site->decorations.items[i];
        if (decoration.kind == SpvDecorationNoContraction)
            is_exact = true;
        else if (decoration.has_operand)
            spv_decorate(b, id, decoration.kind, decoration.operand);
        else
            spv_decorate(b, id, decoration.kind);
    }
    if (is_exact)
        spv_forbid_contraction(b, id, engine->float_mode.flags);
    else if (takes_float_mode(engine, inst, key))
        spv_decorate(b, id, SpvDecorationFPFastMathMode, engine->float_mode.flags);
}

static bool is_in_chain(const struct engine *engine, const struct rule_use *use)
{
    for (unsigned i = 0; i < engine->chain_length; i++)
        if (engine->chain[i] == use)
            return true;
    return engine->chain_length == CHAIN_LIMIT;
}

static void write_replacement(struct engine *engine, struct evaluation *e, struct rule_use *use,
                              struct spv_inst inst, const struct decorations *decorations)
{
    struct spv_builder *b = engine->b;
    if (!decorations) {
        b->cursor = spv_before(b, inst);
        engine->replaced_key = instruction_key(b, inst);
        engine->float_mode = spv_float_mode_of(b, inst);
    }
    e->write = write_site;
    e->inst = inst;
    e->label = spv_result(b->label);
    e->pieces = &engine->pieces;
    e->otherwise = 0;
    engine->chain[engine->chain_length++] = use;
    if (!evaluate_rule(e))
        spv_fail(b, "%s:%u: %s", use->set->path, e->rule->line, e->error);
    engine->chain_length--;

    if (!decorations) {
        remove_operation_decorations(b, spv_result(inst));
        spv_remove(b, inst);
    }
    use->changes++;
}

/* Evaluates a rule that has matched, without writing anything. */
static bool rehearse(struct engine *engine, struct evaluation *e)
{
    e->function = engine->b->function;
    e->context = engine;
    e->write = NULL;
    e->does_not_apply = false;
    e->error[0] = '\0';
    struct value captures[RULE_MAX_NAMES];
    size_t size = e->rule->capture_count * sizeof(*captures);
    memcpy(captures, e->names, size);
    bool applies = e->rule->keeps_instruction ? evaluate_conditions(e) : evaluate_rule(e);
    memcpy(e->names, captures, size);
    return applies;
}

static __attribute__((noinline)) bool try_rules(struct engine *engine, const struct candidate *c,
                                                struct spv_inst inst, const struct decorations *decorations)
{
    struct evaluation e; /* large, so only what matching and evaluating read is set */
    struct rule_use *stuck = NULL, *keeper = NULL;
    char reason[sizeof(stuck->skipped)];

    for (; c; c = candidates_next(engine->b, &engine->candidates, c, inst, c->key)) {
        e.rule = c->rule;
        e.b = engine->b;
        if (c->use == keeper || is_in_chain(engine, c->use) || !match_rule(&e, inst, decorations))
            continue;
        if (!rehearse(engine, &e)) {
            if (e.error[0]) {
                stuck = c->use;
                snprintf(reason, sizeof(reason), "%s (the rule at line %u)", e.error, c->rule->line);
            }
        } else if (c->rule->keeps_instruction) {
            keeper = c->use;
            stuck = stuck == keeper ? NULL : stuck;
        } else {
            if (engine->outliner)
                outline(engine->outliner, &e, inst);
            else
                write_replacement(engine, &e, c->use, inst, decorations);
            c->use->failed |= spv_failed(engine->b) && !decorations;
            return true;
        }
    }
    if (stuck)
        memcpy(stuck->skipped, reason, sizeof(reason));
    return false;
}

/* `decorations` is NULL for an instruction of the module. */
static bool offer(struct engine *engine, struct spv_inst inst, uint32_t key,
                  const struct decorations *decorations)
{
    const struct candidate *first = candidates_next(engine->b, &engine->candidates, NULL, inst, key);
    return first && try_rules(engine, first, inst, decorations);
}

static void visit(void *context, struct spv_inst inst)
{
    struct engine *engine = context;
    ptrdiff_t offset = inst.words - engine->b->module->words;
    while (engine->range < engine->ranges_end && engine->range->end <= offset)
        engine->range++;
    if (engine->range < engine->ranges_end && engine->range->start <= offset)
        offer(engine, inst, instruction_key(engine->b, inst), NULL);
}

static void walk(struct engine *engine, struct rule_use *uses, size_t count)
{
    struct spv_opcodes opcodes = {0};
    if (candidates_list(engine->b, uses, count, &engine->candidates, &opcodes))
        spv_visit(engine->b, &opcodes, visit, engine);
    spv_repoint_phis(engine->b, &engine->pieces);
}

void rules_apply_within(struct spv_builder *b, struct rule_use *uses, size_t count,
                        const struct spv_range *ranges, size_t range_count)
{
    walk(&(struct engine){.b = b, .range = ranges, .ranges_end = ranges + range_count}, uses, count);
}

void rules_apply(struct spv_builder *b, struct rule_use *uses, size_t count)
{
    rules_apply_within(b, uses, count, &(struct spv_range){0, b->module->size}, 1);
}

void rules_outline(struct spv_builder *b, struct rule_use *uses, size_t count)
{
    bool has_long = false;
    for (size_t i = 0; i < count; i++)
        for (const struct rule *rule = uses[i].set->first; rule; rule = rule->next)
            has_long |= rule_is_long(rule, SPV_MAX_LANES) && rule_may_match(rule, b->module);
    struct spv_range all = {0, b->module->size};
    struct outliner outliner = {.uses = uses, .use_count = count};
    if (has_long)
        walk(&(struct engine){.b = b, .range = &all, .ranges_end = &all + 1, .outliner = &outliner}, uses,
             count);
}
