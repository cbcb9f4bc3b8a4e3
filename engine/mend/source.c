#include "engine/mend/source.h"

#include <string.h>

struct scanner {
    const char *at, *end;
    bool in_directive;
};

static struct scanner scan(struct span source)
{
    return (struct scanner){.at = source.start, .end = source.start + source.length};
}

static bool take(struct scanner *s, const char *text)
{
    size_t length = strlen(text);
    bool is_next = (size_t)(s->end - s->at) >= length && memcmp(s->at, text, length) == 0;
    s->at += is_next ? length : 0;
    return is_next;
}

static bool take_splice(struct scanner *s)
{
    return take(s, "\\\n") || take(s, "\\\r\n");
}

/* To the closing quote or the line's end. */
static void skip_until(struct scanner *s, char closing)
{
    while (s->at < s->end && *s->at != closing && *s->at != '\n' && *s->at != '\r')
        if (!take_splice(s))
            s->at += *s->at == '\\' && closing != '\n' && s->end - s->at > 1 ? 2 : 1;
    s->at += s->at < s->end && closing != '\n' && *s->at == closing;
}

/* An identifier, a number, "##" or one other character, outside comments and literals. Empty at the end. */
static struct span next_token(struct scanner *s)
{
    while (s->at < s->end) {
        const char *start = s->at;
        if (is_identifier_char(*start)) {
            while (s->at < s->end && is_identifier_char(*s->at))
                s->at++;
            return (struct span){start, (size_t)(s->at - start)};
        }
        if (take_splice(s))
            continue;
        if ((unsigned char)*start <= ' ') {
            s->in_directive &= *start != '\n' && *start != '\r';
            s->at++;
        } else if (take(s, "/*")) {
            const char *close = memmem(s->at, (size_t)(s->end - s->at), "*/", 2);
            s->at = close ? close + 2 : s->end;
        } else if (take(s, "//")) {
            skip_until(s, '\n');
        } else if (take(s, "\"") || take(s, "'")) {
            skip_until(s, *start);
        } else {
            s->in_directive |= *start == '#';
            s->at += !take(s, "##");
            return (struct span){start, (size_t)(s->at - start)};
        }
    }
    return (struct span){s->end, 0};
}

static bool token_is(struct span token, const char *text)
{
    return token.length == strlen(text) && memcmp(token.start, text, token.length) == 0;
}

/* Whether a backslash joins this identifier to one on the next line. */
static bool goes_on(struct scanner s, struct span token)
{
    return is_identifier_char(token.start[0]) && take_splice(&s) && s.at < s.end && is_identifier_char(*s.at);
}

/* By custom, a name in capitals is a macro. */
static bool looks_like_own_macro(struct span token)
{
    static const struct prelude STANDARD = {
        .uses = "__* CL_* CLK_* FLT_* DBL_* HALF_* M_* FP_* CHAR_* SCHAR_M* UCHAR_MAX SHRT_M* USHRT_MAX "
                "INT_M* UINT_MAX "
                "LONG_M* ULONG_MAX INFINITY NAN NULL MAXFLOAT HUGE_VAL* OPENCL EXTENSION"};
    for (size_t i = 0; i < token.length; i++)
        if (token.start[i] >= 'a' && token.start[i] <= 'z')
            return false;
    return token.start[0] >= 'A' && is_identifier_char(token.start[0]) &&
           !prelude_redefines(&STANDARD, token);
}

enum source_use source_uses(struct span source, const struct prelude *prelude)
{
    /* One bit for each defined macro's hash. A clash costs a warning when the program is built, and no more.
     */
    uint64_t defined[512] = {0};
    enum source_use use = SOURCE_CANNOT_USE;
    struct scanner s = scan(source);
    struct span previous = span_of("");
    for (struct span token; (token = next_token(&s)).length; previous = token) {
        if (token_is(token, "##") || goes_on(s, token) || prelude_redefines(prelude, token) ||
            (token_is(previous, "#") && (token_is(token, "include") || token_is(token, "import"))))
            return SOURCE_MAY_USE;
        if (use == SOURCE_CANNOT_USE && looks_like_own_macro(token)) {
            uint64_t hash = hash_bytes(0, token.start, token.length), bit = UINT64_C(1) << hash % 64;
            uint64_t *bits = &defined[hash / 64 % COUNT_OF(defined)];
            if (token_is(previous, "define"))
                *bits |= bit;
            else if (!(*bits & bit))
                use = SOURCE_MAY_USE_THROUGH_OPTIONS;
        }
    }
    return use;
}

bool options_use(const char *options, const struct prelude *prelude)
{
    /* Only a macro's value can name a built-in, and it may go on past quoted spaces. A path is no name. */
    const char *value = strchr(options, '=');
    for (const char *at = value; at && *at;) {
        struct span word = {at, 0};
        while (is_identifier_char(at[word.length]))
            word.length++;
        at += word.length ? word.length : 1;
        if (word.length && word.start[-1] != '/' && prelude_redefines(prelude, word))
            return true;
    }
    return strstr(options, "-include") != NULL;
}

void source_add_kernels(struct span source, struct text *kernels)
{
    struct scanner s = scan(source);
    bool in_kernel_head = false;
    unsigned brackets = 0;
    struct span previous = span_of("");
    for (struct span token; (token = next_token(&s)).length; previous = token) {
        /* Portable sources hide the keyword in a macro such as KERNEL. */
        if (span_is(token, "kernel") || span_is(token, "__kernel") || token_is(token, "KERNEL_FQ")) {
            in_kernel_head = true;
            brackets = 0;
        } else if (token_is(token, "(")) {
            if (in_kernel_head && !brackets && is_identifier_char(previous.start[0]) &&
                !token_is(previous, "__attribute__")) {
                text_printf(kernels, kernels->length ? " %.*s" : "%.*s", SPAN_ARGS(previous));
                in_kernel_head = false;
            }
            brackets++;
        } else if (token_is(token, ")")) {
            brackets -= brackets > 0;
        } else if (strchr(";{#", token.start[0])) {
            in_kernel_head = false;
        }
    }
}

static bool has_token(struct span source, const char *text)
{
    struct scanner s = scan(source);
    for (struct span token; (token = next_token(&s)).length;)
        if (token_is(token, text))
            return true;
    return false;
}

/* Where a token stands. */
struct place {
    struct span previous, before_previous;
    unsigned brackets, conditions;
};

static void pass_token(struct place *place, struct span token, bool in_directive)
{
    if (token_is(place->previous, "#")) {
        place->conditions += token_is(token, "if") || token_is(token, "ifdef") || token_is(token, "ifndef");
        place->conditions -= place->conditions && token_is(token, "endif");
    } else if (!in_directive) {
        place->brackets += token_is(token, "(") || token_is(token, "{");
        place->brackets -= place->brackets && (token_is(token, ")") || token_is(token, "}"));
    }
    place->before_previous = place->previous;
    place->previous = token;
}

static bool asks_if_macro(const struct place *place)
{
    return token_is(place->previous, "ifdef") || token_is(place->previous, "ifndef") ||
           token_is(token_is(place->previous, "(") ? place->before_previous : place->previous, "defined");
}

/* At file scope, and not under a condition, which may hide the host's version of a built-in. */
static bool surely_declares(const struct place *place)
{
    return !place->brackets && !place->conditions && is_identifier_char(place->previous.start[0]) &&
           !token_is(place->previous, "return") && !token_is(place->previous, "else");
}

/* Whether `name` is new to the list. */
static bool add_once(struct text *list, struct span name)
{
    for_each_word (word, list->data, " ")
        if (word.length == name.length && memcmp(word.start, name.start, name.length) == 0)
            return false;
    text_printf(list, "%.*s ", SPAN_ARGS(name));
    return true;
}

void source_keep_own_names(struct span source, const struct prelude *prelude, struct text *mended)
{
    if (!prelude->define)
        return;
    /* The host asks for a kernel by name. */
    AUTO_TEXT struct text kernels = {0}, kept = {0}, declared = {0};
    source_add_kernels(source, &kernels);
    for_each_word (name, kernels.data, " ")
        if (prelude_redefines(prelude, name) && add_once(&kept, name))
            prelude_leave_name(mended, name);

    /* The program's own overloads can take a new name along with the built-in's, but not a macro call's
     * place. */
    bool only_renames = prelude->define[1] == ' ' && !strpbrk(prelude->define + 2, " (");
    bool has_overloads = has_token(source, "overloadable") || has_token(source, "__overloadable__");
    bool has_macro = false;
    struct scanner s = scan(source);
    struct place place = {.previous = span_of(""), .before_previous = span_of("")};
    for (struct span token; (token = next_token(&s)).length; pass_token(&place, token, s.in_directive)) {
        if (!prelude_redefines(prelude, token))
            continue;
        has_macro |= token_is(place.previous, "define");
        bool declares = !s.in_directive && surely_declares(&place);
        if ((asks_if_macro(&place) || (declares && !only_renames)) && add_once(&kept, token))
            prelude_leave_name(mended, token);
        else if (declares && !has_overloads && add_once(&declared, token))
            prelude_leave_hidden_name(mended, token);
    }
    if (has_macro)
        prelude_allow_redefinition(mended);
    mended->failed |= kernels.failed;
}

void options_keep_own_names(const char *given, const struct prelude *prelude, struct text *options)
{
    for (const char *at = prelude->define ? given : NULL; at && (at = strstr(at, "-D"));) {
        at += 2 + strspn(at + 2, " \t\"'");
        struct span name = {at, 0};
        while (is_identifier_char(at[name.length]))
            name.length++;
        if (prelude_redefines(prelude, name))
            prelude_leave_name_by_option(options, name);
    }
}
