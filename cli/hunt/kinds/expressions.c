/* Expressions of three operations, integer or float. Most stay in one type. */
#include "cli/hunt/kinds/dealers.h"
#include "cli/hunt/kinds/formula.h"

enum {
    OPERATIONS = 3,
    VALUE_OPERANDS = OPERAND_LIMIT - 1, /* the last one is for counts of bits */
    TESTS_OF_ONE_SHAPE = 128,
};

struct grower {
    const struct deck *deck;
    struct arena *arena;
    struct random *random;
    struct spv_shape type;
    const struct instruction *required; /* NULL once it is in */
    const struct term *operands[OPERAND_LIMIT];
    unsigned used;
};

static const struct term *constant(struct grower *g, struct purpose purpose)
{
    uint64_t bits = purpose.kind ? edge_value(g->type, purpose, random_below(g->random, 8))
                                 : random_value(g->random, g->type, purpose, 0);
    return term_constant(g->arena, g->type, bits);
}

static const struct term *leaf(struct grower *g, struct purpose purpose)
{
    if (one_in(g->random, purpose.kind ? 2 : 6))
        return constant(g, purpose);
    bool is_new = !g->used || (g->used < VALUE_OPERANDS && !one_in(g->random, 4));
    unsigned number = purpose.kind ? VALUE_OPERANDS : is_new ? g->used++ : random_below(g->random, g->used);
    if (!g->operands[number])
        g->operands[number] = term_operand(g->arena, number, g->type, purpose);
    return g->operands[number];
}

static bool can_have(const struct grower *g, const struct term *term)
{
    struct usage usage = {0};
    add_term_usage(&usage, term, g->deck->abilities->dialect);
    return can_run(g->deck->abilities, &usage);
}

static struct term *random_call(struct grower *g, const struct instruction *instruction)
{
    enum dialect dialect = g->deck->abilities->dialect;
    for (;; instruction = NULL) {
        while (!instruction)
            instruction = instruction_at(random_below(g->random, instruction_count()));
        struct spv_shape main = g->type;
        if (main.kind == SPV_INT)
            main.is_signed =
                !(instruction->types & UNSIGNED) || (instruction->types & SIGNED && one_in(g->random, 2));
        /* Comparisons are many and alike. */
        bool is_passed_over =
            instruction != g->required && instruction->signature[0] == 'B' && !one_in(g->random, 3);
        if (instruction->flags & CHAINS && is_in_dialect(instruction, dialect) &&
            instruction->types & scalar_bit(main) && !is_passed_over &&
            !(dialect == DIALECT_SHADER && instruction->flags & SHADERS_TAKE_32 && main.bits != 32))
            return term_call(g->arena, dialect, instruction, main, main);
    }
}

/* One operation on `value` and constants, in the value's own type. */
static const struct term *with_constants(const struct grower *outer, const struct term *value)
{
    struct grower g = {outer->deck, outer->arena, outer->random, .type = value->type};
    /* Above all, compilers narrow comparisons. */
    bool compares = one_in(g.random, 2);
    struct term *call = random_call(&g, NULL);
    while (compares && call->type.kind != SPV_BOOL)
        call = random_call(&g, NULL);
    const char *letters = call->call.instruction->signature + 2;
    unsigned place = one_in(g.random, 4) ? random_below(g.random, call->count) : 0;
    for (unsigned i = 0; i < call->count; i++) {
        struct purpose purpose = letters[i] == 'C' ? purpose_of_letter('C', g.type) : (struct purpose){0};
        call->args[i] = i == (letters[place] == 'C' ? 0 : place) ? value : constant(&g, purpose);
    }
    if (call->type.kind != SPV_BOOL)
        return call;
    return term_apply(g.arena, call->call.dialect, "Select", call, value, constant(&g, (struct purpose){0}));
}

/* To another type and back, as one operation, or with one more in that type. Compilers move operations
 * across conversions. */
static const struct term *round_trip(struct grower *g, const struct term *value, bool operates)
{
    enum dialect dialect = g->deck->abilities->dialect;
    struct spv_shape other = SCALARS[random_below(g->random, g->type.kind == SPV_INT ? 8 : SCALAR_COUNT)],
                     back = g->type;
    other.lanes = g->type.lanes;
    if (other.kind == back.kind && other.bits == back.bits)
        return value;
    back.is_signed = false;
    bool is_signed = one_in(g->random, 2), reads_signed = other.is_signed;
    other.is_signed &= back.kind == SPV_FLOAT;
    const struct term *away = term_convert(g->arena, dialect, value, is_signed, other);
    if (operates && can_have(g, away))
        away = with_constants(g, away);
    const struct term *trip = term_convert(g->arena, dialect, away, reads_signed, back);
    return can_have(g, trip) ? trip : value;
}

static const struct term *grow(struct grower *g, unsigned operations, bool is_root)
{
    if (!operations)
        return leaf(g, (struct purpose){0});
    bool is_due = g->required && one_in(g->random, operations);
    if (!is_due && one_in(g->random, 7)) {
        bool operates = operations > (g->required ? 2 : 1) && !one_in(g->random, 3);
        return round_trip(g, grow(g, operations - 1 - operates, false), operates);
    }
    struct term *call = random_call(g, is_due ? g->required : NULL);
    g->required = is_due ? NULL : g->required;

    const char *letters = call->call.instruction->signature + 2;
    unsigned shares[MAX_OPERANDS] = {0}, place = 0;
    for (unsigned i = 1; i < operations; i++) {
        /* Chains are likelier to be fused than forks. */
        place = i == 1 || one_in(g->random, 3) ? random_below(g->random, call->count) : place;
        shares[letters[place] == 'C' ? 0 : place]++;
    }
    for (unsigned i = 0; i < call->count; i++)
        call->args[i] =
            letters[i] == 'C' ? leaf(g, purpose_of_letter('C', g->type)) : grow(g, shares[i], false);
    if (call->type.kind != SPV_BOOL || (is_root && one_in(g->random, 2)))
        return call;
    /* Choosing what was compared is how programs spell min, max and abs. */
    bool chooses_operands = one_in(g->random, 2);
    const struct term *chosen = chooses_operands ? call->args[0] : leaf(g, (struct purpose){0});
    const struct term *other = chooses_operands ? call->args[1] : leaf(g, (struct purpose){0});
    return term_apply(g->arena, call->call.dialect, "Select", call, chosen, other);
}

/* Compilers look for this shape, and three random operations would hardly ever have it. */
static const struct term *rotation(struct grower *g)
{
    static const char *const JOINS[] = {"BitwiseOr", "BitwiseOr", "BitwiseXor", "IAdd"};
    enum dialect dialect = g->deck->abilities->dialect;
    unsigned bits = g->type.bits,
             count = one_in(g->random, 2) ? bits / 2 : 1 + random_below(g->random, bits - 1);
    const struct term *value = term_operand(g->arena, 0, g->type, (struct purpose){0});
    const struct term *high = term_apply(g->arena, dialect, "ShiftLeftLogical", value,
                                         term_constant(g->arena, g->type, count), NULL);
    const struct term *low = term_apply(g->arena, dialect, "ShiftRightLogical", value,
                                        term_constant(g->arena, g->type, bits - count), NULL);
    return term_apply(g->arena, dialect, JOINS[random_below(g->random, COUNT_OF(JOINS))], high, low, NULL);
}

static const struct term *choose_overload(const struct deck *deck, struct random *random)
{
    for (;;) {
        const struct term *term = deck->overloads.items[random_below(random, deck->overloads.count)].term;
        /* Most code has scalars of 32 bits. */
        unsigned rarity = (term->main.lanes == 1   ? 1u
                           : term->main.lanes <= 4 ? 8u
                                                   : 32u) *
                          (term->main.bits == 32 ? 1u : 2u);
        if (one_in(random, rarity))
            return term;
    }
}

void deal_expression(const struct deck *deck, struct arena *arena, uint64_t number, struct test *test)
{
    const struct term *overload = choose_overload(deck, &test->random);
    struct grower g = {deck, arena, &test->random, overload->main, .required = overload->call.instruction};
    bool rotates = g.required->meaning == SHIFT_LEFT && one_in(&test->random, 4);
    test->formula =
        storable(arena, test->kernel.dialect, rotates ? rotation(&g) : grow(&g, OPERATIONS, true));
    test->kernel.items = number / TESTS_OF_ONE_SHAPE % 2 ? 16 : 1;
    test->kernel.groups = ROWS / test->kernel.items;
    test->kernel.is_strict = true;
}
