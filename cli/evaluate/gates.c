#include "cli/evaluate/gates.h"

#include "cli/common/cli.h"

#include <string.h>

void *circuit_memory(struct builder *b, size_t size)
{
    void *memory = arena_alloc(&b->circuit->arena, 1, size);
    need_memory(memory);
    return memory;
}

struct wires circuit_give_up(struct builder *b)
{
    b->e.does_not_apply = true;
    return (struct wires){0};
}

struct wires typed_wires(struct spv_shape shape)
{
    return (struct wires){.value = {.kind = VALUE_TYPED, .shape = shape}};
}

struct wires constant_wires(struct builder *b, struct number number, struct spv_shape shape)
{
    struct answer *answer = circuit_memory(b, sizeof(*answer));
    struct wires wires = typed_wires(shape);
    if (!shape.kind || number.kind == NUMBER_UNKNOWN || !number_to_bits(number, shape, &answer->bits))
        return circuit_give_up(b);
    for (unsigned lane = 0; lane < shape.lanes; lane++)
        wires.first[lane] = answer;
    return wires;
}

static void add_gate(struct builder *b, struct call call, const struct wires *args,
                     const struct answer **result)
{
    struct gate *gate = circuit_memory(b, sizeof(*gate));
    call.count = operand_count(call.instruction);
    for (unsigned i = 0; i < call.count; i++) {
        if (args[i].value.kind != VALUE_TYPED)
            circuit_give_up(b);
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
    const struct answer *all[RULE_MAX_ARGS * SPV_MAX_LANES] = {0};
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

struct wires wire_instruction(struct builder *b, const struct node *node, const struct operation *operation,
                              struct wires *args, const struct value *given)
{
    struct value types[RULE_MAX_ARGS] = {0};
    for (unsigned i = 0; i < node->arg_count; i++)
        types[i] = args[i].value;
    struct wires result = {.value = type_instruction(&b->e, node, operation, types, given)};
    for (unsigned i = 0; i < node->arg_count; i++)
        if (types[i].kind == VALUE_NUMBER && types[i].shape.kind)
            args[i] = constant_wires(b, types[i].number, types[i].shape);
    if (evaluation_stopped(&b->e) || !result.value.shape.kind)
        return circuit_give_up(b);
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
        return circuit_give_up(b);
    if (b->is_in_pattern)
        note_purposes(b, call.instruction, args);
    call.result = result.value.shape;
    add_gate(b, call, args, result.first);
    const char *other = strchr(call.instruction->signature, '/');
    if (other && has_prefix(name, "GLSL."))
        return circuit_give_up(b);
    if (other) {
        call.instruction = instruction_named(name, SECOND);
        call.result = result.second_type = type_of_letter(other[1], call.result, call.result);
        add_gate(b, call, args, result.second);
        b->stored = b->is_in_pattern ? b->stored : result;
    }
    return result;
}
