#include "engine/rules/evaluate.h"

#include "engine/rules/branch.h"
#include "engine/rules/signature.h"
#include "engine/spirv/flow.h"
#include "engine/spirv/preamble.h"

#include <string.h>

static const struct value NOTHING;

/* `target` is the matched instruction's result, when the node's value may take over its id; else NULL. */
static struct value evaluate(struct evaluation *e, const struct node *node, const struct value *target);

static struct value number_value(struct number number)
{
    return (struct value){.kind = VALUE_NUMBER, .number = number};
}

static spv_id type_id(struct evaluation *e, const struct value *value)
{
    return value->kind == VALUE_OPAQUE ? value->type : spv_type(e->b, value->shape);
}

static void require_type(struct evaluation *e, const struct node *node, struct spv_shape shape)
{
    const char *missing = e->b ? spv_missing_for_type(e->b, shape) : NULL;
    if (missing)
        evaluation_error(e, node, "the device lacks %s", missing);

    /* Every OpenCL device has long vectors. */
    if (!e->b || shape.lanes <= 4 || e->lanes > 4)
        return;
    if (!e->b->module->is_kernel)
        evaluation_error(e, node, "a shader lacks vectors of %u components", shape.lanes);
    else if (e->write)
        spv_add_capability(e->b, SpvCapabilityVector16);
}

/* Gives a number its shape, as a constant. */
static struct value constant(struct evaluation *e, const struct node *node, struct number number,
                             struct spv_shape shape)
{
    struct value value = {.kind = VALUE_TYPED, .shape = shape};
    uint64_t bits;
    if (!shape.kind || !number_to_bits(number, shape, &bits))
        evaluation_error(e, node, "the number cannot be %s", type_name(&value).text);
    else if (e->write)
        value.id = spv_splat(e->b, type_id(e, &value), bits);
    require_type(e, node, shape);
    return value;
}

/* Rules compute in unsigned types, which every integer instruction accepts. */
static void drop_sign(struct evaluation *e, struct value *value)
{
    if (value->kind != VALUE_TYPED || !value->shape.is_signed)
        return;
    value->shape.is_signed = false;
    uint64_t bits;
    if (e->write)
        value->id = spv_is_splat(e->b, value->id, &bits)
                        ? spv_splat(e->b, type_id(e, value), bits)
                        : spv_emit(e->b, SpvOpBitcast, type_id(e, value), value->id);
}

static struct decorations decorations_for(const struct evaluation *e, const struct node *node,
                                          const struct operation *operation, const struct value *result)
{
    struct decorations all = {0};
    bool is_float_arithmetic =
        result->shape.kind == SPV_FLOAT && operation->signature->operands[0] == OPERAND_FLOAT;
    const struct decorations *sources[] = {&node->decorations, &e->matched_decorations};
    for (size_t source = 0; source < COUNT_OF(sources); source++) {
        for (unsigned i = 0; i < sources[source]->count; i++) {
            struct decoration decoration = sources[source]->items[i];
            bool wanted = decoration.kind == SpvDecorationNoContraction
                              ? (source == 0 || is_float_arithmetic) && !e->b->module->is_kernel
                              : source == 0 || node->kind == NODE_SAME;
            for (unsigned j = 0; j < all.count; j++)
                wanted &= all.items[j].kind != decoration.kind;
            if (wanted && all.count < RULE_MAX_DECORATIONS)
                all.items[all.count++] = decoration;
        }
    }
    return all;
}

static bool changes_width(const struct spv_op_info *info)
{
    return info->set == SPV_SET_CORE &&
           (info->opcode == SpvOpSConvert || info->opcode == SpvOpUConvert || info->opcode == SpvOpFConvert);
}

/* A shader may have a narrow type only for storage. It can convert to it, but lacks the type's capability. */
static bool keeps_converted_type(const struct node *node, const struct spv_op_info *info,
                                 const struct value *result, const struct value *target)
{
    return node->kind == NODE_SAME && changes_width(info) && same_shape(result->shape, target->shape);
}

static spv_id write_instruction(struct evaluation *e, const struct node *node,
                                const struct operation *operation, const struct value *args,
                                const struct value *result, const struct value *target)
{
    const struct spv_op_info *info = operation->info;
    uint32_t words[RULE_MAX_ARGS + 5], length = 1;
    spv_id id = 0;
    spv_use(e->b, info);
    if (result->kind) {
        spv_id type = words[length++] =
            target && keeps_converted_type(node, info, result, target) ? target->type : type_id(e, result);
        id = words[length++] = target && target->type == type ? target->id : spv_new_id(e->b);
    }
    if (info->set != SPV_SET_CORE) {
        words[length++] = spv_import(e->b, info->set);
        words[length++] = info->opcode;
    }
    for (unsigned i = 0; i < node->arg_count; i++)
        words[length++] = args[i].kind == VALUE_NUMBER ? (uint32_t)args[i].number.integer : args[i].id;
    words[0] = length << SpvWordCountShift | (info->set == SPV_SET_CORE ? info->opcode : SpvOpExtInst);

    e->write(e->context, &(struct site){{words}, decorations_for(e, node, operation, result)});
    return id;
}

/* An atomic's values must have the very type that it points to, which in a shader may be signed. */
static spv_id write_atomic(struct evaluation *e, const struct node *node, const struct operation *operation,
                           struct value *args, const struct value *result, const struct value *target)
{
    struct value in_memory = *result;
    in_memory.shape.is_signed = spv_shape_of(e->b, spv_pointee_type(e->b, args[0].id)).is_signed;
    if (!in_memory.shape.is_signed)
        return write_instruction(e, node, operation, args, result, target);

    for (unsigned i = 1; i < node->arg_count; i++)
        if (args[i].kind == VALUE_TYPED && spv_operand_kind(operation->info, i) == 'i')
            args[i].id = spv_emit(e->b, SpvOpBitcast, spv_pointee_type(e->b, args[0].id), args[i].id);
    in_memory.id = write_instruction(e, node, operation, args, &in_memory, target);
    if (!target || in_memory.id != target->id)
        drop_sign(e, &in_memory);
    return in_memory.id;
}

static void require_instruction(struct evaluation *e, const struct node *node, const struct spv_op_info *info)
{
    if (node->kind != NODE_SAME && !spv_can_use(e->b, info))
        evaluation_error(e, node, "this module or device cannot have %s", info->name);
    for (unsigned i = 0; i < node->decorations.count; i++)
        if (node->decorations.items[i].kind == SpvDecorationSaturatedConversion && !e->b->module->is_kernel)
            evaluation_error(e, node, "only a kernel can have SaturatedConversion");
}

/* A conversion to the operand's own type is not valid, and leaving it out lets one rule serve every width. */
static bool is_empty_conversion(const struct node *node, const struct spv_op_info *info,
                                const struct value *args, const struct value *result)
{
    bool converts = changes_width(info) || (info->set == SPV_SET_CORE && info->opcode == SpvOpBitcast);
    return converts && node->arg_count == 1 && same_shape(args[0].shape, result->shape);
}

static struct value evaluate_instruction(struct evaluation *e, const struct node *node,
                                         const struct value *target)
{
    const struct operation *operation = node->kind == NODE_SAME ? e->matched : node->operations;
    struct value args[RULE_MAX_ARGS] = {0};
    for (unsigned i = 0; i < node->arg_count; i++)
        args[i] = evaluate(e, node->args[i], NULL);
    struct value result = evaluation_stopped(e) ? NOTHING : type_instruction(e, node, operation, args, NULL);
    if (result.kind == VALUE_PAIR)
        evaluation_error(e, node, "%s gives a struct, which only a pattern can have", operation->info->name);
    if (e->b)
        require_instruction(e, node, operation->info);
    if (!target || !keeps_converted_type(node, operation->info, &result, target))
        require_type(e, node, result.shape);

    for (unsigned i = 0; i < node->arg_count && !evaluation_stopped(e); i++)
        if (args[i].kind == VALUE_NUMBER && args[i].shape.kind)
            args[i] = constant(e, node, args[i].number, args[i].shape);
    if (evaluation_stopped(e))
        return NOTHING;
    if (is_empty_conversion(node, operation->info, args, &result))
        return args[0];
    bool is_atomic =
        operation->info->set == SPV_SET_CORE && spv_op_flags[operation->info->opcode] & SPV_OP_ATOMIC;
    if (e->write)
        result.id = is_atomic ? write_atomic(e, node, operation, args, &result, target)
                              : write_instruction(e, node, operation, args, &result, target);
    return result;
}

static struct value evaluate_as(struct evaluation *e, const struct node *node, bool is_number)
{
    struct value value = evaluate(e, node, NULL);
    if (value.kind != (is_number ? VALUE_NUMBER : VALUE_TYPED))
        evaluation_error(e, node, "expected %s, but this is %s",
                         is_number ? "a number (use an instruction to compute on values)"
                                   : "a value with a type",
                         type_name(&value).text);
    return value;
}

/* A trip through memory that no compiler may see through. */
static struct value evaluate_volatile(struct evaluation *e, const struct node *node)
{
    struct value value = evaluate_as(e, node->args[0], false);
    if (e->write) {
        spv_id type = type_id(e, &value), variable = spv_local_variable(e->b, e->function, type);
        spv_emit(e->b, SpvOpStore, 0, variable, value.id, SpvMemoryAccessVolatileMask);
        value.id = spv_emit(e->b, SpvOpLoad, type, variable, SpvMemoryAccessVolatileMask);
    }
    return value;
}

static struct value construct(struct evaluation *e, struct spv_shape shape, const spv_id *components)
{
    struct value value = {.kind = VALUE_TYPED, .shape = shape, .id = components[0]};
    if (e->write && shape.lanes > 1)
        value.id = spv_insert(e->b, e->b->cursor, SpvOpCompositeConstruct, type_id(e, &value), 0, components,
                              shape.lanes);
    return value;
}

static struct value evaluate_splat(struct evaluation *e, const struct node *node)
{
    struct value scalar = evaluate_as(e, node->args[0], false);
    if (scalar.shape.lanes > 1)
        evaluation_error(e, node, "splat takes a scalar, not %s", type_name(&scalar).text);
    spv_id components[SPV_MAX_LANES];
    for (unsigned i = 0; i < SPV_MAX_LANES; i++)
        components[i] = scalar.id;
    scalar.shape.lanes = e->result.shape.lanes;
    return construct(e, scalar.shape, components);
}

static struct value evaluate_pair(struct evaluation *e, const struct node *node, const struct value *target)
{
    if (!target || target->kind != VALUE_PAIR)
        evaluation_error(e, node,
                         "a pair can only be the whole replacement of an instruction that gives one");
    spv_id members[2];
    for (uint32_t i = 0; i < COUNT_OF(members); i++) {
        struct value member = evaluate_as(e, node->args[i], false);
        if (!same_shape(member.shape, e->result.shape))
            evaluation_error(e, node, "member %u of the pair is %s, unlike the operands", i + 1,
                             type_name(&member).text);
        spv_id type = e->write ? spv_arg(spv_def(e->b, e->result.type), i) : 0;
        members[i] =
            type && type != type_id(e, &member) ? spv_emit(e->b, SpvOpBitcast, type, member.id) : member.id;
    }
    if (e->write)
        spv_emit_as(e->b, e->result.id, SpvOpCompositeConstruct, e->result.type, members[0], members[1]);
    return e->result;
}

static struct value evaluate_if(struct evaluation *e, const struct node *node, const struct value *target)
{
    struct number condition = evaluate_as(e, node->args[0], true).number;
    if (condition.kind != NUMBER_UNKNOWN)
        return evaluate(e, node->args[number_is_true(condition) ? 1 : 2], target);

    /* The checker cannot tell which it will be, so each must do for the other. */
    struct value first = evaluate(e, node->args[1], target), second = evaluate(e, node->args[2], target);
    if (first.kind == VALUE_NUMBER && second.kind == VALUE_NUMBER)
        return number_value(condition);
    if (first.kind == VALUE_NUMBER && second.kind == VALUE_TYPED)
        first = constant(e, node, first.number, second.shape);
    if (second.kind == VALUE_NUMBER && first.kind == VALUE_TYPED)
        second = constant(e, node, second.number, first.shape);
    if (first.kind != second.kind || !same_shape(first.shape, second.shape))
        evaluation_error(e, node, "'if' gives %s or %s, but needs one type", type_name(&first).text,
                         type_name(&second).text);
    return first;
}

/* What the rule can ask about a name or the module. */
static struct number evaluate_question(struct evaluation *e, const struct node *node)
{
    const struct node *arg = node->arg_count ? node->args[0] : NULL;
    uint8_t name = arg ? (arg->kind == NODE_NAME ? arg->name : NO_NAME) : e->rule->reference;
    const struct value *value = name == NO_NAME ? &NOTHING : &e->names[name];
    if (node->kind <= NODE_VALUE && value->kind != VALUE_TYPED)
        evaluation_error(e, node, "this question needs the name of a scalar or vector");
    if (node->kind == NODE_BITS)
        return number_of(value->shape.bits);
    if (node->kind == NODE_LANES)
        return number_of(arg ? value->shape.lanes : e->lanes);
    if (node->kind <= NODE_VALUE && name >= e->rule->capture_count)
        evaluation_error(e, node, "only a name from the pattern can be a constant");
    if (!e->b || evaluation_stopped(e))
        return (struct number){.kind = NUMBER_UNKNOWN};
    if (node->kind >= NODE_KERNEL)
        return number_of(e->b->module->is_kernel == (node->kind == NODE_KERNEL));

    uint64_t bits = 0;
    bool is_constant = spv_is_splat(e->b, value->id, &bits);
    e->does_not_apply = node->kind == NODE_VALUE && !is_constant;
    return node->kind == NODE_CONSTANT ? number_of(is_constant) : number_from_bits(bits, value->shape);
}

static struct number evaluate_arithmetic(struct evaluation *e, const struct node *node)
{
    struct number left = evaluate_as(e, node->args[0], true).number, result = left;
    bool is_decided =
        left.kind != NUMBER_UNKNOWN && node->kind == (number_is_true(left) ? NODE_OR : NODE_AND);
    struct number right =
        node->arg_count > 1 && !is_decided ? evaluate_as(e, node->args[1], true).number : left;
    const char *problem = number_compute(node->kind, left, right, &result);
    if (problem)
        evaluation_error(e, node, "%s", problem);
    return result;
}

static struct value evaluate_untyped(struct evaluation *e, const struct node *node,
                                     const struct value *target)
{
    switch (node->kind) {
    case NODE_NUMBER:
        return number_value(node->number);
    case NODE_NAME:
        drop_sign(e, &e->names[node->name]);
        return e->names[node->name];
    case NODE_VOLATILE:
        return evaluate_volatile(e, node);
    case NODE_SPLAT:
        return evaluate_splat(e, node);
    case NODE_PAIR:
        return evaluate_pair(e, node, target);
    case NODE_IF:
        return evaluate_if(e, node, target);
    default:
        return number_value(node->kind < NODE_POW2 ? evaluate_question(e, node)
                                                   : evaluate_arithmetic(e, node));
    }
}

static struct value evaluate(struct evaluation *e, const struct node *node, const struct value *target)
{
    if (evaluation_stopped(e))
        return NOTHING;
    if (node->kind == NODE_INSTRUCTION || node->kind == NODE_SAME)
        return evaluate_instruction(e, node, target);

    struct value value = evaluate_untyped(e, node, target);
    if (!node->type.kind || evaluation_stopped(e))
        return value;
    if (value.kind != VALUE_NUMBER) {
        evaluation_error(e, node, "only a number or an instruction can be given a type; use a conversion");
        return NOTHING;
    }
    uint8_t reference = e->rule->reference;
    struct spv_shape basis = reference == NO_NAME ? e->result.shape : e->names[reference].shape;
    return constant(e, node, value.number, resolve_type(e, node, node->type, basis).shape);
}

static void evaluate_store(struct evaluation *e, const struct statement *statement)
{
    struct value pointer = evaluate(e, statement->pointer, NULL),
                 value = evaluate_as(e, statement->value, false);
    if (pointer.kind != VALUE_OPAQUE || e->rule->for_each_component)
        evaluation_error(e, statement->pointer, "'store' needs a pointer matched as 'p: any', and no 'each'");
    if (!e->b || evaluation_stopped(e))
        return;

    spv_id pointee = spv_pointee_type(e->b, pointer.id);
    if (!same_shape(spv_shape_of(e->b, pointee), value.shape))
        evaluation_error(e, statement->pointer, "this is no pointer to %s", type_name(&value).text);
    else if (e->write)
        spv_emit(e->b, SpvOpStore, 0, pointer.id,
                 pointee == type_id(e, &value) ? value.id : spv_emit(e->b, SpvOpBitcast, pointee, value.id));
}

static void evaluate_when(struct evaluation *e, const struct node *node)
{
    struct value condition = evaluate(e, node, NULL);
    if (condition.kind != VALUE_TYPED || condition.shape.kind != SPV_BOOL)
        evaluation_error(e, node, "'when' needs a bool, not %s; 'where' takes a number",
                         type_name(&condition).text);
    if (e->rule->for_each_component)
        evaluation_error(e, node, "'when' cannot go with 'each'");
    /* A shader's control flow has a structure, which a cut in a loop's header would break. */
    if (e->b && !e->b->module->is_kernel)
        evaluation_error(e, node, "only a kernel can have 'when'");
    if (e->write && !evaluation_stopped(e))
        branch_open(e, condition);
}

static void evaluate_statements(struct evaluation *e)
{
    for (const struct statement *statement = e->rule->statements; statement; statement = statement->next) {
        if (statement->kind == STATEMENT_LET)
            e->names[statement->name] = evaluate(e, statement->value, NULL);
        else if (statement->kind == STATEMENT_STORE)
            evaluate_store(e, statement);
        else if (statement->kind == STATEMENT_WHEN)
            evaluate_when(e, statement->value);
        else if (!number_is_true(evaluate_as(e, statement->value, true).number) && !e->error[0])
            e->does_not_apply = true;
    }
}

static struct value evaluate_body(struct evaluation *e, const struct value *target)
{
    evaluate_statements(e);
    const struct node *node = e->rule->replacement;
    struct value value = evaluate(e, node, target);
    if (value.kind == VALUE_NUMBER && e->result.kind == VALUE_TYPED) {
        struct spv_shape shape = e->result.shape;
        shape.is_signed = false;
        value = constant(e, node, value.number, shape);
    }
    if (e->result.kind && (value.kind != e->result.kind || !same_shape(value.shape, e->result.shape)))
        evaluation_error(e, node, "the replacement is %s, but the matched instruction gives %s",
                         type_name(&value).text, type_name(&e->result).text);
    return value;
}

static struct value component_of(struct evaluation *e, struct value vector, uint32_t index)
{
    uint64_t bits;
    struct value component = vector;
    component.shape.lanes = 1;
    if (!e->b)
        return component;
    /* A rehearsal keeps the vector's id, so that questions about constants get the same answers. */
    if (e->write)
        component.id = spv_is_splat(e->b, vector.id, &bits)
                           ? spv_splat(e->b, type_id(e, &component), bits)
                           : spv_emit(e->b, SpvOpCompositeExtract, type_id(e, &component), vector.id, index);
    return component;
}

static struct value evaluate_each_component(struct evaluation *e)
{
    struct value whole = e->result, captures[RULE_MAX_NAMES], part = NOTHING;
    spv_id components[SPV_MAX_LANES] = {0};
    memcpy(captures, e->names, e->rule->capture_count * sizeof(*captures));
    e->result.shape.lanes = 1;

    for (uint32_t lane = 0; lane < (e->write ? whole.shape.lanes : 1); lane++) {
        for (unsigned i = 0; i < e->rule->capture_count; i++) {
            bool is_split = captures[i].kind == VALUE_TYPED && captures[i].shape.lanes == whole.shape.lanes;
            e->names[i] = is_split ? component_of(e, captures[i], lane) : captures[i];
        }
        part = evaluate_body(e, NULL);
        components[lane] = part.id;
    }
    e->result = whole;
    part.shape.lanes = whole.shape.lanes;
    return construct(e, part.shape, components);
}

static void find_lanes(struct evaluation *e)
{
    uint8_t reference = e->rule->reference;
    e->lanes = reference == NO_NAME ? e->result.shape.lanes : e->names[reference].shape.lanes;
}

bool evaluate_conditions(struct evaluation *e)
{
    find_lanes(e);
    evaluate_statements(e);
    return !evaluation_stopped(e);
}

bool evaluate_rule(struct evaluation *e)
{
    find_lanes(e);
    if (e->rule->for_each_component && e->result.kind != VALUE_TYPED)
        evaluation_error(e, e->rule->replacement,
                         "'each' needs an instruction that gives a scalar or vector");

    bool is_split = e->rule->for_each_component && e->result.shape.lanes > 1;
    struct value value = is_split ? evaluate_each_component(e) : evaluate_body(e, &e->result);
    if (evaluation_stopped(e))
        return false;

    if (e->write && e->result.kind && value.id != e->result.id) {
        bool is_same_type = type_id(e, &value) == e->result.type;
        spv_emit_as(e->b, e->result.id, is_same_type ? SpvOpCopyObject : SpvOpBitcast, e->result.type,
                    value.id);
    }
    branch_close(e);
    return true;
}
