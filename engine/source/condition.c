#include "engine/source/condition.h"

#include <stdio.h>

enum {
    BRACKET_LIMIT = 32, /* past it, the guess is only worse */
};

struct parser {
    const struct token *at, *end;
    unsigned depth;
};

/* What a name that the program does not define is likely to be. */
static int64_t drivers_value(struct span name)
{
    if (span_take_prefix(&name, "__OPENCL_"))
        return span_is(name, "CPP_VERSION__") ? 0 : 300;
    return span_take_prefix(&name, "cl_khr_");
}

static bool is_defined(struct expander *x, const struct token *token)
{
    struct name *name = names_find(x->files->names, token->text);
    if (name)
        name->is_tested = true;
    return (name && name->macro) || drivers_value(token->text);
}

static bool take(struct parser *p, const char *sign)
{
    bool is_next = p->at < p->end && token_is(p->at, sign);
    p->at += is_next;
    return is_next;
}

static int64_t parse(struct parser *p, size_t level);

static int64_t parse_operand(struct parser *p)
{
    if (p->at == p->end || p->depth > BRACKET_LIMIT)
        return 0;
    const struct token *token = p->at++;
    char digits[32];
    if (token->kind == TOKEN_NUMBER && snprintf(digits, sizeof(digits), "%.*s", SPAN_ARGS(token->text)) > 0)
        return (int64_t)strtoull(digits, NULL, 0);
    if (token->kind != TOKEN_SIGN)
        return drivers_value(token->text);

    p->depth++;
    uint64_t value = (uint64_t)(token_is(token, "(") ? parse(p, 0) : parse_operand(p));
    p->depth--;
    if (token_is(token, "("))
        take(p, ")");
    return (int64_t)(token_is(token, "!")   ? !value
                     : token_is(token, "-") ? -value
                     : token_is(token, "~") ? ~value
                                            : value);
}

static int64_t compute(const struct token *sign, int64_t a, int64_t b)
{
    uint64_t left = (uint64_t)a, right = (uint64_t)b;
    char second = (char)(sign->text.length > 1 ? sign->text.start[1] : 0);
    switch (sign->text.start[0]) {
    case '|':
        return second ? a || b : a | b;
    case '&':
        return second ? a && b : a & b;
    case '^':
        return a ^ b;
    case '=':
        return a == b;
    case '!':
        return a != b;
    case '<':
        return second == '<' ? (int64_t)(left << (right & 63)) : a < b || (second && a == b);
    case '>':
        return second == '>' ? a >> (right & 63) : a > b || (second && a == b);
    case '+':
        return (int64_t)(left + right);
    case '-':
        return (int64_t)(left - right);
    case '*':
        return (int64_t)(left * right);
    default:
        return b <= 0 ? 0 : token_is(sign, "/") ? a / b : a % b;
    }
}

/* From 1 for the loosest; 0 for what is no operator. */
static size_t level_of(const struct token *sign)
{
    static const char *const LEVELS[] = {"||",    "&&",        "|",     "^",   "&",
                                         "== !=", "< <= > >=", "<< >>", "+ -", "* / %"};
    for (size_t i = 0; i < COUNT_OF(LEVELS); i++)
        for_each_word (word, LEVELS[i], " ")
            if (span_equal(word, sign->text))
                return i + 1;
    return 0;
}

static int64_t parse(struct parser *p, size_t level)
{
    int64_t value = parse_operand(p);
    while (p->at < p->end && level_of(p->at) > level) {
        const struct token *sign = p->at++;
        value = compute(sign, value, parse(p, level_of(sign)));
    }
    return value;
}

bool condition_is_likely(struct expander *x, const struct token *word, const struct token *end)
{
    if (token_is(word, "else"))
        return true;
    if (token_is(word, "ifdef") || token_is(word, "ifndef"))
        return word + 1 < end && is_defined(x, word + 1) == token_is(word, "ifdef");

    struct tokens answered = {0}, expanded = {0};
    for (struct parser p = {word + 1, end, 0}; p.at < end;) {
        struct token token = *p.at++;
        if (token_is(&token, "defined")) {
            bool has_brackets = take(&p, "(");
            token.kind = TOKEN_NUMBER;
            token.text = span_of(p.at < end && is_defined(x, p.at++) ? "1" : "0");
            if (has_brackets)
                take(&p, ")");
        }
        x->files->arena->failed |= !list_push(answered, token);
    }
    if (answered.count)
        expand_tokens(x, answered.items, answered.items + answered.count, &expanded);
    bool holds =
        expanded.count && parse(&(struct parser){expanded.items, expanded.items + expanded.count, 0}, 0);
    list_free(answered);
    list_free(expanded);
    return holds;
}
