/* Type-checks a rule by trying it on every combination of types that its pattern allows. */
#include "engine/rules/match.h"

enum {
    MAX_CHOICES = 128,
    MAX_COMBINATIONS = 200000,
};

/* An odometer: one wheel for each place where the pattern allows several things, in the order they are met.
 */
struct choices {
    uint8_t chosen[MAX_CHOICES], options[MAX_CHOICES];
    unsigned count;
    uint8_t lanes;
};

static unsigned choose(struct choices *choices, unsigned options)
{
    if (choices->count == MAX_CHOICES || options < 2)
        return 0;
    choices->options[choices->count] = (uint8_t)options;
    return choices->chosen[choices->count++];
}

static bool advance(struct choices *choices)
{
    while (choices->count) {
        unsigned last = --choices->count;
        if (++choices->chosen[last] < choices->options[last]) {
            choices->count = 0;
            return true;
        }
        choices->chosen[last] = 0;
    }
    return false;
}

static struct value choose_type(struct evaluation *e, struct choices *choices, const struct node *node)
{
    struct type_spec type = node->type;
    if (type.kind == TYPE_ANY)
        return (struct value){.kind = VALUE_OPAQUE};
    if (type.kind != TYPE_SCALARS) {
        uint8_t model = type.kind == TYPE_OF_NAME ? type.name : e->rule->reference;
        if (model != NO_NAME && e->names[model].kind == VALUE_TYPED)
            return e->names[model];
        evaluation_error(e, node, "a name needs a type here, as in 'x: int'");
        return (struct value){0};
    }

    unsigned scalars = type.scalars;
    for (unsigned skip = choose(choices, (unsigned)__builtin_popcount(scalars)); skip; skip--)
        scalars &= scalars - 1;
    struct value value = {.kind = VALUE_TYPED, .shape = RULE_SCALARS[__builtin_ctz(scalars)]};
    value.shape.lanes = type.lanes ? type.lanes : choices->lanes;
    return value;
}

static struct value assume(struct evaluation *e, struct choices *choices, const struct node *node,
                           char operand_kind)
{
    struct value value = {.kind = VALUE_NUMBER, .number = node->number};
    if (node->kind == NODE_NAME && e->names[node->name].kind)
        return e->names[node->name];

    if (node->kind == NODE_NAME && operand_kind == 'l') {
        value.number.kind = NUMBER_UNKNOWN;
    } else if (node->kind == NODE_NAME) {
        value = operand_kind == 's' ? (struct value){.kind = VALUE_OPAQUE} : choose_type(e, choices, node);
    } else if (node->kind == NODE_INSTRUCTION) {
        const struct operation *operation = &node->operations[choose(choices, node->operation_count)];
        struct value args[RULE_MAX_ARGS];
        for (unsigned i = 0; i < node->arg_count; i++)
            args[i] = assume(e, choices, node->args[i], spv_operand_kind(operation->info, i));
        struct value given = node->type.kind ? choose_type(e, choices, node) : (struct value){0};
        value = type_instruction(e, node, operation, args, &given);
        e->matched = operation;
    }
    if (node->name != NO_NAME)
        e->names[node->name] = value;
    return value;
}

static void check_rule(const struct rule *rule, const char *path, struct reporter *reporter)
{
    static const uint8_t LANES[] = {1, 2, 3, 4, 8, 16};
    struct choices choices = {0};
    struct evaluation impossible = {0};
    bool applies = false, is_possible = false;
    unsigned combinations = 0;
    do {
        struct evaluation e = {.rule = rule};
        choices.lanes = LANES[choose(&choices, COUNT_OF(LANES))];
        e.result = assume(&e, &choices, rule->pattern, 'i');
        /* No valid module has an instruction with these types. */
        if (e.error[0]) {
            impossible = impossible.error[0] ? impossible : e;
            continue;
        }

        struct type_name type = type_name(rule->reference == NO_NAME ? &e.result : &e.names[rule->reference]);
        is_possible = true;
        applies |= evaluate_rule(&e);
        if (e.error[0]) {
            report(reporter, path, e.error_line, "%s (when the rule matches %s)", e.error, type.text);
            return;
        }
    } while (++combinations < MAX_COMBINATIONS && advance(&choices));

    if (combinations == MAX_COMBINATIONS)
        report(reporter, path, rule->line,
               "the pattern allows more than the limit of %d combinations of types", MAX_COMBINATIONS);
    else if (!is_possible)
        report(reporter, path, impossible.error_line, "the pattern can never match: %s", impossible.error);
    else if (!applies)
        report(reporter, path, rule->line, "the rule's conditions are never met");
}

void rules_check(const struct rule_set *set, struct reporter *reporter)
{
    for (const struct rule *rule = set->first; rule; rule = rule->next)
        check_rule(rule, set->path, reporter);
}
