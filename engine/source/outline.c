#include "engine/source/outline.h"

#include "engine/source/macros.h"

static bool is_one_of(const struct token *token, const char *words)
{
    for_each_word (word, words, " ")
        if (span_equal(word, token->text))
            return true;
    return false;
}

static bool add_enumerators(struct outline *outline, const struct token *open, const struct token *end)
{
    for (const struct token *at = open + 1; at < end; at = tokens_after_group(at, end))
        if (at->kind == TOKEN_NAME && is_one_of(at - 1, "{ ,") &&
            !list_push(*outline, (struct declaration){.name = at}))
            return false;
    return true;
}

static const struct token *after_initializer(const struct token *at, const struct token *end)
{
    while (at < end && !is_one_of(at, ", ;"))
        at = tokens_after_group(at, end);
    return at;
}

/* The name in `float name(`, `float (name)(`, `float name =` and the like. */
static struct declaration declaration_at(const struct token *name, const struct token *end)
{
    const struct token *next = name + 1;
    if (token_is(name - 1, "(") && next + 1 < end && token_is(next, ")"))
        next++;
    if (next == end || !is_one_of(next, "( [ = , ; __attribute__"))
        return (struct declaration){0};
    if (!token_is(next, "("))
        return (struct declaration){.name = name};
    const struct token *after = tokens_after_group(next, end);
    if (after < end && token_is(after, "("))
        return (struct declaration){0};
    return (struct declaration){name, next + 1, after > next + 1 ? after - 1 : after, false};
}

bool outline_make(struct outline *outline, const struct survey *survey)
{
    *outline = (struct outline){0};
    const struct token *first = survey->code.items, *end = first ? first + survey->code.count : NULL;
    bool is_kernel = false, has_memory = true;
    for (const struct token *at = first, *next; has_memory && at < end; at = next) {
        next = token_is(at, "(") ? at + 1 : tokens_after_group(at, end);
        is_kernel = is_one_of(at, "kernel __kernel") || (is_kernel && !is_one_of(at, "; {"));
        if (token_is(at, "=")) {
            next = after_initializer(at, end);
        } else if (is_one_of(at, "__attribute__ __attribute _Pragma") && next < end) {
            next = tokens_after_group(next, end);
        } else if (token_is(at, "{")) {
            if ((at - first > 0 && token_is(at - 1, "enum")) || (at - first > 1 && token_is(at - 2, "enum")))
                has_memory = add_enumerators(outline, at, next);
        } else if (at > first && at->kind == TOKEN_NAME && !is_one_of(at, "void") &&
                   !is_one_of(at - 1, "struct union enum")) {
            struct declaration declaration = declaration_at(at, end);
            declaration.is_kernel = is_kernel && declaration.parameters;
            has_memory = !declaration.name || list_push(*outline, declaration);
            next = declaration.parameters ? declaration.end : next;
        }
    }
    return has_memory;
}

static bool is_built_in_type(struct span name)
{
    span_take_prefix(&name, "u");
    for_each_word (type, "char short int long half float double", " ")
        if (name.length >= type.length && memcmp(name.start, type.start, type.length) == 0)
            return name.length == type.length ||
                   (name.length - type.length <= 2 && strchr("12348", name.start[type.length]));
    return false;
}

static enum likeness compare_parameter(const struct token *at, const struct token *end, struct span type)
{
    for (const struct token *token = at; token < end; token++)
        if (is_one_of(token, "* ["))
            return span_is(type, "*") ? MAYBE_SAME_PARAMETERS : OTHER_PARAMETERS;
    while (at < end && is_one_of(at, "const volatile private __private"))
        at++;
    /* `long unsigned x` is not what it starts with. */
    if (at == end || end - at > 2 || !is_built_in_type(at->text) ||
        (end - at == 2 && token_is(at + 1, "unsigned")))
        return MAYBE_SAME_PARAMETERS;
    return span_equal(at->text, type) ? SAME_PARAMETERS : OTHER_PARAMETERS;
}

enum likeness declaration_compare(const struct declaration *declaration, const char *types)
{
    enum likeness all = declaration->parameters ? SAME_PARAMETERS : OTHER_PARAMETERS;
    const struct token *at = declaration->parameters;
    for_each_word (type, all ? types : NULL, WORD_SEPARATORS) {
        if (at >= declaration->end)
            return OTHER_PARAMETERS;
        const struct token *next = after_initializer(at, declaration->end);
        enum likeness one = compare_parameter(at, next, type);
        all = one < all ? one : all;
        at = next + (next < declaration->end);
    }
    return at == declaration->end ? all : OTHER_PARAMETERS;
}

static bool is_steady_name(const struct survey *survey, const struct token *token, const struct token *end)
{
    const struct name *name = names_find(&survey->names, token->text);
    if (token_is(token, "defined"))
        return true;
    if (!name || name->is_redefined || (token + 1 < end && token_is(token + 1, "(")) ||
        is_one_of(token, "__LINE__ __COUNTER__ __INCLUDE_LEVEL__"))
        return false;
    for (const struct token *at = name->preset ? name->preset->body : NULL; at && at < name->preset->end;
         at++)
        if (at->kind == TOKEN_NAME)
            return false;
    return true;
}

/* Lists the lines of an #if up to this side, last first. 0 if the program may change what one of them asks.
 */
static size_t list_sides(const struct survey *survey, uint32_t index, const struct branch **sides,
                         size_t limit)
{
    size_t count = 0;
    for (; index; index = sides[count++]->previous) {
        if (count == limit)
            return 0;
        sides[count] = &survey->branches.items[index];
        for (const struct token *at = sides[count]->hash + 2; at < sides[count]->end; at++)
            if (at->kind == TOKEN_NAME && !is_steady_name(survey, at, sides[count]->end))
                return 0;
    }
    return count;
}

/* Returns how many #if it has opened. */
static size_t open_conditions(struct text *text, const struct survey *survey, uint32_t index, unsigned depth)
{
    if (!index || depth == EXPANSION_DEPTH_LIMIT)
        return 0;
    size_t opened = open_conditions(text, survey, survey->branches.items[index].parent, depth + 1);
    const struct branch *sides[16];
    size_t count = list_sides(survey, index, sides, COUNT_OF(sides));
    for (size_t i = count; i-- > 0;) {
        tokens_write(text, sides[i]->hash, sides[i]->end);
        text_add(text, "\n");
    }
    return opened + (count > 0);
}

void write_under_conditions(struct text *text, const struct survey *survey, const struct token *token,
                            const char *line)
{
    size_t opened = open_conditions(text, survey, token->branch, 0);
    text_add(text, line);
    while (opened--)
        text_add(text, "#endif\n");
}
