#include "cli/common/cli.h"
#include "cli/hunt/kinds/dealers.h"

#include <string.h>

const char *const KIND_NAMES[KIND_COUNT] = {"built-ins", "constants", "groups", "expressions", "programs"};

static bool is_named(const struct deck *deck, const struct term *term)
{
    AUTO_TEXT struct text names = {0};
    add_family(&names, term, deck->abilities->dialect);
    for (enum dialect dialect = 0; term->kind == TERM_CALL && dialect <= DIALECT_SHADER; dialect++) {
        text_add(&names, " ");
        if (is_in_dialect(term->call.instruction, dialect))
            add_term_name(&names, term, dialect);
    }
    for_each_word (name, names.data, " ") {
        char word[64] = "";
        strncat(word, name.start, name.length < sizeof(word) ? name.length : sizeof(word) - 1);
        for_each_word (pattern, deck->selection->names, WORD_SEPARATORS)
            if (glob_matches(pattern, word))
                return true;
    }
    return false;
}

bool can_run(const struct abilities *abilities, const struct usage *usage)
{
    return !(usage->features & ~abilities->features) &&
           (!usage->needs_cl_2 || abilities->cl_2 || abilities->dialect != DIALECT_SOURCE);
}

void offer_overload(struct deck *deck, const struct term *term)
{
    const struct selection *selection = deck->selection;
    struct spv_shape main = term->kind == TERM_CALL ? term->main : term->type;
    struct usage usage = {0};
    add_term_usage(&usage, term, deck->abilities->dialect);
    /* In SPIR-V, an unsigned type may stand for both. */
    unsigned bit = scalar_bit(main),
             types = bit | (deck->abilities->dialect != DIALECT_SOURCE ? (bit & UNSIGNED) >> 1 : 0);
    bool has_floats = main.kind == SPV_FLOAT || term->type.kind == SPV_FLOAT;
    if (can_run(deck->abilities, &usage) && !(has_floats && deck->abilities->has_loose_floats) &&
        (!selection->types || selection->types & types) && (!*selection->names || is_named(deck, term)))
        need_memory(list_push(deck->overloads, (struct overload){term, 0}));
}

static int compare_overloads(const void *a, const void *b)
{
    double first = ((const struct overload *)a)->order, second = ((const struct overload *)b)->order;
    return (first > second) - (first < second);
}

static double random_fraction(struct random *random)
{
    return (double)(random_next(random) >> 11) * 0x1p-53;
}

/* Constants are folded most in scalars. A long function may be compiled once for each component. */
static double delay_of(const struct deck *deck, const struct term *term)
{
    if (deck->kind == KIND_CONSTANTS)
        return term->main.lanes > 1 ? 0.8 : 0;
    return term->kind == TERM_CALL && term->call.instruction->ulps > 0 ? term->main.lanes / 3.0 : 0;
}

/* One of each family comes first. */
void close_family(struct deck *deck, size_t first)
{
    size_t count = deck->overloads.count - first;
    if (!count)
        return;
    struct overload *family = deck->overloads.items + first;
    bool has_constants = deck->kind == KIND_CONSTANTS;
    for (size_t i = 0; i < count; i++)
        family[i].order = random_fraction(&deck->random) + delay_of(deck, family[i].term);
    qsort(family, count, sizeof(*family), compare_overloads);
    for (size_t i = 0; i < count; i++) {
        double place = (double)i + random_fraction(&deck->random);
        family[i].order = has_constants || !i ? place : 1 + place / (double)count;
    }
    deck->family_count++;
}

bool deck_open(struct deck *deck, struct arena *arena)
{
    const struct selection *selection = deck->selection;
    bool is_asked_for = selection->kinds >> deck->kind & 1;
    if (selection->kinds && !is_asked_for)
        return false;
    if (deck->kind == KIND_PROGRAMS)
        return (is_asked_for || selection->traits || (!*selection->names && !selection->types)) &&
               !(selection->traits & ~possible_traits(deck->abilities));
    if (!is_asked_for && selection->traits && !*selection->names)
        return false;
    (deck->kind == KIND_GROUPS ? list_group_functions : list_built_ins)(deck, arena);
    if (deck->overloads.count)
        qsort(deck->overloads.items, deck->overloads.count, sizeof(struct overload), compare_overloads);
    return deck->overloads.count;
}

bool is_built_in_name(const char *pattern)
{
    bool is_found = false;
    for (unsigned i = 0; i < 2 * (DIALECT_SHADER + 1) && !is_found; i++) {
        AUTO_ARENA struct arena arena = {0};
        struct deck deck = {i % 2 ? KIND_GROUPS : KIND_BUILT_INS,
                            &(struct abilities){i / 2, SPV_ALL_FEATURES, .cl_2 = ""},
                            .selection = &(struct selection){.names = pattern}};
        is_found = deck_open(&deck, &arena);
        list_free(deck.overloads);
    }
    return is_found;
}

uint64_t deck_size(const struct deck *deck)
{
    return deck->kind >= KIND_EXPRESSIONS
               ? 0
               : deck->overloads.count * (deck->kind == KIND_CONSTANTS ? CONSTANT_TESTS : 1);
}

struct test deck_deal(const struct deck *deck, struct arena *arena, uint64_t number)
{
    struct test test = {.kernel.dialect = deck->abilities->dialect,
                        .random = random_branch(deck->random, number),
                        .is_first_pass = number < deck_size(deck)};
    if (deck->kind == KIND_PROGRAMS)
        deal_program(deck, arena, &test);
    else if (deck->kind == KIND_EXPRESSIONS)
        deal_expression(deck, arena, number, &test);
    else if (deck->kind == KIND_GROUPS)
        deal_group_function(deck, arena, number, &test);
    else
        (deck->kind == KIND_CONSTANTS ? deal_constants : deal_built_in)(deck, arena, number, &test);
    describe_test(&test, arena);
    if (deck->kind >= KIND_EXPRESSIONS)
        return test;

    /* The rest of such a test only feeds the overload, and stores what it gives. */
    const struct term *term =
        deck->overloads.items[number / (deck_size(deck) / deck->overloads.count) % deck->overloads.count]
            .term;
    AUTO_TEXT struct text family = {0};
    add_family(&family, term, test.kernel.dialect);
    test.family = make_text(arena, "%s", text_string(&family));
    test.parts =
        make_text(arena, "%s.%u", test.family, term->kind == TERM_CALL ? term->main.bits : term->type.bits);
    if (deck->kind == KIND_GROUPS)
        test.label = make_text(arena, "%s on %s%s in groups of %u", test.family,
                               term->kind == TERM_ATOMIC && term->space == SPACE_LOCAL ? "local " : "",
                               type_text(term->type), test.kernel.items);
    return test;
}
