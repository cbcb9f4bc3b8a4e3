#include "engine/rules/typings.h"

enum {
    MAX_CHOICES = 128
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

static struct value assume(struct typing *typing, struct choices *choices, const struct node *node,
                           char operand_kind)
{
    struct evaluation *e = &typing->e;
    struct value value = {.kind = VALUE_NUMBER, .number = node->number};
    if (node->kind == NODE_NAME && e->names[node->name].kind)
        return e->names[node->name];

    if (node->kind == NODE_NAME && operand_kind == 'l') {
        value.number.kind = NUMBER_UNKNOWN;
    } else if (node->kind == NODE_NAME) {
        value = operand_kind == 's' ? (struct value){.kind = VALUE_OPAQUE} : choose_type(e, choices, node);
    } else if (node->kind == NODE_INSTRUCTION) {
        const struct operation *operation = &node->operations[choose(choices, node->operation_count)];
        unsigned place = typing->count;
        typing->count += place < RULE_MAX_PATTERN_INSTRUCTIONS;
        struct value args[RULE_MAX_ARGS];
        for (unsigned i = 0; i < node->arg_count; i++)
            args[i] = assume(typing, choices, node->args[i], spv_operand_kind(operation->info, i));
        struct value given = node->type.kind ? choose_type(e, choices, node) : (struct value){0};
        value = type_instruction(e, node, operation, args, &given);
        e->matched = operation;
        if (place < RULE_MAX_PATTERN_INSTRUCTIONS) {
            typing->operations[place] = operation;
            typing->results[place] = value;
        }
    }
    if (node->name != NO_NAME)
        e->names[node->name] = value;
    return value;
}

bool rule_for_each_typing(const struct rule *rule, bool (*visit)(void *context, struct typing *typing),
                          void *context)
{
    static const uint8_t LANES[] = {1, 2, 3, 4, 8, 16};
    struct choices choices = {0};
    for (unsigned count = 0; count < RULE_MAX_TYPINGS; count++) {
        struct typing typing; /* large, and only the first `count` entries are read */
        typing.e = (struct evaluation){.rule = rule};
        typing.count = 0;
        choices.lanes = LANES[choose(&choices, COUNT_OF(LANES))];
        typing.e.result = assume(&typing, &choices, rule->pattern, 'i');
        if (!visit(context, &typing) || !advance(&choices))
            return true;
    }
    return false;
}
