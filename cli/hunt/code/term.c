#include "cli/hunt/code/term.h"

#include "cli/common/cli.h"

#include <stdio.h>
#include <string.h>

const char *const VARIABLE_NAMES[VARIABLE_COUNT] = {"v0", "v1", "v2", "v3", "u0", "u1", "s", "f0",
                                                    "f1", "i0", "i1", "i2", "n0", "n1", "n2"};
const struct spv_shape WORD = {SPV_INT, 32, 1, false}, SIGNED_WORD = {SPV_INT, 32, 1, true},
                       FLOAT_WORD = {SPV_FLOAT, 32, 1, false};

void *make(struct arena *arena, size_t count, size_t size)
{
    void *memory = arena_alloc(arena, count ? count : 1, size);
    need_memory(memory);
    return memory;
}

char *make_text(struct arena *arena, const char *pattern, ...)
{
    AUTO_TEXT struct text text = {0};
    va_list args;
    va_start(args, pattern);
    text_vprintf(&text, pattern, args);
    va_end(args);
    need_memory(!text.failed);
    return memcpy(make(arena, text.length + 1, 1), text_string(&text), text.length);
}

struct term *term_new(struct arena *arena, struct term term)
{
    return memcpy(make(arena, 1, sizeof(term)), &term, sizeof(term));
}

const struct term *term_constant(struct arena *arena, struct spv_shape type, uint64_t bits)
{
    uint64_t *components = make(arena, type.lanes, sizeof(*components));
    for (unsigned lane = 0; lane < type.lanes; lane++)
        components[lane] = spv_low_bits(bits, type.bits);
    return term_new(arena, (struct term){.kind = TERM_CONSTANT, .type = type, .bits = components});
}

const struct term *term_variable(struct arena *arena, unsigned number)
{
    bool is_float = number >= VARIABLE_FLOAT && number < VARIABLE_COUNTER;
    return term_new(
        arena, (struct term){.kind = TERM_VARIABLE, .type = is_float ? FLOAT_WORD : WORD, .number = number});
}

const struct term *term_id(struct arena *arena, enum id id)
{
    return term_new(arena, (struct term){.kind = TERM_ID, .type = WORD, .number = id});
}

const struct term *term_memory(struct arena *arena, enum space space, struct spv_shape type, uint32_t offset,
                               const struct term *index)
{
    return term_new(arena, (struct term){TERM_MEMORY, type, {index}, index != NULL, offset, .space = space});
}

struct term *term_call(struct arena *arena, enum dialect dialect, const struct instruction *instruction,
                       struct spv_shape main, struct spv_shape second)
{
    struct call call = {instruction, dialect,
                        .result = type_of_letter(instruction->signature[0], main, second),
                        .count = operand_count(instruction)};
    for (unsigned i = 0; i < call.count; i++)
        call.operands[i] = type_of_letter(instruction->signature[2 + i], main, second);
    return term_new(arena,
                    (struct term){TERM_CALL, call.result, .count = call.count, .call = call, .main = main});
}

static struct term *apply(struct arena *arena, enum dialect dialect, const struct instruction *instruction,
                          const struct term *const *args, struct spv_shape second)
{
    struct spv_shape main = args[operand_count(instruction) - 1]->type;
    main.is_signed = main.kind == SPV_INT && !(instruction->types & UNSIGNED);
    struct term *term = term_call(arena, dialect, instruction, main, second);
    memcpy(term->args, args, term->count * sizeof(*args));
    return term;
}

const struct term *term_apply(struct arena *arena, enum dialect dialect, const char *name,
                              const struct term *a, const struct term *b, const struct term *c)
{
    return apply(arena, dialect, instruction_named(name, 0), (const struct term *[]){a, b, c, NULL}, WORD);
}

const struct term *term_convert(struct arena *arena, enum dialect dialect, const struct term *value,
                                bool is_signed, struct spv_shape to)
{
    bool is_from_float = value->type.kind == SPV_FLOAT;
    const char *name = to.kind == SPV_FLOAT ? (is_from_float ? "FConvert"
                                               : is_signed   ? "ConvertSToF"
                                                             : "ConvertUToF")
                       : is_from_float      ? (to.is_signed ? "ConvertFToS" : "ConvertFToU")
                                            : (is_signed ? "SConvert" : "UConvert");
    struct term *term =
        apply(arena, dialect, instruction_named(name, 0), (const struct term *[MAX_OPERANDS]){value}, to);
    term->is_cast = to.lanes == 1;
    return term;
}

void actions_add(struct arena *arena, struct actions *list, struct action action)
{
    struct action *added = make(arena, 1, sizeof(action));
    *added = action;
    added->next = NULL;
    if (list->last)
        list->last->next = added;
    else
        list->first = added;
    list->last = added;
}

void actions_assign(struct arena *arena, struct actions *list, const struct term *target,
                    const struct term *value)
{
    actions_add(arena, list, (struct action){.kind = DO_ASSIGN, .target = target, .value = value});
}

const char *type_text(struct spv_shape type)
{
    static const char *const NAMES[SCALAR_COUNT] = {"char", "uchar", "short", "ushort", "int",   "uint",
                                                    "long", "ulong", "half",  "float",  "double"};
    static char texts[8][16];
    static unsigned turn;
    char *text = texts[turn++ % COUNT_OF(texts)];
    snprintf(text, sizeof(texts[0]), "%s%.0u",
             type.kind == SPV_BOOL ? "bool" : NAMES[__builtin_ctz(scalar_bit(type))],
             type.lanes > 1 ? type.lanes : 0u);
    return text;
}

static void add_call_name(struct text *text, const struct term *term, enum dialect dialect)
{
    static const char *const ROUNDINGS[] = {"", "_rte", "_rtz", "_rtp", "_rtn"};
    const struct instruction *instruction = term->call.instruction;
    uint32_t flags = instruction->flags;
    const char *name = dialect == DIALECT_SOURCE ? instruction->source : instruction->spirv;
    text_add(text, strchr(name, '.') ? strchr(name, '.') + 1 : name);
    if (dialect == DIALECT_SOURCE && flags & CONVERTS)
        text_printf(text, "_%s", type_text(term->type));
    if (dialect == DIALECT_SOURCE && flags & (LOADS | STORES) && term->type.lanes > 1)
        text_printf(text, "%u", term->type.lanes);
    text_printf(text, "%s%s", flags & CONVERTS && flags & SATURATES ? "_sat" : "",
                ROUNDINGS[term->call.rounding]);
}

void add_term_name(struct text *text, const struct term *term, enum dialect dialect)
{
    static const char *const FORMS[] = {
        "reduce_", "scan_inclusive_", "scan_exclusive_", "broadcast", "shuffle", "all", "any"};
    static const char *const COMBINERS[] = {"add", "min", "max", "and",  "or",     "xor",
                                            "sub", "inc", "dec", "xchg", "cmpxchg"};
    if (term->kind == TERM_GROUP)
        text_printf(text, "%s_group_%s%s", term->is_in_subgroup ? "sub" : "work", FORMS[term->form],
                    term->form < GROUP_BROADCAST ? COMBINERS[term->combiner]
                    : term->is_cast              ? "_bool"
                                                 : "");
    else if (term->is_explicit)
        text_printf(text,
                    term->combiner == COMBINE_EXCHANGE ? "atomic_exchange_explicit%.0s"
                                                       : "atomic_fetch_%s_explicit",
                    COMBINERS[term->combiner]);
    else if (term->kind == TERM_ATOMIC)
        text_printf(text, "%s_%s", term->type.bits == 64 ? "atom" : "atomic", COMBINERS[term->combiner]);
    else
        add_call_name(text, term, dialect);
}

uint32_t component_stride(enum dialect dialect, struct spv_shape type)
{
    return dialect == DIALECT_SHADER && type.bits < 32 ? 4 : type.bits / 8u;
}

uint32_t element_stride(enum dialect dialect, struct spv_shape type, bool is_unpadded)
{
    bool is_padded = type.lanes == 3 && !is_unpadded && dialect != DIALECT_SHADER;
    return component_stride(dialect, type) * (is_padded ? 4 : type.lanes);
}

static uint32_t features_of_type(struct spv_shape type)
{
    if (type.kind == SPV_FLOAT)
        return type.bits == 16 ? SPV_FEATURE_FLOAT16 : type.bits == 64 ? SPV_FEATURE_FLOAT64 : 0;
    return type.kind != SPV_INT ? 0
           : type.bits == 8     ? SPV_FEATURE_INT8
           : type.bits == 16    ? SPV_FEATURE_INT16
           : type.bits == 64    ? SPV_FEATURE_INT64
                                : 0;
}

static uint32_t features_of_group(const struct term *term, enum dialect dialect)
{
    if (!term->is_in_subgroup)
        return SPV_FEATURE_WORK_GROUP_FUNCTIONS;
    return SPV_FEATURE_SUBGROUPS | (term->form == GROUP_SHUFFLE    ? SPV_FEATURE_SUBGROUP_SHUFFLE
                                    : dialect != DIALECT_SHADER    ? 0
                                    : term->form < GROUP_BROADCAST ? SPV_FEATURE_SUBGROUP_ARITHMETIC
                                                                   : SPV_FEATURE_SUBGROUP_BALLOT);
}

static uint32_t flags_of(const struct term *term)
{
    return term->kind == TERM_CALL ? term->call.instruction->flags : 0;
}

/* Halves that are only loaded or stored need no feature. */
static void note_term(struct usage *usage, const struct term *term, enum dialect dialect, bool is_only_stored)
{
    usage->features |= is_only_stored || flags_of(term) & STORES ? 0 : features_of_type(term->type);
    usage->needs_cl_2 |= flags_of(term) & NEEDS_CL_2 || term->kind == TERM_GROUP || term->is_explicit;
    usage->calls_function |= term->kind == TERM_FUNCTION;
    if (term->kind == TERM_VARIABLE)
        usage->variables |= 1u << term->number;
    if (term->kind == TERM_MEMORY)
        usage->spaces |= 1u << term->space;
    if (term->kind == TERM_MEMORY && term->space == SPACE_GENERIC) {
        usage->spaces |= 1u << SPACE_LOCAL;
        usage->features |= SPV_FEATURE_GENERIC_POINTERS;
        usage->needs_cl_2 = true;
    }
    if (term->kind == TERM_MEMORY && term->space == SPACE_WILD)
        usage->features |= SPV_FEATURE_INT64 | (dialect == DIALECT_SHADER ? SPV_FEATURE_DEVICE_POINTERS : 0);
    if (term->kind == TERM_ID)
        usage->ids |= 1u << term->number;
    if (term->kind == TERM_ID && term->number >= ID_LANE) {
        usage->features |= SPV_FEATURE_SUBGROUPS;
        usage->needs_cl_2 = true;
    }
    if (term->kind == TERM_GROUP)
        usage->features |= features_of_group(term, dialect);
    if (term->kind == TERM_ATOMIC && term->type.bits == 64)
        usage->features |= SPV_FEATURE_INT64_ATOMICS;
    for (unsigned i = 0; i < term->count; i++)
        note_term(usage, term->args[i], dialect, flags_of(term) & LOADS);
}

void add_term_usage(struct usage *usage, const struct term *term, enum dialect dialect)
{
    note_term(usage, term, dialect, false);
}

void add_usage(struct usage *usage, const struct action *actions, enum dialect dialect)
{
    for (const struct action *action = actions; action; action = action->next) {
        if (action->target)
            note_term(usage, action->target, dialect, true);
        if (action->value)
            note_term(usage, action->value, dialect, false);
        if (action->kind == DO_LOOP)
            usage->variables |= (1u << VARIABLE_COUNTER | 1u << VARIABLE_LIMIT) << action->number;
        if (action->kind == DO_BARRIER)
            usage->fences |= action->number;
        add_usage(usage, action->body, dialect);
        add_usage(usage, action->otherwise, dialect);
    }
}

struct usage kernel_usage(const struct kernel *kernel)
{
    struct usage usage = {0};
    add_usage(&usage, kernel->body, kernel->dialect);
    add_usage(&usage, kernel->function, kernel->dialect);
    return usage;
}
