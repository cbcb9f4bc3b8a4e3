/* Walks a module once, and offers each instruction to the rules that start with its opcode. */
#include "engine/rules/match.h"
#include "engine/rules/signature.h"
#include "engine/spirv/float_mode.h"
#include "engine/spirv/preamble.h"

#include <stdio.h>
#include <string.h>

enum {
    BUCKETS = 1024,
    /* How many sets may rewrite one another's output in a row. */
    CHAIN_LIMIT = 4,
};

/* A pattern's first constant operand. Most instructions can be turned away by one look at that. */
struct sieve {
    bool exists;
    uint8_t arg;
    uint8_t low_byte; /* if it is an integer */
};

struct candidate {
    uint32_t key;
    struct sieve sieve;
    const struct rule *rule;
    struct rule_use *use;
    struct candidate *next; /* in its bucket, in the order of the files */
};

struct engine {
    struct spv_builder *b;
    struct spv_inst function;
    spv_id label;
    struct spv_pieces pieces;
    struct candidate *candidates;
    uint16_t buckets[BUCKETS]; /* an index into `candidates`, plus 1 */
    struct rule_use *chain[CHAIN_LIMIT];
    unsigned chain_length;
    /* Of the module's instruction that is being replaced. */
    uint32_t replaced_key;
    struct spv_float_mode float_mode;
};

static bool offer(struct engine *engine, struct spv_inst inst, uint32_t key,
                  const struct decorations *decorations);

static uint32_t bucket_of(uint32_t key)
{
    return (key + (key >> 16) * 400) % BUCKETS;
}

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
    /* The rehearsal has changed the names, so bind them again. */
    match_rule(e, inst, decorations);
    e->write = write_site;
    e->inst = inst;
    e->label = engine->label;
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

static struct sieve sieve_of(const struct node *pattern, const struct spv_op_info *info)
{
    for (unsigned i = 0; i < pattern->arg_count; i++)
        if (pattern->args[i]->kind == NODE_NUMBER && spv_operand_kind(info, i) != 'l')
            return (struct sieve){true, (uint8_t)(info->set == SPV_SET_CORE ? i : i + 2),
                                  (uint8_t)pattern->args[i]->number.integer};
    return (struct sieve){0};
}

static bool passes_sieve(struct spv_builder *b, struct sieve sieve, struct spv_inst inst)
{
    if (!sieve.exists)
        return true;
    struct spv_inst operand = spv_def(b, spv_arg(inst, sieve.arg));
    if (spv_opcode(operand) != SpvOpConstant)
        return (spv_opcode(operand) >= SpvOpConstantTrue && spv_opcode(operand) <= SpvOpConstantNull) ||
               spv_opcode(operand) == SpvOpCompositeConstruct;
    return (uint8_t)spv_word(operand, 3) == sieve.low_byte ||
           spv_opcode(spv_def(b, spv_word(operand, 1))) != SpvOpTypeInt;
}

/* `decorations` is NULL for an instruction of the module. */
static bool offer(struct engine *engine, struct spv_inst inst, uint32_t key,
                  const struct decorations *decorations)
{
    uint16_t first = engine->buckets[bucket_of(key)];
    struct evaluation e; /* large, so only what matching and evaluating read is set */
    struct rule_use *stuck = NULL;
    char reason[sizeof(stuck->skipped)];

    for (struct candidate *c = first ? &engine->candidates[first - 1] : NULL; c; c = c->next) {
        if (c->key != key || !passes_sieve(engine->b, c->sieve, inst) || is_in_chain(engine, c->use))
            continue;
        e.rule = c->rule;
        e.b = engine->b;
        if (!match_rule(&e, inst, decorations))
            continue;

        e.function = engine->function;
        e.context = engine;
        e.write = NULL;
        e.does_not_apply = false;
        e.error[0] = '\0';
        if (evaluate_rule(&e)) {
            write_replacement(engine, &e, c->use, inst, decorations);
            c->use->failed |= spv_failed(engine->b) && !decorations;
            return true;
        }
        if (e.error[0]) {
            stuck = c->use;
            snprintf(reason, sizeof(reason), "%s (the rule at line %u)", e.error, c->rule->line);
        }
    }
    if (stuck)
        memcpy(stuck->skipped, reason, sizeof(reason));
    return false;
}

bool rules_may_match(const struct rule_set *set, const struct spv_module *module)
{
    for (const struct rule *rule = set->first; rule; rule = rule->next) {
        for (unsigned i = 0; i < rule->pattern->operation_count; i++) {
            const struct spv_op_info *info = rule->pattern->operations[i].info;
            if (spv_has_opcode(module, info->set == SPV_SET_CORE ? info->opcode : SpvOpExtInst))
                return true;
        }
    }
    return false;
}

/* Counts the candidates, and stores them if there is a place. */
static size_t list_candidates(struct rule_use *uses, size_t use_count, struct candidate *candidates)
{
    size_t count = 0;
    for (size_t use = 0; use < use_count; use++) {
        for (const struct rule *rule = uses[use].set->first; rule; rule = rule->next) {
            for (unsigned i = 0; i < rule->pattern->operation_count; i++, count++) {
                const struct spv_op_info *info = rule->pattern->operations[i].info;
                if (candidates)
                    candidates[count] =
                        (struct candidate){operation_key(info->set, info->opcode),
                                           sieve_of(rule->pattern, info), rule, &uses[use], NULL};
            }
        }
    }
    return count;
}

static bool prepare(struct engine *engine, struct rule_use *uses, size_t use_count)
{
    size_t count = list_candidates(uses, use_count, NULL);
    if (count >= UINT16_MAX)
        spv_fail(engine->b, "more than the limit of %d rules are on", UINT16_MAX - 1);
    engine->candidates = spv_alloc(engine->b, count, sizeof(struct candidate));
    if (!engine->candidates)
        return false;

    list_candidates(uses, use_count, engine->candidates);
    for (size_t i = count; i-- > 0;) {
        uint16_t *first = &engine->buckets[bucket_of(engine->candidates[i].key)];
        engine->candidates[i].next = *first ? &engine->candidates[*first - 1] : NULL;
        *first = (uint16_t)(i + 1);
    }
    return true;
}

void rules_apply(struct spv_builder *b, struct rule_use *uses, size_t count)
{
    struct engine engine = {.b = b, .function = SPV_NO_INST};
    if (!prepare(&engine, uses, count))
        return;

    spv_for_each_in (inst, spv_functions(b->module), spv_end(b->module)) {
        uint32_t key = spv_opcode(inst);
        if (key == SpvOpFunction)
            engine.function = inst;
        else if (key == SpvOpLabel)
            engine.label = spv_result(inst);
        else if (key == SpvOpExtInst)
            key = instruction_key(b, inst);
        if (engine.buckets[bucket_of(key)] && offer(&engine, inst, key, NULL) && spv_failed(b))
            return;
    }
    spv_repoint_phis(b, &engine.pieces);
}
