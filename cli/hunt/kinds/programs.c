/* Random programs that are free of races. Each has only some of the traits, so that one fault of a driver
 * does not hide the others.
 *
 * The buffer has a word for each work-item, which it reads first and writes last; another for each, through
 * which they pass values; two words that all read; and one for each sort of atomic. */
#include "cli/hunt/kinds/author.h"
#include "cli/hunt/kinds/dealers.h"
#include "cli/hunt/kinds/interpret.h"

uint32_t possible_traits(const struct abilities *abilities)
{
    bool is_shader = abilities->dialect == DIALECT_SHADER;
    const uint32_t needs[TRAIT_COUNT] = {
        [TRAIT_GENERIC] = SPV_FEATURE_GENERIC_POINTERS,
        [TRAIT_WILD] = SPV_FEATURE_INT64 | (is_shader ? SPV_FEATURE_DEVICE_POINTERS : 0),
        [TRAIT_WORK_GROUP] = SPV_FEATURE_WORK_GROUP_FUNCTIONS,
        [TRAIT_SUBGROUP] = SPV_FEATURE_SUBGROUPS | (is_shader ? SPV_FEATURE_SUBGROUP_ARITHMETIC : 0),
    };
    uint32_t traits = 0;
    for (unsigned i = 0; i < TRAIT_COUNT; i++)
        if (can_run(abilities,
                    &(struct usage){.features = needs[i], .needs_cl_2 = needs[i] && i != TRAIT_WILD}))
            traits |= 1u << i;
    return is_shader ? traits & ~(1u << TRAIT_GENERIC | 1u << TRAIT_WORK_GROUP) : traits;
}

/* Puts every variable into one word. */
static const struct term *digest(struct author *author)
{
    struct arena *arena = author->arena;
    const struct term *sum = term_variable(arena, VARIABLE_VARYING);
    for (unsigned i = 1; i < VARIABLE_COUNTER + PRIVATE_WORDS; i++) {
        if (i == VARIABLE_SUBGROUP ||
            (i >= VARIABLE_FLOAT && !has_trait(author, i < VARIABLE_COUNTER ? TRAIT_FLOATS : TRAIT_PRIVATE)))
            continue;
        const struct term *part =
            i >= VARIABLE_COUNTER
                ? term_memory(arena, SPACE_PRIVATE, WORD, 0, author_number(author, i - VARIABLE_COUNTER))
            : i >= VARIABLE_FLOAT ? float_as_word(author, term_variable(arena, i))
                                  : term_variable(arena, i);
        sum = author_apply(author, "BitwiseXor", sum,
                           author_apply(author, "IMul", part, author_number(author, 2 * i + 1)));
    }
    return sum;
}

static const struct action *random_body(struct author *author, unsigned statements)
{
    struct arena *arena = author->arena;
    struct actions list = {0};
    const struct term *own = global_word(author, 0, 0, own_index(author)),
                      *v0 = term_variable(arena, VARIABLE_VARYING);
    for (unsigned i = author->is_in_function; i < VARIABLE_SUBGROUP; i++) {
        const struct term *start = i >= VARIABLE_UNIFORM ? global_word(author, 2, i - VARIABLE_UNIFORM, NULL)
                                   : i ? author_apply(author, "IAdd", v0, author_number(author, i))
                                       : own;
        if (i != VARIABLE_UNIFORM || !author->is_in_function)
            actions_assign(arena, &list, term_variable(arena, i), start);
    }
    author->statements = statements;
    add_statements(author, &(struct context){.is_uniform = true}, &list, statements);
    actions_assign(arena, &list, author->is_in_function ? v0 : own,
                   author->is_in_function ? digest(author)
                                          : author_apply(author, "IAdd", own, digest(author)));
    return list.first;
}

static uint32_t random_traits(const struct deck *deck, struct random *random)
{
    static const uint8_t IN_EIGHT[TRAIT_COUNT] = {6, 5, 7, 3, 3, 2, 5, 1, 2, 1, 1, 3, 2, 1, 1};
    uint32_t traits = 0, wanted = deck->selection->traits;
    for (unsigned i = 0; i < TRAIT_COUNT; i++)
        traits |= (uint32_t)(random_below(random, 8) < IN_EIGHT[i]) << i;
    traits |= wanted | (wanted >> TRAIT_BREAK & 1) << TRAIT_LOOP;
    if (wanted & (1u << TRAIT_LOCAL | 1u << TRAIT_GENERIC))
        traits |= 1u << TRAIT_BARRIER | 1u << TRAIT_LOCAL;
    if (!(traits >> TRAIT_BARRIER & 1))
        traits &= ~(1u << TRAIT_LOCAL);
    return traits & possible_traits(deck->abilities);
}

static bool has_wanted_traits(const struct deck *deck, struct arena *arena, const struct kernel *kernel)
{
    const char *traits = trait_words(kernel, arena);
    for (unsigned i = 0; i < TRAIT_COUNT; i++)
        if (deck->selection->traits >> i & 1 && !words_contain(traits, TRAIT_NAMES[i]))
            return false;
    return true;
}

void deal_program(const struct deck *deck, struct arena *arena, struct test *test)
{
    static const uint32_t ITEMS[] = {8, 16, 16, 32, 12, 20, 7, 64, 33};
    struct random *random = &test->random;
    do {
        struct author author = {arena, random, deck->abilities, .traits = random_traits(deck, random)};
        author.items = ITEMS[random_below(random, COUNT_OF(ITEMS))];
        author.groups = one_in(random, 4) ? 2 : 1;
        size_t words = 2 * (size_t)author.items * author.groups + UNIFORMS + COMBINE_SUB;
        uint32_t *input = make(arena, words, sizeof(*input));
        for (size_t i = 0; i < words; i++)
            input[i] = one_in(random, 2) ? random_below(random, 16) : (uint32_t)random_next(random);
        test->input = (struct span){(const char *)input, words * sizeof(*input)};
        test->kernel =
            (struct kernel){deck->abilities->dialect, .items = author.items, .groups = author.groups};
        if (has_trait(&author, TRAIT_SUBGROUP) && !one_in(random, 3))
            test->kernel.subgroup_size = deck->abilities->subgroup_size;
        test->kernel.body = random_body(&author, 4 + random_below(random, one_in(random, 4) ? 28 : 12));
        author.is_in_function = true;
        if (words_contain(trait_words(&test->kernel, arena), TRAIT_NAMES[TRAIT_CALL]))
            test->kernel.function = random_body(&author, 2 + random_below(random, 4));
    } while (!has_wanted_traits(deck, arena, &test->kernel) ||
             !interpret(arena, &test->kernel, test->input).count);
}
