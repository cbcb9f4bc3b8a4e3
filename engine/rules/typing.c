/* The types of a rule's instructions. */
#include "engine/rules/evaluate.h"
#include "engine/rules/signature.h"

#include <stdio.h>
#include <string.h>

void evaluation_error(struct evaluation *e, const struct node *node, const char *format, ...)
{
    if (evaluation_stopped(e))
        return;
    va_list args;
    va_start(args, format);
    vsnprintf(e->error, sizeof(e->error), format, args);
    va_end(args);
    e->error_line = node->line;
}

bool evaluation_stopped(const struct evaluation *e)
{
    return e->does_not_apply || e->error[0];
}

bool same_shape(struct spv_shape a, struct spv_shape b)
{
    return a.kind == b.kind && a.bits == b.bits && a.lanes == b.lanes;
}

struct type_name type_name(const struct value *value)
{
    static const char *const KINDS[] = {"nothing", "a number", "", "a value of any type", "a pair"};
    struct type_name name;
    struct spv_shape shape = value->shape;
    int length = value->kind != VALUE_TYPED ? sprintf(name.text, "%s", KINDS[value->kind])
                 : shape.kind == SPV_BOOL
                     ? sprintf(name.text, "bool")
                     : sprintf(name.text, shape.kind == SPV_INT ? "int%u" : "float%u", shape.bits);
    if (value->kind == VALUE_TYPED && shape.lanes > 1)
        sprintf(name.text + length, "x%u", shape.lanes);
    return name;
}

static struct value typed(uint8_t kind, unsigned bits, unsigned lanes)
{
    return (struct value){.kind = VALUE_TYPED, .shape = {kind, (uint8_t)bits, (uint8_t)lanes, false}};
}

static bool is_real_shape(struct spv_shape shape)
{
    unsigned lanes = shape.lanes;
    shape.lanes = 1;
    for (size_t i = 0; i < RULE_SCALAR_COUNT; i++)
        if (same_shape(shape, RULE_SCALARS[i]))
            return (lanes >= 1 && lanes <= 4) || lanes == 8 || lanes == 16;
    return false;
}

struct value resolve_type(struct evaluation *e, const struct node *node, struct type_spec spec,
                          struct spv_shape basis)
{
    struct value type = typed(basis.kind, basis.bits,
                              spec.lanes    ? spec.lanes
                              : basis.lanes ? basis.lanes
                                            : 1);
    if (spec.kind == TYPE_RESULT || spec.kind == TYPE_OF_NAME) {
        const struct value *model = spec.kind == TYPE_RESULT ? &e->result : &e->names[spec.name];
        if (model->kind == VALUE_OPAQUE)
            return (struct value){.kind = VALUE_OPAQUE, .type = model->type};
        type = typed(model->shape.kind, model->shape.bits, model->shape.lanes);
    } else if (spec.kind == TYPE_SCALARS) {
        struct spv_shape first = RULE_SCALARS[__builtin_ctz(spec.scalars)];
        type.shape.kind = first.kind;
        if (__builtin_popcount(spec.scalars) == 1)
            type.shape.bits = first.bits;
    } else {
        type.shape.bits = (uint8_t)(spec.kind == TYPE_WIDE ? basis.bits * 2 : basis.bits / 2);
    }
    if (!is_real_shape(type.shape))
        evaluation_error(e, node, "there is no type %s", type_name(&type).text);
    return type;
}

static bool is_main(char code)
{
    return strchr("ifbn=", code);
}

/* The signature's code for each operand; 's' for scopes too, and 0 for literals. */
static void find_codes(const struct operation *operation, unsigned count, char *codes)
{
    const char *next = operation->signature->operands;
    for (unsigned i = 0; i < count; i++) {
        char kind = spv_operand_kind(operation->info, i);
        codes[i] = (char)(kind == 'i' ? *next : kind == 's' ? OPERAND_SCALAR_INT : 0);
        next += kind == 'i' && next[1];
    }
}

/* What the operand must be. */
static struct value wanted_type(char code, const struct value *arg, struct spv_shape main, bool in_pattern)
{
    bool is_typed = arg->kind == VALUE_TYPED;
    switch (code) {
    case OPERAND_INT:
        return typed(SPV_INT, main.bits >= 8 ? main.bits : 32, main.lanes);
    case OPERAND_FLOAT:
        return typed(SPV_FLOAT, main.bits >= 16 ? main.bits : 32, main.lanes);
    case OPERAND_BOOL:
        return typed(SPV_BOOL, 1, main.lanes);
    case OPERAND_CONDITION:
        /* From SPIR-V 1.4 one condition may choose between two vectors. A rule never writes that. */
        return typed(SPV_BOOL, 1, in_pattern && arg->shape.lanes == 1 ? 1 : main.lanes);
    case OPERAND_INT_LANES:
        return typed(SPV_INT,
                     arg->shape.kind == SPV_INT ? arg->shape.bits
                     : main.kind == SPV_INT     ? main.bits
                                                : 32,
                     main.lanes);
    case OPERAND_SCALAR_INT:
        return typed(SPV_INT, arg->shape.kind == SPV_INT ? arg->shape.bits : 32, 1);
    case OPERAND_ANY:
        return is_typed || arg->kind == VALUE_OPAQUE ? *arg : typed(main.kind, main.bits, 1);
    default:
        return typed(main.kind, main.bits, main.lanes);
    }
}

static void check_operand(struct evaluation *e, const struct node *node, const struct operation *operation,
                          unsigned index, char code, struct value *arg, const struct value *wanted)
{
    uint64_t bits;
    const char *name = operation->info->name;
    bool may_be_opaque =
        code == OPERAND_ANY || code == OPERAND_SCALAR_INT || operation->signature->result == RESULT_UNCHECKED;
    if (!code) {
        if (arg->kind != VALUE_NUMBER || arg->number.kind == NUMBER_REAL)
            evaluation_error(e, node, "operand %u of %s must be an integer literal", index + 1, name);
    } else if (arg->kind == VALUE_NUMBER) {
        arg->shape = wanted->shape;
        if (!is_real_shape(arg->shape))
            evaluation_error(e, node, "operand %u of %s needs a type, as in '1: int32'", index + 1, name);
        else if (!number_to_bits(arg->number, arg->shape, &bits))
            evaluation_error(e, node, "operand %u of %s must be a whole number", index + 1, name);
    } else if (arg->kind == VALUE_TYPED ? !same_shape(arg->shape, wanted->shape)
                                        : arg->kind != VALUE_OPAQUE || !may_be_opaque) {
        evaluation_error(e, node, "operand %u of %s is %s, but must be %s", index + 1, name,
                         type_name(arg).text,
                         wanted->shape.kind ? type_name(wanted).text : "a scalar or vector");
    }
}

static unsigned constructed_lanes(struct evaluation *e, const struct node *node, const struct value *args,
                                  struct spv_shape main)
{
    unsigned lanes = 0;
    for (unsigned i = 0; i < node->arg_count; i++) {
        lanes += args[i].shape.lanes;
        if (args[i].shape.kind != main.kind || args[i].shape.bits != main.bits || node->arg_count < 2)
            evaluation_error(e, node, "CompositeConstruct needs two or more parts with one component type");
    }
    return lanes <= SPV_MAX_LANES ? lanes : 0;
}

static void check_indices(struct evaluation *e, const struct node *node, const struct value *args,
                          unsigned first, unsigned lanes)
{
    for (unsigned i = first; i < node->arg_count; i++)
        if (args[i].kind == VALUE_NUMBER && (lanes < 2 || (uint64_t)args[i].number.integer >= lanes))
            evaluation_error(e, node, "there is no component %lld", (long long)args[i].number.integer);
}

/* The result's type as far as the operands decide it; `given` decides the rest. */
static struct value result_type(struct evaluation *e, const struct node *node,
                                const struct operation *operation, const struct value *args,
                                struct spv_shape main, const struct value *given)
{
    unsigned given_bits = given->shape.bits > 1 ? given->shape.bits : 32;
    switch (operation->signature->result) {
    case RESULT_BOOLS:
        return typed(SPV_BOOL, 1, main.lanes);
    case RESULT_ONE_BOOL:
        return typed(SPV_BOOL, 1, 1);
    case RESULT_COMPONENT:
        if (spv_operand_kind(operation->info, 1) == 'l')
            check_indices(e, node, args, 1, main.lanes);
        return typed(main.kind, main.bits, 1);
    case RESULT_TO_INT:
        return typed(SPV_INT, given_bits, main.lanes);
    case RESULT_TO_FLOAT:
        return typed(SPV_FLOAT, given_bits, main.lanes);
    case RESULT_BITCAST:
        if (main.kind == SPV_BOOL || given->shape.kind == SPV_BOOL)
            evaluation_error(e, node, "a bool has no bits to cast");
        return typed(given->shape.kind, given_bits, (unsigned)main.bits * main.lanes / given_bits);
    case RESULT_CONSTRUCT:
        return typed(main.kind, main.bits, constructed_lanes(e, node, args, main));
    case RESULT_SHUFFLE:
        check_indices(e, node, args, 2, main.lanes > 1 ? (unsigned)main.lanes + args[1].shape.lanes : 0);
        return typed(main.kind, main.bits, node->arg_count - 2u);
    case RESULT_PAIR:
        return (struct value){.kind = VALUE_PAIR, .shape = main};
    case RESULT_PACKED:
        return typed(SPV_INT, 32, 1);
    case RESULT_TWO_FLOATS:
        return typed(SPV_FLOAT, 32, 2);
    case RESULT_FOUR_FLOATS:
        return typed(SPV_FLOAT, 32, 4);
    case RESULT_UNCHECKED:
        return given->kind ? *given : typed(main.kind, main.bits, main.lanes);
    default:
        return typed(main.kind, main.bits, main.lanes);
    }
}

/* The first operand that has a type. */
static const struct value *find_basis(const struct value *args, const char *codes, unsigned count,
                                      bool main_only)
{
    for (unsigned i = 0; i < count; i++)
        if (args[i].kind == VALUE_TYPED && codes[i] && (!main_only || is_main(codes[i])))
            return &args[i];
    return NULL;
}

struct value type_instruction(struct evaluation *e, const struct node *node,
                              const struct operation *operation, struct value *args,
                              const struct value *given)
{
    char codes[RULE_MAX_ARGS] = {0};
    find_codes(operation, node->arg_count, codes);
    enum result_code result_code = operation->signature->result;
    const struct value *main_arg = find_basis(args, codes, node->arg_count, true);
    const struct value *basis = main_arg ? main_arg : find_basis(args, codes, node->arg_count, false);

    bool converts = result_code >= RESULT_TO_INT && result_code <= RESULT_BITCAST;
    struct value stated = given ? *given : (struct value){0};
    if (!given && node->type.kind)
        stated = resolve_type(e, node, node->type, basis ? basis->shape : (struct spv_shape){0});
    else if (converts && node->kind == NODE_SAME)
        stated = resolve_type(e, node, (struct type_spec){.kind = TYPE_RESULT}, e->result.shape);
    struct spv_shape main = main_arg                     ? main_arg->shape
                            : result_code == RESULT_MAIN ? stated.shape
                                                         : (struct spv_shape){0};

    for (unsigned i = 0; i < node->arg_count; i++) {
        struct value wanted = codes[i] ? wanted_type(codes[i], &args[i], main, given) : (struct value){0};
        check_operand(e, node, operation, i, codes[i], &args[i], &wanted);
    }
    if (operation->info->set == SPV_SET_CORE && !(spv_op_flags[operation->info->opcode] & SPV_OP_HAS_RESULT))
        return (struct value){0};
    if (!stated.kind && converts)
        evaluation_error(e, node, "%s needs a result type, as in '%s(x): %s'", operation->info->name,
                         operation->info->name, result_code == RESULT_TO_FLOAT ? "float32" : "int32");

    struct value result = result_type(e, node, operation, args, main, &stated);
    /* Unless the rule spells out the components, the instruction decides how many there are. */
    if (node->type.kind && node->type.kind < TYPE_RESULT && !node->type.lanes && result.kind == VALUE_TYPED)
        stated.shape.lanes = result.shape.lanes;
    if (result.kind == VALUE_TYPED && !is_real_shape(result.shape))
        evaluation_error(e, node, "%s cannot give %s", operation->info->name, type_name(&result).text);
    else if (stated.kind && (stated.kind != result.kind || !same_shape(stated.shape, result.shape)))
        evaluation_error(e, node, "%s gives %s here, not %s", operation->info->name, type_name(&result).text,
                         type_name(&stated).text);
    return result;
}
