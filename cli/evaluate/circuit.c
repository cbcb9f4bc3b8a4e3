#include "cli/evaluate/circuit.h"

#include "cli/common/cli.h"
#include "engine/rules/signature.h"

#include <string.h>

struct builder {
    struct circuit *circuit;
    const struct typing *typing;
    struct evaluation e; /* its `does_not_apply` stops the work */
    struct wires names[RULE_MAX_NAMES], stored;
    unsigned instructions; /* of the pattern, so far */
    uint32_t own_types;    /* a bit for each scalar type in the pattern */
    bool is_in_pattern;
};

static struct wires build(struct builder *b, const struct node *node);

static void *lasting(struct builder *b, size_t size)
{
    void *memory = arena_alloc(&b->circuit->arena, 1, size);
    need_memory(memory);
    return memory;
}

static struct wires give_up(struct builder *b)
{
    b->e.does_not_apply = true;
    return (struct wires){0};
}

static struct wires typed(struct spv_shape shape)
{
    return (struct wires){.value = {.kind = VALUE_TYPED, .shape = shape}};
}

static struct wires number(struct number number)
{
    return (struct wires){.value = {.kind = VALUE_NUMBER, .number = number}};
}

static struct wires constant(struct builder *b, struct number number, struct spv_shape shape)
{
    struct answer *answer = lasting(b, sizeof(*answer));
    struct wires wires = typed(shape);
    if (!shape.kind || number.kind == NUMBER_UNKNOWN || !number_to_bits(number, shape, &answer->bits))
        return give_up(b);
    for (unsigned lane = 0; lane < shape.lanes; lane++)
        wires.first[lane] = answer;
    return wires;
}

static void add_gate(struct builder *b, struct call call, const struct wires *args,
                     const struct answer **result)
{
    struct gate *gate = lasting(b, sizeof(*gate));
    call.count = operand_count(call.instruction);
    for (unsigned i = 0; i < call.count; i++) {
        if (args[i].value.kind != VALUE_TYPED)
            give_up(b);
        call.operands[i] = args[i].value.shape;
        memcpy(gate->operands[i], args[i].first, sizeof(args[i].first));
    }
    gate->call = call;
    for (unsigned lane = 0; lane < call.result.lanes; lane++)
        result[lane] = &gate->result[lane];
    need_memory(list_push(b->circuit->gates, gate));
}

/* These only move components. False for any other instruction. */
static bool rewire(const struct spv_op_info *info, const struct wires *args, unsigned count,
                   struct wires *result)
{
    const struct answer *all[RULE_MAX_ARGS * SPV_MAX_LANES];
    unsigned length = 0, values = 0;
    for (; values < count && args[values].value.kind == VALUE_TYPED; values++)
        for (unsigned lane = 0; lane < args[values].value.shape.lanes; lane++)
            all[length++] = args[values].first[lane];
    uint32_t opcode = info->set == SPV_SET_CORE ? info->opcode : SpvOpNop;
    for (unsigned i = values; i < count; i++)
        if (args[i].value.kind != VALUE_NUMBER || args[i].value.number.kind != NUMBER_INTEGER ||
            (uint64_t)args[i].value.number.integer >= length)
            return false;
    for (unsigned lane = 0; lane < result->value.shape.lanes; lane++) {
        if (opcode == SpvOpCompositeConstruct)
            result->first[lane] = all[lane];
        else if ((opcode == SpvOpCompositeExtract || opcode == SpvOpVectorShuffle) && values + lane < count)
            result->first[lane] = all[args[values + lane].value.number.integer];
        else if (opcode == SpvOpCompositeInsert && count == 3 && values == 2)
            result->first[lane] = all[lane == args[2].value.number.integer ? 0 : 1 + lane];
        else
            return false;
    }
    return true;
}

static struct call call_for(const struct builder *b, const char *name, const struct decorations *decorations)
{
    struct call call = {.dialect = b->circuit->dialect};
    uint32_t flags = 0;
    for (const struct decoration *each = decorations->items; each < decorations->items + decorations->count;
         each++) {
        flags |= each->kind == SpvDecorationSaturatedConversion ? SATURATES : 0;
        call.rounding = each->kind == SpvDecorationFPRoundingMode ? each->operand + 1 : call.rounding;
    }
    call.instruction = instruction_named(name, flags);
    call.instruction = call.instruction ? call.instruction : instruction_named(name, SATURATES);
    return call;
}

static const char *full_name(const struct spv_op_info *info)
{
    return info->set == SPV_SET_CORE
               ? info->name
               : format("%s.%s", info->set == SPV_SET_GLSL ? "GLSL" : "OpenCL", info->name);
}

static bool is_coarse(const struct spv_op_info *info)
{
    return info->set == SPV_SET_OPENCL &&
           (has_prefix(info->name, "native_") || has_prefix(info->name, "half_") ||
            has_prefix(info->name, "fast_"));
}

static void note_purposes(struct builder *b, const struct instruction *instruction, const struct wires *args)
{
    for (unsigned i = 1; i < operand_count(instruction); i++) {
        struct purpose purpose = purpose_of_letter(instruction->signature[2 + i], args[0].value.shape);
        list_for_each (input, b->circuit->inputs)
            if (purpose.kind && (*input)->components == args[i].first[0])
                (*input)->purpose = purpose;
    }
}

static struct wires wire_instruction(struct builder *b, const struct node *node,
                                     const struct operation *operation, struct wires *args,
                                     const struct value *given)
{
    struct value types[RULE_MAX_ARGS] = {0};
    for (unsigned i = 0; i < node->arg_count; i++)
        types[i] = args[i].value;
    struct wires result = {.value = type_instruction(&b->e, node, operation, types, given)};
    for (unsigned i = 0; i < node->arg_count; i++)
        if (types[i].kind == VALUE_NUMBER && types[i].shape.kind)
            args[i] = constant(b, types[i].number, types[i].shape);
    if (evaluation_stopped(&b->e) || !result.value.shape.kind)
        return give_up(b);
    if (result.value.shape.kind != SPV_BOOL) {
        b->own_types |= b->is_in_pattern ? scalar_bit(result.value.shape) : 0;
        b->circuit->needs_more |= !((b->own_types | INT_32 | FLOAT) & scalar_bit(result.value.shape));
    }
    if (rewire(operation->info, args, node->arg_count, &result))
        return result;
    if (!b->is_in_pattern && is_coarse(operation->info) && !is_coarse(b->e.matched->info) &&
        b->circuit->dialect == DIALECT_KERNEL)
        b->circuit->coarse = operation->info->name;

    const char *name = full_name(operation->info);
    struct call call =
        call_for(b, name, node->kind == NODE_SAME ? &b->e.rule->pattern->decorations : &node->decorations);
    if (!call.instruction || !is_in_dialect(call.instruction, call.dialect) ||
        call.instruction->flags & (LOADS | STORES) || operand_count(call.instruction) > node->arg_count)
        return give_up(b);
    if (b->is_in_pattern)
        note_purposes(b, call.instruction, args);
    call.result = result.value.shape;
    add_gate(b, call, args, result.first);
    const char *other = strchr(call.instruction->signature, '/');
    if (other && has_prefix(name, "GLSL."))
        return give_up(b);
    if (other) {
        call.instruction = instruction_named(name, SECOND);
        call.result = result.second_type = type_of_letter(other[1], call.result, call.result);
        add_gate(b, call, args, result.second);
        b->stored = b->is_in_pattern ? b->stored : result;
    }
    return result;
}

static struct wires new_input(struct builder *b, struct spv_shape type)
{
    struct input *input = lasting(b, sizeof(*input));
    struct wires wires = typed(input->type = type);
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
        struct wires *args = lasting(b, (node->arg_count + 1u) * sizeof(*args));
        for (unsigned i = 0; i < node->arg_count; i++)
            args[i] = build_pattern(b, node->args[i]);
        wires = place < b->typing->count ? wire_instruction(b, node, b->typing->operations[place], args,
                                                            &b->typing->results[place])
                                         : give_up(b);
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
        return give_up(b);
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
    return is_constant ? number(number_from_bits(about->first[0]->bits, about->value.shape)) : give_up(b);
}

static struct wires build_arithmetic(struct builder *b, const struct node *node)
{
    struct number left = build(b, node->args[0]).value.number, result = left;
    bool is_decided = node->kind == (number_is_true(left) ? NODE_OR : NODE_AND);
    struct number right = node->arg_count > 1 && !is_decided ? build(b, node->args[1]).value.number : left;
    return number_compute(node->kind, left, right, &result) ? give_up(b) : number(result);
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
        return node->kind < NODE_BITS   ? give_up(b)
               : node->kind < NODE_POW2 ? answer_question(b, node)
                                        : build_arithmetic(b, node);
    }
}

static struct wires build(struct builder *b, const struct node *node)
{
    if (evaluation_stopped(&b->e))
        return (struct wires){0};
    if (node->kind == NODE_INSTRUCTION || node->kind == NODE_SAME) {
        struct wires *args = lasting(b, (node->arg_count + 1u) * sizeof(*args));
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
    return constant(b, wires.value.number, resolve_type(&b->e, node, node->type, basis).shape);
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
            give_up(b);
        }
    }
    struct wires wires = build(b, b->e.rule->replacement);
    if (wires.value.kind == VALUE_NUMBER)
        wires = constant(b, wires.value.number, b->e.result.shape);
    if (b->e.result.kind != VALUE_PAIR)
        memcpy(wires.second, b->stored.second, sizeof(wires.second));
    return wires;
}

static struct wires build_each_component(struct builder *b)
{
    struct wires whole = typed(b->e.result.shape), *captures = lasting(b, sizeof(b->names));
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
