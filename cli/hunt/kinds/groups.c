/* Atomics, and work-group and subgroup functions, at every type. Each test is a small program. */
#include "cli/hunt/kinds/dealers.h"
#include "cli/hunt/kinds/interpret.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    GROUPS = 4, /* each has values of its own sort */
    COLUMNS = 4,
};

/* A test's buffer has columns, with a value for each work-item. */
struct table {
    struct arena *arena;
    enum dialect dialect;
    const struct term *overload;
    uint32_t items, stride;
    char *bytes;
    struct actions actions;
};

const struct term *term_atomic(struct arena *arena, enum combiner combiner, const struct term *place,
                               const struct term *value)
{
    return term_new(arena, (struct term){TERM_ATOMIC,
                                         place->type,
                                         {place, value},
                                         value ? 2 : 1,
                                         .combiner = combiner,
                                         .space = place->space});
}

static void add_if_equal(struct arena *arena, enum dialect dialect, struct actions *list, enum id id,
                         uint32_t value, const struct term *action)
{
    struct actions body = {0};
    actions_assign(arena, &body, NULL, action);
    const struct term *test =
        term_apply(arena, dialect, "IEqual", term_id(arena, id), term_constant(arena, WORD, value), NULL);
    actions_add(arena, list, (struct action){.kind = DO_IF, .value = test, .body = body.first});
}

void add_for_leader(struct arena *arena, enum dialect dialect, struct actions *list,
                    const struct term *action)
{
    add_if_equal(arena, dialect, list, dialect == DIALECT_SHADER ? ID_LEADER : ID_LANE,
                 dialect == DIALECT_SHADER, action);
}

void add_subgroup_count(struct arena *arena, enum dialect dialect, struct actions *list,
                        const struct term *place, enum id id)
{
    bool counts = id == ID_SUBGROUP_COUNT;
    add_for_leader(
        arena, dialect, list,
        term_atomic(arena, counts ? COMBINE_INC : COMBINE_ADD, place, counts ? NULL : term_id(arena, id)));
    if (counts)
        add_if_equal(arena, dialect, list, ID_LOCAL, 0,
                     term_atomic(arena, COMBINE_SUB, place, term_id(arena, id)));
}

static bool has_group_function(const struct abilities *abilities, const struct term *term)
{
    bool is_float = term->type.kind == SPV_FLOAT, is_bitwise = term->combiner >= COMBINE_AND;
    if ((term->form >= GROUP_ALL || term->is_cast) && scalar_bit(term->type) != scalar_bit(WORD))
        return false;
    if (abilities->dialect != DIALECT_SHADER)
        return !is_bitwise && (term->form != GROUP_SHUFFLE ||
                               (term->is_in_subgroup && abilities->dialect == DIALECT_SOURCE));
    /* Other types need a feature of their own, and a scan's infinities may be assumed away. */
    return term->is_in_subgroup && abilities->features & SPV_FEATURE_SUBGROUP_ARITHMETIC &&
           scalar_bit(term->type) & (INT_32 | FLOAT | DOUBLE) &&
           !(is_float && (is_bitwise || (term->form == GROUP_EXCLUSIVE && term->combiner != COMBINE_ADD)));
}

static bool has_atomic(const struct abilities *abilities, const struct term *term)
{
    if (term->is_explicit)
        return abilities->dialect == DIALECT_SOURCE && scalar_bit(term->type) & INT_32 &&
               (term->combiner <= COMBINE_SUB || term->combiner == COMBINE_EXCHANGE);
    bool is_basic = term->combiner == COMBINE_ADD || term->combiner >= COMBINE_SUB;
    return term->type.kind == SPV_INT && (term->type.bits == 32 || (is_basic && term->space == SPACE_GLOBAL &&
                                                                    abilities->dialect != DIALECT_SHADER));
}

static void list_family(struct deck *deck, struct arena *arena, struct term term)
{
    size_t first = deck->overloads.count;
    for (unsigned i = 0; i < SCALAR_COUNT; i++) {
        term.type = SCALARS[i];
        if (1u << i & (INT_32 | INT_64 | FLOATS) &&
            (term.kind == TERM_ATOMIC ? has_atomic : has_group_function)(deck->abilities, &term))
            offer_overload(deck, term_new(arena, term));
    }
    close_family(deck, first);
}

void list_group_functions(struct deck *deck, struct arena *arena)
{
    for (unsigned i = 0; i < 2 * GROUP_FORM_COUNT; i++)
        for (enum combiner combiner = 0; combiner < (i / 2 < GROUP_BROADCAST ? COMBINE_SUB : 1); combiner++)
            list_family(
                deck, arena,
                (struct term){
                    .kind = TERM_GROUP, .form = i / 2, .combiner = combiner, .is_in_subgroup = i % 2});
    for (unsigned i = 0; i < 2 && deck->abilities->dialect == DIALECT_KERNEL; i++)
        list_family(
            deck, arena,
            (struct term){.kind = TERM_GROUP, .form = GROUP_BROADCAST, .is_in_subgroup = i, .is_cast = true});
    for (unsigned i = 0; i < 4 * COMBINER_COUNT; i++)
        list_family(deck, arena,
                    (struct term){.kind = TERM_ATOMIC,
                                  .combiner = i / 4,
                                  .is_explicit = i / 2 % 2,
                                  .space = i % 2 ? SPACE_LOCAL : SPACE_GLOBAL});
    /* A shader's SubgroupSize need not be the number of its work-items. */
    for (enum id id = ID_SUBGROUP_SIZE; id < ID_COUNT && deck->abilities->dialect != DIALECT_SHADER; id++) {
        size_t first = deck->overloads.count;
        offer_overload(deck, term_id(arena, id));
        close_family(deck, first);
    }
}

/* Sums are small, so that they are exact in any order. */
static uint64_t draw_value(struct random *random, const struct table *table, unsigned group)
{
    const struct term *overload = table->overload;
    struct spv_shape type = overload->type;
    bool is_vote = overload->kind == TERM_GROUP && overload->form >= GROUP_ALL;
    bool is_sum = overload->combiner == COMBINE_ADD ||
                  (overload->combiner >= COMBINE_SUB && overload->combiner < COMBINE_EXCHANGE);
    int small = 1 + (int)random_below(random, 15);
    small = group == 1 || (group > 1 && one_in(random, 2)) ? -small : small;
    if (overload->is_cast)
        return one_in(random, 2);
    if (is_vote && group == 3)
        return one_in(random, 2) ? 0 : (uint32_t)-abs(small);
    if (is_vote)
        return group == 1 || (group > 1 && one_in(random, 8)) ? 0 : 1u << random_below(random, 32);
    if (type.kind == SPV_FLOAT) {
        double largest = table->dialect == DIALECT_SHADER ? 1e30 : INFINITY;
        return float_bits(group == 3 && !is_sum && one_in(random, 2) ? copysign(largest, small) : small,
                          type.bits);
    }
    return group < 3 || (is_sum && type.is_signed) ? spv_low_bits((uint64_t)small, type.bits)
                                                   : random_value(random, type, (struct purpose){0}, 0);
}

static uint32_t column_offset(const struct table *table, unsigned column)
{
    return column * GROUPS * table->items * (table->stride < 4 ? 4 : table->stride);
}

static void put(struct table *table, unsigned column, uint32_t row, uint64_t bits)
{
    memcpy(table->bytes + column_offset(table, column) + (size_t)row * table->stride, &bits,
           table->overload->type.bits / 8u);
}

static const struct term *at(const struct table *table, unsigned column, const struct term *row)
{
    return term_memory(table->arena, SPACE_GLOBAL, table->overload->type, column_offset(table, column), row);
}

static const struct term *apply(const struct table *table, const char *name, const struct term *a,
                                const struct term *b)
{
    return term_apply(table->arena, table->dialect, name, a, b, NULL);
}

static const struct term *call_with(const struct table *table, struct term term, const struct term *a,
                                    const struct term *b)
{
    term.args[0] = a;
    term.args[1] = b;
    term.count = term.form == GROUP_BROADCAST || term.form == GROUP_SHUFFLE ? 2 : 1;
    return term_new(table->arena, term);
}

static void write_atomic(struct table *table, struct random *random, const uint64_t *values)
{
    struct arena *arena = table->arena;
    const struct term *overload = table->overload, *row = term_id(arena, ID_GLOBAL),
                      *cell = at(table, 1, row), *place = cell;
    for (uint32_t i = 0; i < GROUPS * table->items; i++) {
        put(table, 2, i, draw_value(random, table, i / table->items));
        put(table, 3, i, one_in(random, 2) ? values[i] : ~values[i]);
    }
    if (overload->space == SPACE_LOCAL) {
        place = term_memory(arena, SPACE_LOCAL, overload->type, 0, term_id(arena, ID_LOCAL));
        actions_assign(arena, &table->actions, place, cell);
    }
    bool steps = overload->combiner == COMBINE_INC || overload->combiner == COMBINE_DEC;
    struct term atomic = *term_atomic(arena, overload->combiner, place, steps ? NULL : at(table, 2, row));
    atomic.is_explicit = overload->is_explicit;
    if (overload->combiner == COMBINE_COMPARE_EXCHANGE) {
        atomic.args[atomic.count++] = atomic.args[1];
        atomic.args[1] = at(table, 3, row);
    }
    actions_assign(arena, &table->actions, at(table, 0, row), term_new(arena, atomic));
    if (place != cell)
        actions_assign(arena, &table->actions, cell, place);
}

/* What a lane's result is if its subgroup ends there. */
static void put_running_results(struct table *table, const uint64_t *values)
{
    const struct term *overload = table->overload;
    struct answer sum = exactly(0);
    for (uint32_t i = 0; i < GROUPS * table->items; i++) {
        bool is_first = i % table->items == 0, is_vote = overload->form >= GROUP_ALL;
        struct answer value = exactly(is_vote ? values[i] != 0 : values[i]);
        struct answer before = is_first ? identity_of(overload->combiner, overload->type) : sum;
        enum combiner combiner = !is_vote                      ? overload->combiner
                                 : overload->form == GROUP_ALL ? COMBINE_AND
                                                               : COMBINE_OR;
        sum = is_first ? value : combine(combiner, DIALECT_KERNEL, overload->type, sum, value);
        bool moves = overload->form == GROUP_BROADCAST || overload->form == GROUP_SHUFFLE;
        put(table, 2, i, moves ? values[i] : overload->form == GROUP_EXCLUSIVE ? before.bits : sum.bits);
    }
}

/* Nobody knows which work-items make a subgroup. So each takes its value by its lane, and compares the result
 * with a table of the right ones. A right driver stores only zeros. */
static void write_subgroup_function(struct table *table, const uint64_t *values)
{
    struct arena *arena = table->arena;
    const struct term *overload = table->overload, *lane = term_id(arena, ID_LANE),
                      *zero = term_constant(arena, WORD, 0), *one = term_constant(arena, WORD, 1),
                      *size = term_id(arena, ID_SUBGROUP_SIZE), *mark = one;
    if (table->dialect == DIALECT_SHADER) {
        /* Nor need a shader's active lanes be the first ones. If they are not, nothing is checked. */
        struct term reduction = {.kind = TERM_GROUP, .type = WORD, .is_in_subgroup = true};
        size = call_with(table, reduction, one, NULL);
        reduction.combiner = COMBINE_MAX;
        mark =
            term_apply(arena, table->dialect, "Select",
                       apply(table, "ULessThan", call_with(table, reduction, lane, NULL), size), one, zero);
        lane = apply(table, "GLSL.UMin", lane, term_constant(arena, WORD, table->items - 1));
    }
    enum group_form form = overload->form;
    const struct term *last = apply(table, "ISub", size, one);
    const struct term *source = form == GROUP_BROADCAST ? zero
                                : form == GROUP_SHUFFLE
                                    ? apply(table, "UMod", apply(table, "IAdd", lane, one), size)
                                : form == GROUP_INCLUSIVE || form == GROUP_EXCLUSIVE ? lane
                                                                                     : last;
    const struct term *row = term_id(arena, ID_GLOBAL),
                      *first = apply(table, "ISub", row, term_id(arena, ID_LOCAL));
    put_running_results(table, values);
    const struct term *result =
        call_with(table, *overload, at(table, 1, apply(table, "IAdd", first, lane)), source);
    const struct term *differs =
        apply(table, overload->type.kind == SPV_FLOAT ? "FUnordNotEqual" : "INotEqual", result,
              at(table, 2, apply(table, "IAdd", first, source)));
    /* Outside the ?:, as all work-items must call a group function. */
    actions_assign(arena, &table->actions, term_variable(arena, VARIABLE_VARYING),
                   term_apply(arena, table->dialect, "Select", differs, one, zero));
    const struct term *verdict = term_variable(arena, VARIABLE_VARYING);
    actions_assign(arena, &table->actions, term_memory(arena, SPACE_GLOBAL, WORD, 0, row),
                   mark == one ? verdict : apply(table, "BitwiseAnd", verdict, mark));
}

void deal_group_function(const struct deck *deck, struct arena *arena, uint64_t number, struct test *test)
{
    static const uint32_t ITEMS[] = {20, 64, 7, 33, 16, 1, 48, 12};
    uint64_t pass = number / deck->overloads.count;
    const struct term *overload = deck->overloads.items[number % deck->overloads.count].term;
    struct table table = {arena, test->kernel.dialect, overload, ITEMS[pass % COUNT_OF(ITEMS)],
                          .stride = component_stride(test->kernel.dialect, overload->type)};
    uint32_t rows = GROUPS * table.items, size = column_offset(&table, COLUMNS);
    table.bytes = make(arena, size, 1);
    memset(table.bytes, 0x55, column_offset(&table, 1));
    uint64_t *values = make(arena, rows, sizeof(*values));
    for (uint32_t i = 0; i < rows; i++)
        put(&table, 1, i, values[i] = draw_value(&test->random, &table, i / table.items));

    const struct term *row = term_id(arena, ID_GLOBAL);
    unsigned columns = overload->kind == TERM_ATOMIC ? COLUMNS : overload->is_in_subgroup ? 3 : 2;
    if (overload->kind == TERM_ATOMIC)
        write_atomic(&table, &test->random, values);
    else if (overload->kind == TERM_ID)
        add_subgroup_count(arena, table.dialect, &table.actions, at(&table, 1, NULL), overload->number);
    else if (overload->is_in_subgroup)
        write_subgroup_function(&table, values);
    else
        actions_assign(
            arena, &table.actions, at(&table, 0, row),
            call_with(&table, *overload, at(&table, 1, row), term_constant(arena, WORD, table.items / 2)));
    test->kernel = (struct kernel){table.dialect, table.actions.first, .items = table.items, .groups = GROUPS,
                                   .subgroup_size = pass % 3 == 1 ? 0 : deck->abilities->subgroup_size};
    test->input = (struct span){table.bytes, column_offset(&table, columns)};
}
