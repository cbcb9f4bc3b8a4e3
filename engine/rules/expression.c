/* Parses patterns, and the expressions of `let`, `where` and `replace`. */
#include "engine/rules/parser.h"
#include "engine/rules/signature.h"

#include <math.h>
#include <string.h>

const struct spv_shape RULE_SCALARS[RULE_SCALAR_COUNT] = {
    {SPV_BOOL, 1, 1, false}, {SPV_INT, 8, 1, false},    {SPV_INT, 16, 1, false},   {SPV_INT, 32, 1, false},
    {SPV_INT, 64, 1, false}, {SPV_FLOAT, 16, 1, false}, {SPV_FLOAT, 32, 1, false}, {SPV_FLOAT, 64, 1, false},
};

static const struct scalar_name {
    const char *name;
    uint8_t scalars;
} SCALAR_NAMES[] = {
    {"bool", 0x01}, {"int8", 0x02},    {"int16", 0x04},   {"int32", 0x08},   {"int64", 0x10},
    {"int", 0x1e},  {"float16", 0x20}, {"float32", 0x40}, {"float64", 0x80}, {"float", 0xe0},
};

static const struct function {
    const char *name;
    enum node_kind kind;
    uint8_t fewest, most;
} FUNCTIONS[] = {
    {"same", NODE_SAME, 1, RULE_MAX_ARGS},
    {"volatile", NODE_VOLATILE, 1, 1},
    {"splat", NODE_SPLAT, 1, 1},
    {"pair", NODE_PAIR, 2, 2},
    {"if", NODE_IF, 3, 3},
    {"bits", NODE_BITS, 0, 1},
    {"lanes", NODE_LANES, 0, 1},
    {"constant", NODE_CONSTANT, 1, 1},
    {"value", NODE_VALUE, 1, 1},
    {"kernel", NODE_KERNEL, 0, 0},
    {"shader", NODE_SHADER, 0, 0},
    {"pow2", NODE_POW2, 1, 1},
};

/* A longer sign comes before one that it starts with. */
static const struct infix {
    const char *sign;
    enum node_kind kind;
    unsigned strength;
} INFIXES[] = {
    {"or", NODE_OR, 1},      {"and", NODE_AND, 2},       {"==", NODE_EQUAL, 3},
    {"!=", NODE_UNEQUAL, 3}, {"<<", NODE_SHIFT_LEFT, 6}, {">>", NODE_SHIFT_RIGHT, 6},
    {"<=", NODE_AT_MOST, 3}, {">=", NODE_AT_LEAST, 3},   {"<", NODE_LESS, 3},
    {">", NODE_GREATER, 3},  {"|", NODE_BIT_OR, 4},      {"&", NODE_BIT_AND, 5},
    {"+", NODE_ADD, 7},      {"-", NODE_SUBTRACT, 7},    {"*", NODE_MULTIPLY, 8},
    {"/", NODE_DIVIDE, 8},
};

static void *keep(struct parser *p, const void *data, size_t size)
{
    void *copy = p->failed ? NULL : arena_copy(p->arena, data, size);
    if (!copy)
        parse_error(p, "out of memory");
    return copy;
}

static struct node start_node(const struct parser *p, enum node_kind kind)
{
    return (struct node){.kind = kind, .line = p->line, .name = NO_NAME};
}

static void report_depth(struct parser *p)
{
    parse_error(p, "the expression is nested deeper than the limit of %d; name parts with 'let'",
                RULE_MAX_DEPTH);
}

static const struct node *finish_node(struct parser *p, struct node *node, const struct node *const *args)
{
    if (p->failed)
        return NULL;
    for (unsigned i = 0; args && i < node->arg_count; i++)
        if (args[i] && args[i]->depth >= node->depth)
            node->depth = (uint8_t)(args[i]->depth + 1);
    if (node->depth > RULE_MAX_DEPTH)
        report_depth(p);
    node->args = node->arg_count ? keep(p, args, node->arg_count * sizeof(*args)) : NULL;
    return keep(p, node, sizeof(*node));
}

static const struct function *find_function(struct span name)
{
    for (size_t i = 0; i < COUNT_OF(FUNCTIONS); i++)
        if (span_is(name, FUNCTIONS[i].name))
            return &FUNCTIONS[i];
    return NULL;
}

static uint8_t find_name(const struct parser *p, struct span name)
{
    for (uint8_t i = 0; p->rule && i < p->rule->name_count; i++)
        if (p->names[i].length == name.length && memcmp(p->names[i].start, name.start, name.length) == 0)
            return i;
    return NO_NAME;
}

void check_new_name(struct parser *p, struct span name)
{
    if (!name.length)
        parse_expected(p, "a name");
    else if (find_name(p, name) != NO_NAME || find_stand_in(p, name))
        parse_error(p, "'%.*s' is already defined in this rule", SPAN_ARGS(name));
    else if (find_function(name) || memchr(name.start, '.', name.length) || span_is(name, "inf") ||
             span_is(name, "nan"))
        parse_error(p, "'%.*s' cannot be the name of a value", SPAN_ARGS(name));
}

uint8_t define_name(struct parser *p, struct span name)
{
    check_new_name(p, name);
    if (p->rule->name_count == RULE_MAX_NAMES)
        parse_error(p, "the rule has more than the limit of %d names", RULE_MAX_NAMES);
    if (p->failed)
        return NO_NAME;
    p->names[p->rule->name_count] = name;
    return p->rule->name_count++;
}

/* Adds a type such as "int" or "float32x4" to `type`. */
static bool add_scalar_type(struct span word, struct type_spec *type)
{
    for (const struct scalar_name *row = SCALAR_NAMES; row < SCALAR_NAMES + COUNT_OF(SCALAR_NAMES); row++) {
        struct span rest = word;
        uint32_t lanes = 0;
        if (!span_take_prefix(&rest, row->name) ||
            (rest.length && !(span_take_prefix(&rest, "x") && span_to_number(rest, &lanes) && lanes >= 1 &&
                              (lanes <= 4 || lanes == 8 || lanes == 16))))
            continue;
        *type = (struct type_spec){TYPE_SCALARS, type->scalars | row->scalars,
                                   lanes ? (uint8_t)lanes : type->lanes, 0};
        return true;
    }
    return false;
}

static struct type_spec parse_type(struct parser *p, bool in_pattern)
{
    struct type_spec type = {0};
    if (!accept(p, ":"))
        return type;
    do {
        struct span word = take_word(p);
        if (add_scalar_type(word, &type))
            continue;
        if (in_pattern && !type.kind && span_is(word, "any"))
            return (struct type_spec){.kind = TYPE_ANY};
        if (find_name(p, word) != NO_NAME && !type.kind)
            return (struct type_spec){.kind = TYPE_OF_NAME, .name = find_name(p, word)};
        if (!in_pattern)
            type.kind = span_is(word, "wide")     ? TYPE_WIDE
                        : span_is(word, "narrow") ? TYPE_NARROW
                        : span_is(word, "result") ? TYPE_RESULT
                                                  : TYPE_NONE;
        if (!word.length)
            parse_expected(p, "a type");
        else if (in_pattern || !type.kind)
            parse_error(p, "unknown type '%.*s'; types look like int, int16, float32x4 or bool",
                        SPAN_ARGS(word));
    } while (in_pattern && accept(p, "|"));
    return type;
}

static bool named_number(struct span word, struct number *number)
{
    const struct spv_enumerant *enumerant =
        memchr(word.start, '.', word.length) ? spv_enumerant_by_name(word) : NULL;
    if (enumerant)
        *number = (struct number){NUMBER_INTEGER, enumerant->value, 0};
    else if (span_is(word, "inf") || span_is(word, "nan"))
        *number = (struct number){NUMBER_REAL, 0, span_is(word, "inf") ? INFINITY : NAN};
    else
        return false;
    return true;
}

static void parse_decorations(struct parser *p, struct decorations *decorations)
{
    while (accept(p, "@")) {
        struct span name = take_word(p);
        struct decoration decoration = {0};
        struct number mode = {0};
        if (span_is(name, "NoContraction")) {
            decoration.kind = SpvDecorationNoContraction;
        } else if (span_is(name, "SaturatedConversion")) {
            decoration.kind = SpvDecorationSaturatedConversion;
        } else if (span_is(name, "FPRoundingMode")) {
            expect(p, "(");
            struct span word = take_word(p), rest = word;
            if (!span_take_prefix(&rest, "FPRoundingMode.") || !named_number(word, &mode))
                parse_error(p, "expected a rounding mode, such as FPRoundingMode.RTZ");
            expect(p, ")");
            decoration = (struct decoration){SpvDecorationFPRoundingMode, (uint32_t)mode.integer, true};
        } else {
            parse_error(p,
                        "unknown decoration '%.*s'; use NoContraction, SaturatedConversion or FPRoundingMode",
                        SPAN_ARGS(name));
        }
        if (decorations->count == RULE_MAX_DECORATIONS - 1)
            parse_error(p, "too many decorations");
        else
            decorations->items[decorations->count++] = decoration;
    }
}

static struct operation find_operation(struct parser *p, struct span word)
{
    struct span name = word;
    enum spv_set set = span_take_prefix(&name, "GLSL.")     ? SPV_SET_GLSL
                       : span_take_prefix(&name, "OpenCL.") ? SPV_SET_OPENCL
                                                            : SPV_SET_CORE;
    const struct spv_op_info *info = spv_op_by_name(set, name);
    if (!info && set == SPV_SET_CORE && span_take_prefix(&name, "Op"))
        info = spv_op_by_name(set, name);

    if (!info)
        parse_error(p, "unknown instruction '%.*s'; extended ones start with 'GLSL.' or 'OpenCL.'",
                    SPAN_ARGS(word));
    else if (set == SPV_SET_CORE && !(spv_op_flags[info->opcode] & SPV_OP_EXPRESSION))
        parse_error(p, "Op%s is not an expression, so a rule cannot use it", info->name);
    return (struct operation){info, info ? signature_of(info) : NULL};
}

static void check_operand_count(struct parser *p, const struct operation *operations, unsigned count,
                                unsigned args)
{
    for (unsigned i = 0; i < count && !p->failed; i++) {
        const struct spv_op_info *info = operations[i].info;
        if (args < spv_required_operands(info) || (args && !spv_operand_kind(info, args - 1)))
            parse_error(p, "%s takes %u operands, not %u", info->name, spv_required_operands(info), args);
    }
}

/* The opening bracket has been taken. */
static uint8_t parse_args(struct parser *p, const struct node **args,
                          const struct node *(*parse)(struct parser *))
{
    uint8_t count = 0;
    if (accept(p, ")"))
        return 0;
    do {
        if (count == RULE_MAX_ARGS)
            parse_error(p, "more than the limit of %d operands", RULE_MAX_ARGS);
        else
            args[count++] = parse(p);
    } while (accept(p, ","));
    expect(p, ")");
    return count;
}

static const struct node *nested(struct parser *p, const struct node *(*parse)(struct parser *))
{
    if (p->nesting > RULE_MAX_DEPTH)
        report_depth(p);
    p->nesting++;
    const struct node *node = p->failed ? NULL : parse(p);
    p->nesting--;
    return node;
}

static const struct node *parse_pattern_instruction(struct parser *p, struct span word, uint8_t name)
{
    struct node node = start_node(p, NODE_INSTRUCTION);
    struct operation operations[RULE_MAX_ALTERNATIVES] = {find_operation(p, word)};
    for (node.operation_count = 1; accept(p, "|");) {
        if (node.operation_count == RULE_MAX_ALTERNATIVES)
            parse_error(p, "more than the limit of %d alternatives", RULE_MAX_ALTERNATIVES);
        else
            operations[node.operation_count++] = find_operation(p, take_word(p));
    }
    const struct node *args[RULE_MAX_ARGS] = {0};
    expect(p, "(");
    node.arg_count = parse_args(p, args, parse_pattern);
    check_operand_count(p, operations, node.operation_count, node.arg_count);
    node.operations = keep(p, operations, node.operation_count * sizeof(*operations));
    node.name = name;
    node.type = parse_type(p, true);
    parse_decorations(p, &node.decorations);
    return finish_node(p, &node, args);
}

static const struct node *parse_pattern_term(struct parser *p)
{
    skip_space(p);
    struct node node = start_node(p, NODE_NUMBER);
    bool is_negative = accept(p, "-");
    struct span word = {0};
    if (take_number(p, &node.number) || named_number(word = take_word(p), &node.number)) {
        if (is_negative)
            node.number = (struct number){node.number.kind, (int64_t)(0 - (uint64_t)node.number.integer),
                                          -node.number.real};
        return finish_node(p, &node, NULL);
    }
    if (is_negative || !word.length)
        parse_expected(p, is_negative ? "a number" : "an instruction, a name or a number");
    if (accept(p, "=")) {
        uint8_t name = define_name(p, word);
        return parse_pattern_instruction(p, take_word(p), name);
    }
    if (*p->at == '(' || *p->at == '|')
        return parse_pattern_instruction(p, word, NO_NAME);

    node.kind = NODE_NAME;
    node.name = find_name(p, word);
    if (node.name == NO_NAME) {
        node.type = parse_type(p, true);
        node.name = define_name(p, word);
    }
    if (node.type.kind == TYPE_SCALARS && p->rule->reference == NO_NAME)
        p->rule->reference = node.name;
    return finish_node(p, &node, NULL);
}

const struct node *parse_pattern(struct parser *p)
{
    return nested(p, parse_pattern_term);
}

static void parse_call(struct parser *p, struct span word, struct node *node, const struct node **args)
{
    const struct function *function = find_function(word);
    struct operation operation = function ? (struct operation){0} : find_operation(p, word);
    node->kind = function ? function->kind : NODE_INSTRUCTION;
    if (accept(p, "("))
        node->arg_count = parse_args(p, args, parse_expression);

    if (!function) {
        check_operand_count(p, &operation, 1, node->arg_count);
        node->operations = keep(p, &operation, sizeof(operation));
        node->operation_count = 1;
    } else if (node->arg_count < function->fewest || node->arg_count > function->most) {
        parse_error(p, "'%s' cannot take %u operands", function->name, node->arg_count);
    } else if (node->kind == NODE_SAME && p->rule->pattern) {
        check_operand_count(p, p->rule->pattern->operations, p->rule->pattern->operation_count,
                            node->arg_count);
        p->rule->uses_same = true;
    }
}

static const struct node *parse_infix(struct parser *p, unsigned weakest);

static const struct node *parse_negated(struct parser *p)
{
    return parse_infix(p, 3);
}

/* The one place where letter case counts: `Not(x)` is the instruction. */
static bool accept_not(struct parser *p)
{
    const char *start = p->at;
    if (accept(p, "not") && (start[0] == 'n' || p->at[strspn(p->at, " \t")] != '('))
        return true;
    p->at = start;
    return false;
}

static const struct node *parse_term(struct parser *p)
{
    skip_space(p);
    struct node node = start_node(p, NODE_NUMBER);
    const struct node *args[RULE_MAX_ARGS] = {0};
    if (accept(p, "(")) {
        const struct node *inner = parse_expression(p);
        expect(p, ")");
        return p->failed ? NULL : inner;
    }

    bool is_minus = accept(p, "-");
    if (is_minus || accept_not(p)) {
        node.kind = is_minus ? NODE_NEGATE : NODE_NOT;
        args[node.arg_count++] = nested(p, is_minus ? parse_term : parse_negated);
    } else if (!take_number(p, &node.number)) {
        struct span word = take_word(p);
        skip_space(p);
        if (!word.length)
            parse_expected(p, "an instruction, a name or a number");
        else if (*p->at == '(' || find_function(word))
            parse_call(p, word, &node, args);
        else if ((node.name = find_name(p, word)) != NO_NAME)
            node.kind = NODE_NAME;
        else if (!named_number(word, &node.number))
            parse_error(p, "unknown name '%.*s'", SPAN_ARGS(word));
    }
    return finish_node(p, &node, args);
}

static const struct node *parse_infix(struct parser *p, unsigned weakest)
{
    const struct node *left = nested(p, parse_term);
    for (const struct infix *infix = INFIXES; left && infix < INFIXES + COUNT_OF(INFIXES);) {
        skip_space(p);
        const char *before = p->at;
        if (!accept(p, infix->sign)) {
            infix++;
            continue;
        }
        if (infix->strength < weakest) {
            p->at = before;
            break;
        }
        struct node node = start_node(p, infix->kind);
        node.arg_count = 2;
        left = finish_node(p, &node, (const struct node *[]){left, parse_infix(p, infix->strength + 1)});
        infix = INFIXES;
    }
    return left;
}

const struct node *parse_expression(struct parser *p)
{
    const struct node *plain = parse_infix(p, 0);
    skip_space(p);
    if (!plain || (*p->at != ':' && *p->at != '@'))
        return plain;

    struct node node = *plain;
    if (node.type.kind)
        parse_error(p, "the expression has two types");
    node.type = parse_type(p, false);
    parse_decorations(p, &node.decorations);
    if (node.decorations.count && node.kind != NODE_INSTRUCTION && node.kind != NODE_SAME)
        parse_error(p, "only an instruction can have a decoration");
    return keep(p, &node, sizeof(node));
}
