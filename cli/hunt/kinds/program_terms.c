#include "cli/hunt/kinds/author.h"

bool has_trait(const struct author *author, enum trait trait)
{
    return author->traits >> trait & 1;
}

const struct term *author_apply(struct author *author, const char *name, const struct term *a,
                                const struct term *b)
{
    return term_apply(author->arena, author->abilities->dialect, name, a, b, NULL);
}

const struct term *author_number(struct author *author, uint32_t value)
{
    return term_constant(author->arena, WORD, value);
}

const struct term *float_as_word(struct author *author, const struct term *value)
{
    return term_convert(author->arena, author->abilities->dialect, value, true, SIGNED_WORD);
}

static const struct term *random_leaf(struct author *author, const struct context *context, bool is_uniform)
{
    static const uint32_t NUMBERS[] = {0, 1, 2, 3, 5, 7, 8, 16, 31, 255, 0x80000000, 0xffffffff, 0x9e3779b9};
    unsigned choice = random_below(author->random, is_uniform ? 5 : 14);
    unsigned loops = is_uniform ? context->uniform_loops : context->loops;
    if (choice < 2)
        return author_number(author, NUMBERS[random_below(author->random, COUNT_OF(NUMBERS))]);
    if (choice == 2 && loops)
        return term_variable(author->arena, VARIABLE_COUNTER + random_below(author->random, loops));
    if (choice < 5)
        return term_variable(author->arena, VARIABLE_UNIFORM + random_below(author->random, 2));
    if (choice < 7)
        return term_id(author->arena, ID_LOCAL);
    if (choice < 9 && has_trait(author, TRAIT_FLOATS))
        return float_as_word(author,
                             term_variable(author->arena, VARIABLE_FLOAT + random_below(author->random, 2)));
    return term_variable(author->arena, VARIABLE_VARYING + random_below(author->random, VARIABLE_UNIFORM));
}

const struct term *random_private_place(struct author *author, const struct context *context)
{
    const struct term *index = random_leaf(author, context, false);
    return term_memory(author->arena, SPACE_PRIVATE, WORD, 0,
                       author_apply(author, "BitwiseAnd", index, author_number(author, PRIVATE_WORDS - 1)));
}

const struct term *random_word(struct author *author, const struct context *context, bool is_uniform,
                               unsigned depth)
{
    static const char *const PLAIN[] = {"IAdd",       "IAdd",      "ISub",      "IMul",
                                        "BitwiseAnd", "BitwiseOr", "BitwiseXor"};
    static const char *const SHIFTS[] = {"ShiftLeftLogical", "ShiftRightLogical", "ShiftRightArithmetic"};
    static const char *const EXTREMES[][2] = {{"OpenCL.u_min", "GLSL.UMin"}, {"OpenCL.s_max", "GLSL.SMax"}};
    if (!is_uniform && has_trait(author, TRAIT_PRIVATE) && one_in(author->random, 6))
        return random_private_place(author, context);
    if (!depth || one_in(author->random, 4))
        return random_leaf(author, context, is_uniform);
    enum dialect dialect = author->abilities->dialect;
    const struct term *a = random_word(author, context, is_uniform, depth - 1);
    const struct term *b = random_word(author, context, is_uniform, depth - 1);
    unsigned choice = random_below(author->random, 14);
    if (choice < COUNT_OF(PLAIN))
        return author_apply(author, PLAIN[choice], a, b);
    if (choice < 10)
        return author_apply(author, SHIFTS[choice - 7], a,
                            author_apply(author, "BitwiseAnd", b, author_number(author, 31)));
    if (choice < 12)
        return author_apply(author, EXTREMES[choice - 10][dialect == DIALECT_SHADER], a, b);
    if (choice == 12)
        return author_apply(author, "UDiv", a,
                            author_apply(author, "BitwiseOr", b, author_number(author, 1)));
    return term_apply(author->arena, dialect, "Select", random_condition(author, context, is_uniform), a, b);
}

const struct term *random_condition(struct author *author, const struct context *context, bool is_uniform)
{
    unsigned choice = random_below(author->random, is_uniform ? 4 : 6);
    const struct term *a = random_word(author, context, is_uniform, one_in(author->random, 2));
    const struct term *b = random_leaf(author, context, is_uniform), *three = author_number(author, 3);
    if (choice < 2)
        return author_apply(author, choice ? "ULessThan" : "SGreaterThanEqual", a, b);
    if (choice == 2)
        return author_apply(author, "INotEqual", author_apply(author, "UMod", a, three),
                            author_apply(author, "UMod", b, three));
    if (choice == 3)
        return author_apply(author, "INotEqual",
                            author_apply(author, "BitwiseAnd", a, author_number(author, 1)),
                            author_number(author, 0));
    return author_apply(author, choice == 4 ? "ULessThan" : "UGreaterThan", term_id(author->arena, ID_LOCAL),
                        author_number(author, random_below(author->random, author->items)));
}

const struct term *random_float(struct author *author, const struct context *context)
{
    struct arena *arena = author->arena;
    const struct term *word = author_apply(author, "BitwiseAnd", random_word(author, context, false, 1),
                                           author_number(author, 1023));
    const struct term *value = term_convert(arena, author->abilities->dialect, word, true, FLOAT_WORD);
    const struct term *other = term_variable(arena, VARIABLE_FLOAT + random_below(author->random, 2));
    unsigned choice = random_below(author->random, 5);
    if (choice == 0)
        value = author_apply(author, "FMul", value, term_constant(arena, FLOAT_WORD, float_bits(0.5, 32)));
    if (choice == 1)
        value = author_apply(author, "FSub", value, other);
    return choice == 2 ? value : author_apply(author, "FNegate", value, NULL);
}
