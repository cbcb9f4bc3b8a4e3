#include "cli/evaluate/agreement.h"

#include "cli/common/cli.h"
#include "cli/evaluate/circuit.h"

#include <math.h>

enum {
    FIRST_STRICT_FORMAT = 3,
    CROSSED_LIMIT = 600, /* combinations of edge values */
    RANDOM_VALUES = 128,
    CONSTANT_DRAWS = 200,
    TYPING_LIMIT = 4000, /* of one rule */
};

struct examiner {
    struct random random;
    unsigned typings;
    LIST(uint64_t) taken; /* hashes of instructions that an earlier rule always replaces */
    LIST(uint64_t) taking;
    struct text complaint;
};

static void add_inputs(struct text *text, const struct circuit *circuit, bool is_constant)
{
    list_for_each (each, circuit->inputs) {
        struct spv_shape type = (*each)->type;
        unsigned lanes = is_constant ? 1 : type.lanes;
        type.is_signed = true;
        text_printf(text, "%s%s", each == circuit->inputs.items ? "" : ", ", lanes > 1 ? "(" : "");
        for (unsigned lane = 0; lane < lanes; lane++) {
            text_add(text, lane ? " " : "");
            add_value_text(text, type, (*each)->components[lane].bits);
        }
        text_add(text, lanes > 1 ? ")" : "");
    }
}

static void compare(struct examiner *x, const struct circuit *circuit, const char *what,
                    struct spv_shape type, const struct answer *const *right,
                    const struct answer *const *found)
{
    type.is_signed = true;
    for (unsigned lane = 0; lane < type.lanes && right[lane] && !x->complaint.length; lane++) {
        bool has_value = found[lane] && found[lane]->certainty != ANSWER_UNDEFINED;
        if (!is_promised(right[lane]) || (has_value && answer_allows(right[lane], type, found[lane]->bits)))
            continue;
        struct text *text = &x->complaint;
        text_add(text, "for ");
        add_inputs(text, circuit, circuit->constants);
        text_printf(text, " the replacement%s is ", what);
        if (has_value)
            add_value_text(text, type, found[lane]->bits);
        text_add(text, has_value ? ", not " : "undefined, not ");
        add_answer_text(text, type, right[lane]);
        if (type.lanes > 1)
            text_printf(text, ", in component %u", lane);
    }
}

static void run_and_compare(struct examiner *x, struct circuit *circuit)
{
    circuit_run(circuit);
    const struct wires *matched = &circuit->matched, *condition = &circuit->condition;
    bool is_replaced = !condition->value.kind;
    for (unsigned lane = 0; lane < condition->value.shape.lanes; lane++)
        is_replaced |= condition->first[lane]->bits;
    if (!is_replaced)
        return;
    compare(x, circuit, "", matched->value.shape, matched->first, circuit->replacement.first);
    compare(x, circuit, "'s second result", matched->second_type, matched->second,
            circuit->replacement.second);
}

/* Every combination of the first edge values, and then random ones. Long vectors get only the latter. */
static void try_values(struct examiner *x, struct circuit *circuit)
{
    unsigned lanes = 1, edges = 1;
    list_for_each (input, circuit->inputs)
        lanes = (*input)->type.lanes > lanes ? (*input)->type.lanes : lanes;
    while (edges < 64 && pow(edges + 1, (double)circuit->inputs.count) <= CROSSED_LIMIT)
        edges++;
    unsigned crossed = lanes > 2 ? 0 : (unsigned)pow(edges, (double)circuit->inputs.count);
    for (unsigned first = 0; first < crossed + RANDOM_VALUES && !x->complaint.length; first += lanes) {
        for (unsigned lane = 0; lane < lanes; lane++) {
            unsigned rest = first + lane;
            list_for_each (each, circuit->inputs) {
                struct input *input = *each;
                input->components[lane].bits =
                    first < crossed
                        ? edge_value(input->type, input->purpose, rest % edges)
                        : random_value(&x->random, input->type, input->purpose, first / lanes % 4);
                rest /= edges;
            }
        }
        run_and_compare(x, circuit);
    }
}

/* 0 unless the pattern is one instruction on any operands. */
static uint64_t hash_of_instruction(const struct circuit *circuit, const struct typing *typing)
{
    const struct node *pattern = typing->e.rule->pattern;
    if (typing->count != 1 || circuit->inputs.count != pattern->arg_count || !circuit->gates.count)
        return 0;
    const struct call *call = &circuit->gates.items[0]->call;
    const uint64_t identity[] = {(uintptr_t)call->instruction, call->dialect, call->rounding};
    return hash_bytes(
        hash_bytes(hash_bytes(0, identity, sizeof(identity)), &call->result, sizeof(call->result)),
        call->operands, sizeof(call->operands));
}

static bool is_taken(const struct examiner *x, uint64_t hash)
{
    list_for_each (taken, x->taken)
        if (*taken == hash)
            return true;
    return false;
}

static void examine_in(struct examiner *x, const struct typing *typing, enum dialect dialect)
{
    struct circuit circuit = {.dialect = dialect};
    bool applies = circuit_build(&circuit, typing), asks_about_constants = circuit.asks_about_constants;
    uint64_t hash = hash_of_instruction(&circuit, typing);
    bool is_reached = !hash || !is_taken(x, hash);
    if (is_reached && circuit.coarse)
        text_printf(&x->complaint, "%s may be less exact than the matched instruction must be",
                    circuit.coarse);
    else if (is_reached && applies)
        try_values(x, &circuit);
    if (applies && hash && !circuit.needs_more)
        need_memory(list_push(x->taking, hash));
    circuit_free(&circuit);

    for (unsigned i = 0; is_reached && asks_about_constants && typing->e.result.shape.lanes <= 2 &&
                         i < CONSTANT_DRAWS && !x->complaint.length;
         i++) {
        circuit = (struct circuit){.dialect = dialect, .constants = &x->random};
        if (circuit_build(&circuit, typing))
            run_and_compare(x, &circuit);
        circuit_free(&circuit);
    }
}

static bool examine_typing(void *context, struct typing *typing)
{
    struct examiner *x = context;
    const struct evaluation *e = &typing->e;
    if (e->error[0])
        return true;
    const struct value *first = e->rule->reference == NO_NAME ? &e->result : &e->names[e->rule->reference];
    for (enum dialect dialect = DIALECT_KERNEL;
         dialect <= (first->shape.lanes > 4 ? DIALECT_KERNEL : DIALECT_SHADER); dialect++) {
        examine_in(x, typing, dialect);
        if (x->complaint.length) {
            text_printf(&x->complaint, " (when the rule matches %s of %s in a %s)", e->matched->info->name,
                        type_name(first).text, dialect == DIALECT_KERNEL ? "kernel" : "shader");
            return false;
        }
    }
    return ++x->typings < TYPING_LIMIT;
}

void check_agreement(const struct rule_set *set, struct reporter *reporter)
{
    struct examiner x = {0};
    struct reporter uncounted = *reporter;
    bool is_error = set->format >= FIRST_STRICT_FORMAT;
    unsigned last_line = 0;
    for (const struct rule *rule = set->first; rule && !set->changes_results; rule = rule->next) {
        x.typings = 0;
        rule_for_each_typing(rule, examine_typing, &x);
        if (x.complaint.length && rule->line != last_line)
            report(is_error ? reporter : &uncounted, set->path, last_line = rule->line,
                   "%s%s; if that is meant, say 'changes-results = yes'",
                   is_error ? "" : "warning: ", x.complaint.data);
        list_for_each (hash, x.taking)
            need_memory(list_push(x.taken, *hash));
        list_free(x.taking);
        text_free(&x.complaint);
    }
    list_free(x.taken);
}
