#include "cli/evaluate/circuit.h"

#include "cli/common/cli.h"
#include "cli/evaluate/gates.h"

#include <string.h>

static struct wires build(struct builder *b, const struct node *node);

static struct wires number(struct number number)
{
    return (struct wires){.value = {.kind = VALUE_NUMBER, .number = number}};
}

static struct wires new_input(struct builder *b, struct spv_shape type)
{
    struct input *input = circuit_memory(b, sizeof(*input));
    struct wires wires = typed_wires(input->type = type);
    struct random *random = b->circuit->constants;
    /* Conditions ask for small numbers and for powers of 2. */
    if (random && type.kind == SPV_INT && one_in(random, 2))
        input->components[0].bits = spv_low_bits(
            one_in(random, 2) ? random_below(random, 65) : UINT64_C(1) << random_below(random, type.bits),
            type.bits);
    else if (random)
        input->components[0].bits = random_value(random, type, (struct purpose){0}, 0);
    for (unsigned lane = 0; lane < type.lanes; lane++)
        wires.first[lane] = &input->components[random ? 0 : lane];
    b->own_types |= type.kind == SPV_BOOL ? 0 : scalar_bit(type);
    need_memory(list_push(b->circuit->inputs, input));
    return wires;
}

static struct wires build_pattern(struct builder *b, const struct node *node)
{
    struct wires wires = number(node->number);
    if (node->kind == NODE_NAME && b->names[node->name].value.kind)
        return b->names[node->name];
    if (node->kind == NODE_NAME) {
        wires.value = b->e.names[node->name];
        wires = wires.value.kind == VALUE_TYPED ? new_input(b, wires.value.shape) : wires;
    } else if (node->kind == NODE_INSTRUCTION) {
        unsigned place = b->instructions++;
        struct wires *args = circuit_memory(b, (node->arg_count + 1u) * sizeof(*args));
        for (unsigned i = 0; i < node->arg_count; i++)
            args[i] = build_pattern(b, node->args[i]);
        wires = place < b->typing->count ? wire_instruction(b, node, b->typing->operations[place], args,
                                                            &b->typing->results[place])
                                         : circuit_give_up(b);
    }
    if (node->name != NO_NAME)
        b->names[node->name] = wires;
    return wires;
}

static struct wires answer_question(struct builder *b, const struct node *node)
{
    if (node->kind >= NODE_KERNEL)
        return number(number_of((b->circuit->dialect == DIALECT_KERNEL) == (node->kind == NODE_KERNEL)));
    uint8_t name = node->arg_count ? node->args[0]->name : b->e.rule->reference;
    if (name == NO_NAME)
        return circuit_give_up(b);
    const struct wires *about = &b->names[name];
    if (node->kind == NODE_BITS || node->kind == NODE_LANES)
        return number(number_of(node->kind == NODE_BITS ? about->value.shape.bits
                                : node->arg_count       ? about->value.shape.lanes
                                                        : b->e.lanes));
    b->circuit->asks_about_constants = true;
    bool is_constant = false;
    list_for_each (input, b->circuit->inputs)
        is_constant |= b->circuit->constants && (*input)->components == about->first[0];
    if (node->kind == NODE_CONSTANT)
        return number(number_of(is_constant));
    return is_constant ? number(number_from_bits(about->first[0]->bits, about->value.shape))
                       : circuit_give_up(b);
}

static struct wires build_arithmetic(struct builder *b, const struct node *node)
{
    struct number left = build(b, node->args[0]).value.number, result = left;
    bool is_decided = node->kind == (number_is_true(left) ? NODE_OR : NODE_AND);
    struct number right = node->arg_count > 1 && !is_decided ? build(b, node->args[1]).value.number : left;
    return number_compute(node->kind, left, right, &result) ? circuit_give_up(b) : number(result);
}

static struct wires build_untyped(struct builder *b, const struct node *node)
{
    struct wires wires, other;
    switch (node->kind) {
    case NODE_NUMBER:
        return number(node->number);
    case NODE_NAME:
        return b->names[node->name];
    case NODE_VOLATILE:
        return build(b, node->args[0]);
    case NODE_SPLAT:
        wires = build(b, node->args[0]);
        wires.value.shape.lanes = b->e.result.shape.lanes;
        for (unsigned lane = 1; lane < SPV_MAX_LANES; lane++)
            wires.first[lane] = wires.first[0];
        return wires;
    case NODE_PAIR:
        wires = build(b, node->args[0]);
        other = build(b, node->args[1]);
        memcpy(wires.second, other.first, sizeof(other.first));
        return wires;
    case NODE_IF:
        return build(b, node->args[number_is_true(build(b, node->args[0]).value.number) ? 1 : 2]);
    default:
        return node->kind < NODE_BITS   ? circuit_give_up(b)
               : node->kind < NODE_POW2 ? answer_question(b, node)
                                        : build_arithmetic(b, node);
    }
}

static struct wires build(struct builder *b, const struct node *node)
{
    if (evaluation_stopped(&b->e))
        return (struct wires){0};
    if (node->kind == NODE_INSTRUCTION || node->kind == NODE_SAME) {
        struct wires *args = circuit_memory(b, (node->arg_count + 1u) * sizeof(*args));
        for (unsigned i = 0; i < node->arg_count; i++)
            args[i] = build(b, node->args[i]);
        return wire_instruction(b, node, node->kind == NODE_SAME ? b->e.matched : node->operations, args,
                                NULL);
    }
    struct wires wires = build_untyped(b, node);
    if (!node->type.kind || wires.value.kind != VALUE_NUMBER)
        return wires;
    uint8_t reference = b->e.rule->reference;
    struct spv_shape basis = reference == NO_NAME ? b->e.result.shape : b->e.names[reference].shape;
    return constant_wires(b, wires.value.number, resolve_type(&b->e, node, node->type, basis).shape);
}

static struct wires build_body(struct builder *b)
{
    for (const struct statement *statement = b->e.rule->statements; statement; statement = statement->next) {
        struct wires wires = build(b, statement->value);
        if (statement->kind == STATEMENT_LET) {
            b->names[statement->name] = wires;
            b->e.names[statement->name] = wires.value;
        } else if (statement->kind == STATEMENT_WHEN) {
            b->circuit->condition = wires;
        } else if (statement->kind == STATEMENT_STORE) {
            memcpy(b->stored.second, wires.first, sizeof(wires.first));
        } else if (!number_is_true(wires.value.number)) {
            circuit_give_up(b);
        }
    }
    struct wires wires = build(b, b->e.rule->replacement);
    if (wires.value.kind == VALUE_NUMBER)
        wires = constant_wires(b, wires.value.number, b->e.result.shape);
    if (b->e.result.kind != VALUE_PAIR)
        memcpy(wires.second, b->stored.second, sizeof(wires.second));
    return wires;
}

static struct wires build_each_component(struct builder *b)
{
    struct wires whole = typed_wires(b->e.result.shape), *captures = circuit_memory(b, sizeof(b->names));
    memcpy(captures, b->names, sizeof(b->names));
    b->e.result.shape.lanes = 1;
    for (unsigned lane = 0; lane < whole.value.shape.lanes; lane++) {
        for (unsigned i = 0; i < b->e.rule->capture_count; i++) {
            if (captures[i].value.kind != VALUE_TYPED ||
                captures[i].value.shape.lanes != whole.value.shape.lanes)
                continue;
            b->names[i].first[0] = captures[i].first[lane];
            b->names[i].value.shape.lanes = b->e.names[i].shape.lanes = 1;
        }
        whole.first[lane] = build_body(b).first[0];
    }
    return whole;
}

bool circuit_build(struct circuit *circuit, const struct typing *typing)
{
    const struct rule *rule = typing->e.rule;
    struct builder b = {.circuit = circuit, .typing = typing, .e = typing->e, .is_in_pattern = true};
    b.e.lanes = rule->reference == NO_NAME ? b.e.result.shape.lanes : b.e.names[rule->reference].shape.lanes;
    circuit->matched = build_pattern(&b, rule->pattern);
    b.is_in_pattern = false;
    if (!evaluation_stopped(&b.e))
        circuit->replacement = rule->for_each_component ? build_each_component(&b) : build_body(&b);
    return !evaluation_stopped(&b.e) &&
           same_shape(circuit->matched.value.shape, circuit->replacement.value.shape);
}

void circuit_run(struct circuit *circuit)
{
    list_for_each (each, circuit->gates) {
        struct gate *gate = *each;
        struct answer operands[MAX_OPERANDS][SPV_MAX_LANES];
        for (unsigned i = 0; i < gate->call.count; i++)
            for (unsigned lane = 0; lane < gate->call.operands[i].lanes; lane++)
                operands[i][lane] = *gate->operands[i][lane];
        compute(&gate->call, (const struct answer *[]){operands[0], operands[1], operands[2], operands[3]},
                gate->result, gate->call.result.lanes);
    }
}

void circuit_free(struct circuit *circuit)
{
    list_free(circuit->inputs);
    list_free(circuit->gates);
    arena_free(&circuit->arena);
}
