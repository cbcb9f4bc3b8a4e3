/* Every overload of every built-in, with loaded and with constant operands. */
#include "cli/hunt/kinds/dealers.h"
#include "cli/hunt/kinds/formula.h"

#include <string.h>

enum {
    CONSTANT_ROWS = 32,
    WIDE_GROUP = 16,
};

static const uint8_t SIZES[] = {1, 2, 3, 4, 8, 16};

static bool takes_main(const struct instruction *instruction, enum dialect dialect, struct spv_shape main)
{
    unsigned bit = scalar_bit(main), sizes = instruction->sizes;
    /* In SPIR-V the instruction has the sign, so one that takes both needs only one test. */
    bool is_double = dialect != DIALECT_SOURCE && bit & SIGNED && instruction->types & bit << 1;
    return instruction->types & bit && (!sizes || sizes >> main.lanes & 1) && !is_double &&
           (dialect != DIALECT_SHADER ||
            (main.lanes <= 4 && (!(instruction->flags & SHADERS_TAKE_32) || main.bits == 32)));
}

static bool takes_second(const struct instruction *instruction, enum dialect dialect, struct spv_shape main,
                         struct spv_shape second)
{
    unsigned bit = scalar_bit(second), types = instruction->second_types;
    if (!(types & bit))
        return false;
    if (instruction->meaning == SHUFFLE)
        return second.bits == main.bits && instruction->sizes >> second.lanes & 1;
    /* OpenCL C leaves a cast between vectors of different lengths to the implementation. */
    if (dialect == DIALECT_SOURCE)
        return second.lanes == main.lanes && (instruction->meaning != BITCAST || second.bits == main.bits);
    bool is_same = second.kind == main.kind && second.bits == main.bits;
    if ((bit & SIGNED && types & bit << 1) || (is_same && !has_prefix(instruction->spirv, "Sat")) ||
        (dialect == DIALECT_SHADER && second.lanes > 4))
        return false;
    return instruction->meaning == BITCAST ? second.bits * second.lanes == main.bits * main.lanes
                                           : second.lanes == main.lanes;
}

static const struct term *operand_for(struct arena *arena, const struct term *call, unsigned i)
{
    const struct instruction *instruction = call->call.instruction;
    struct spv_shape type = call->call.operands[i];
    if (type.kind != SPV_BOOL)
        return term_operand(arena, i, type, purpose_of_letter(instruction->signature[2 + i], call->main));
    /* Half of these values are 0. In OpenCL C, a vector of conditions is as wide as what it chooses. */
    type =
        (struct spv_shape){SPV_INT, call->call.dialect == DIALECT_SOURCE ? type.bits : 32, type.lanes, true};
    return term_apply(arena, call->call.dialect, "SLessThan",
                      term_operand(arena, i, type, (struct purpose){0}), term_constant(arena, type, 0), NULL);
}

static void offer_call(struct deck *deck, struct arena *arena, struct term *call, enum rounding rounding)
{
    call->call.rounding = rounding;
    for (unsigned i = 0; i < call->count; i++)
        call->args[i] = operand_for(arena, call, i);
    offer_overload(deck, call);
}

static void list_family(struct deck *deck, struct arena *arena, const struct instruction *instruction,
                        enum rounding rounding)
{
    enum dialect dialect = deck->abilities->dialect;
    size_t first = deck->overloads.count, shapes = SCALAR_COUNT * COUNT_OF(SIZES);
    for (size_t i = 0; i < shapes; i++) {
        struct spv_shape main = SCALARS[i % SCALAR_COUNT];
        main.lanes = SIZES[i / SCALAR_COUNT];
        if (!takes_main(instruction, dialect, main))
            continue;
        if (!instruction->second_types)
            offer_call(deck, arena, term_call(arena, dialect, instruction, main, main), rounding);
        for (size_t j = 0; j < shapes && instruction->second_types; j++) {
            struct spv_shape second = SCALARS[j % SCALAR_COUNT];
            second.lanes = SIZES[j / SCALAR_COUNT];
            if (takes_second(instruction, dialect, main, second))
                offer_call(deck, arena, term_call(arena, dialect, instruction, main, second), rounding);
        }
        /* Each size of a load or a store has a name of its own, and few overloads. */
        if (deck->kind == KIND_BUILT_INS && instruction->flags & (LOADS | STORES) && main.kind == SPV_FLOAT &&
            main.bits == 32) {
            close_family(deck, first);
            first = deck->overloads.count;
        }
    }
    close_family(deck, first);
}

void list_built_ins(struct deck *deck, struct arena *arena)
{
    enum dialect dialect = deck->abilities->dialect;
    const struct instruction *instruction;
    for (size_t i = 0; (instruction = instruction_at(i)); i++) {
        uint32_t flags = instruction->flags;
        if (!is_in_dialect(instruction, dialect) || (deck->kind == KIND_CONSTANTS && flags & LOADS) ||
            (deck->kind == KIND_EXPRESSIONS && !(flags & CHAINS)))
            continue;
        bool rounds = flags & ROUNDS && dialect != DIALECT_SHADER &&
                      (dialect == DIALECT_SOURCE || instruction->meaning != RESIZE);
        for (enum rounding rounding = 0; rounding <= (rounds ? ROUNDING_RTN : ROUNDING_DEFAULT); rounding++)
            list_family(deck, arena, instruction, rounding);
    }
}

/* Groups of one build fastest, and a shader's operands are then uniform. Wider ones get vectorised. */
static void set_rows(struct kernel *kernel, uint32_t rows, uint64_t pass)
{
    bool is_wide = pass % 2 != (kernel->dialect == DIALECT_SHADER);
    kernel->items = is_wide ? WIDE_GROUP : 1;
    kernel->groups = rows / kernel->items;
}

void deal_built_in(const struct deck *deck, struct arena *arena, uint64_t number, struct test *test)
{
    size_t count = deck->overloads.count;
    test->formula = storable(arena, test->kernel.dialect, deck->overloads.items[number % count].term);
    set_rows(&test->kernel, ROWS, number / count);
}

static const struct term *constant_for(struct arena *arena, struct random *random, const struct term *operand,
                                       int edge, unsigned attempt, bool is_splat)
{
    uint64_t *bits = make(arena, operand->type.lanes, sizeof(*bits));
    for (unsigned lane = 0; lane < operand->type.lanes; lane++)
        bits[lane] = is_splat && lane ? bits[0]
                     : edge >= 0      ? edge_value(operand->type, operand->purpose, (unsigned)edge + lane)
                                      : random_value(random, operand->type, operand->purpose, attempt);
    return term_new(arena, (struct term){.kind = TERM_CONSTANT, .type = operand->type, .bits = bits});
}

/* Of an overload's tests, the first half have only constants. In the rest, one of several operands is one. */
void deal_constants(const struct deck *deck, struct arena *arena, uint64_t number, struct test *test)
{
    size_t count = deck->overloads.count;
    uint64_t overload = number / CONSTANT_TESTS;
    unsigned turn = number % CONSTANT_TESTS;
    const struct term *call = deck->overloads.items[overload % count].term;
    const struct term *loaded = storable(arena, test->kernel.dialect, call);
    struct operands operands = operands_of(loaded);
    bool is_mixed = call->count > 1 && turn >= CONSTANT_TESTS / 2;
    set_rows(&test->kernel, CONSTANT_ROWS, overload / count);

    for (unsigned attempt = 0; attempt < 16; attempt++) {
        unsigned chosen = operands.terms[call->count - 1]->purpose.kind
                              ? call->count - 1
                              : random_below(&test->random, call->count);
        bool takes_edges = !attempt && test->is_first_pass && (is_mixed || call->count == 1);
        bool is_splat = is_mixed || one_in(&test->random, 2);
        int edge = takes_edges ? (int)(is_mixed ? turn - CONSTANT_TESTS / 2 : turn) : -1;
        test->formula = loaded;
        for (unsigned i = 0; i < call->count; i++)
            if (!is_mixed || i == chosen)
                test->formula = term_replace(
                    arena, test->formula, operands.terms[i],
                    constant_for(arena, &test->random, operands.terms[i], edge, attempt, is_splat));
        struct test few = *test;
        few.kernel.items = few.kernel.groups = 1;
        if (sample_rows(arena, &few).count)
            return;
    }
    test->formula = loaded;
}
