#include "engine/core/build_options.h"

#include <string.h>

#define SPACES " \t\r\n"

/* Spaces between double quotes belong to the word. */
static struct span next_quoted_word(const char **cursor)
{
    if (!*cursor)
        return span_of("");
    const char *start = *cursor + strspn(*cursor, SPACES), *end = start;
    for (bool is_quoted = false; *end && (is_quoted || !strchr(SPACES, *end)); end++) {
        if (end[0] == '\\' && end[1] == '"')
            end++;
        else
            is_quoted ^= *end == '"';
    }
    *cursor = end;
    return (struct span){start, (size_t)(end - start)};
}

/* As in "-mllvm -option" and "-Xclang -option". */
static bool hands_on_next_word(struct span word)
{
    return span_is(word, "-mllvm") || (word.length > 2 && memcmp(word.start, "-X", 2) == 0);
}

struct span next_option(const char **cursor)
{
    struct span option = next_quoted_word(cursor);
    for (bool takes_any = hands_on_next_word(option); option.length; takes_any = false) {
        const char *rest = *cursor;
        struct span word = next_quoted_word(&rest);
        if (!word.length || (word.start[0] == '-' && !takes_any))
            break;
        option.length = (size_t)(rest - option.start);
        *cursor = rest;
    }
    return option;
}

/* "-DNAME" is "-D NAME". */
static bool is_same_but_for_spaces(struct span a, struct span b)
{
    for (size_t i = 0, j = 0;; i++, j++) {
        while (i < a.length && strchr(SPACES, a.start[i]))
            i++;
        while (j < b.length && strchr(SPACES, b.start[j]))
            j++;
        if (i == a.length || j == b.length)
            return i == a.length && j == b.length;
        if (a.start[i] != b.start[j])
            return false;
    }
}

bool options_contain(const char *options, struct span option)
{
    for (struct span each; (each = next_option(&options)).length;)
        if (is_same_but_for_spaces(each, option))
            return true;
    return false;
}

static bool is_language(struct span option)
{
    return span_take_prefix(&option, "-cl-std=");
}

bool options_contradict(const char *options, struct span option)
{
    for (struct span each; is_language(option) && (each = next_option(&options)).length;)
        if (is_language(each) && !is_same_but_for_spaces(each, option))
            return true;
    return false;
}

void options_merge(struct text *options, const char *more)
{
    for (struct span option; (option = next_option(&more)).length;)
        if (!options_contain(options->data, option) && !options_contradict(options->data, option))
            text_printf(options, options->length ? " %.*s" : "%.*s", SPAN_ARGS(option));
}
