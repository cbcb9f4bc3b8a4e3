#include "engine/rules/match.h"

#include "engine/rules/signature.h"
#include "engine/spirv/preamble.h"

/* Those that change what an instruction computes, or forbid a change. */
static const uint32_t BINDING_DECORATIONS[] = {SpvDecorationSaturatedConversion, SpvDecorationFPRoundingMode,
                                               SpvDecorationNoContraction};
/* Those that a pattern does not see. apply.c hands a fast-math mode on. */
static const uint32_t PERMITTING_DECORATIONS[] = {SpvDecorationFPFastMathMode, SpvDecorationNoSignedWrap,
                                                  SpvDecorationNoUnsignedWrap};

void remove_operation_decorations(struct spv_builder *b, spv_id id)
{
    for (size_t i = 0; i < COUNT_OF(BINDING_DECORATIONS); i++)
        spv_undecorate(b, id, BINDING_DECORATIONS[i]);
    for (size_t i = 0; i < COUNT_OF(PERMITTING_DECORATIONS); i++)
        spv_undecorate(b, id, PERMITTING_DECORATIONS[i]);
}

static struct decorations decorations_of(struct spv_builder *b, spv_id id)
{
    struct decorations found = {0};
    for (size_t i = 0; i < COUNT_OF(BINDING_DECORATIONS); i++) {
        struct spv_inst inst = spv_decoration(b, id, BINDING_DECORATIONS[i]);
        if (spv_exists(inst))
            found.items[found.count++] =
                (struct decoration){BINDING_DECORATIONS[i], spv_arg(inst, 2), spv_arg_count(inst) > 2};
    }
    return found;
}

static bool contains(const struct decorations *decorations, struct decoration wanted)
{
    for (unsigned i = 0; i < decorations->count; i++)
        if (decorations->items[i].kind == wanted.kind && decorations->items[i].operand == wanted.operand)
            return true;
    return false;
}

/* A rule must name a saturation or a rounding mode, or carry it over with `same`, or it would lose it. */
static bool match_decorations(const struct node *node, const struct decorations *present, bool carries_over)
{
    for (unsigned i = 0; i < node->decorations.count; i++)
        if (!contains(present, node->decorations.items[i]))
            return false;
    for (unsigned i = 0; i < present->count && !carries_over; i++)
        if (present->items[i].kind != SpvDecorationNoContraction &&
            !contains(&node->decorations, present->items[i]))
            return false;
    return true;
}

bool match_type(const struct evaluation *e, const struct node *node, struct spv_shape shape)
{
    struct type_spec type = node->type;
    if (type.kind == TYPE_SCALARS) {
        for (unsigned i = 0; i < RULE_SCALAR_COUNT; i++)
            if (type.scalars >> i & 1 && RULE_SCALARS[i].kind == shape.kind &&
                RULE_SCALARS[i].bits == shape.bits)
                return !type.lanes || type.lanes == shape.lanes;
        return false;
    }
    uint8_t model = type.kind == TYPE_OF_NAME ? type.name : e->rule->reference;
    if (type.kind == TYPE_ANY || (type.kind == TYPE_NONE && node->kind != NODE_NAME))
        return true;
    return model != NO_NAME && e->names[model].kind == VALUE_TYPED &&
           same_shape(e->names[model].shape, shape);
}

static struct value value_of(struct spv_builder *b, spv_id id, spv_id type, bool is_opaque)
{
    struct spv_shape shape = is_opaque ? (struct spv_shape){0} : spv_shape_of(b, type);
    return (struct value){
        .kind = shape.kind ? VALUE_TYPED : VALUE_OPAQUE, .shape = shape, .id = id, .type = type};
}

static const struct operation *match_instruction(struct evaluation *e, const struct node *node,
                                                 struct spv_inst inst);

static bool match_literal(struct evaluation *e, const struct node *node, uint32_t word)
{
    if (node->kind == NODE_NAME && !e->names[node->name].kind)
        e->names[node->name] = (struct value){.kind = VALUE_NUMBER, .number = number_of(word)};
    struct number wanted = node->kind == NODE_NAME ? e->names[node->name].number : node->number;
    return node->kind != NODE_INSTRUCTION && wanted.integer == word;
}

/* Looks through a cast that only changes signedness. */
static struct spv_inst source_of(struct spv_builder *b, const struct value *value)
{
    struct spv_inst inst = spv_def(b, value->id);
    if (spv_opcode(inst) != SpvOpBitcast || value->shape.kind != SPV_INT)
        return inst;
    struct spv_inst source = spv_def(b, spv_arg(inst, 0));
    return same_shape(spv_shape_of(b, spv_result_type(source)), value->shape) ? source : inst;
}

/* 257 is no int8, though it would wrap to one. */
static bool fits(struct number number, struct spv_shape shape)
{
    uint64_t bits = (uint64_t)number.integer;
    return shape.kind != SPV_INT || spv_low_bits(bits, shape.bits) == bits ||
           spv_sign_extend(bits, shape.bits) == number.integer;
}

static bool match_operand(struct evaluation *e, const struct node *node, spv_id id, bool is_scope)
{
    struct spv_builder *b = e->b;
    if (node->kind == NODE_NAME && e->names[node->name].kind)
        return e->names[node->name].id == id;

    bool is_opaque = node->kind == NODE_NAME && (is_scope || node->type.kind == TYPE_ANY);
    struct value value = value_of(b, id, spv_type_of(b, id), is_opaque);
    if (!value.type || (!is_opaque && !match_type(e, node, value.shape)))
        return false;

    uint64_t bits;
    if (node->kind == NODE_NUMBER)
        return value.shape.kind && fits(node->number, value.shape) &&
               number_to_bits(node->number, value.shape, &bits) && spv_is_splat_of(b, id, bits);
    if (node->kind == NODE_INSTRUCTION) {
        struct spv_inst source = source_of(b, &value);
        if (!match_instruction(e, node, source))
            return false;
        struct decorations present = decorations_of(b, spv_result(source));
        if (!match_decorations(node, &present, false))
            return false;
    }
    if (node->name != NO_NAME)
        e->names[node->name] = value;
    return true;
}

static const struct operation *match_instruction(struct evaluation *e, const struct node *node,
                                                 struct spv_inst inst)
{
    uint32_t key = instruction_key(e->b, inst), first = spv_opcode(inst) == SpvOpExtInst ? 2 : 0;
    const struct operation *operation = node->operations, *end = operation + node->operation_count;
    while (operation < end && operation_key(operation->info->set, operation->info->opcode) != key)
        operation++;
    if (operation == end || spv_arg_count(inst) != first + node->arg_count)
        return NULL;

    for (unsigned i = 0; i < node->arg_count; i++) {
        char kind = spv_operand_kind(operation->info, i);
        uint32_t word = spv_arg(inst, first + i);
        if (!(kind == 'l' ? match_literal(e, node->args[i], word)
                          : match_operand(e, node->args[i], word, kind == 's')))
            return NULL;
    }
    return operation;
}

bool match_rule(struct evaluation *e, struct spv_inst inst, const struct decorations *decorations)
{
    const struct node *pattern = e->rule->pattern;
    for (unsigned i = 0; i < e->rule->capture_count; i++)
        e->names[i].kind = VALUE_NONE;
    e->matched = match_instruction(e, pattern, inst);
    if (!e->matched)
        return false;

    spv_id type = spv_result_type(inst);
    e->result = type ? value_of(e->b, spv_result(inst), type, false) : (struct value){0};
    if (e->matched->signature->result == RESULT_PAIR) {
        e->result.kind = VALUE_PAIR;
        e->result.shape = spv_shape_of(e->b, spv_arg(spv_def(e->b, type), 0));
    }
    if (!match_type(e, pattern, e->result.shape))
        return false;
    e->matched_decorations = decorations ? *decorations : decorations_of(e->b, spv_result(inst));
    return match_decorations(pattern, &e->matched_decorations, e->rule->uses_same);
}
