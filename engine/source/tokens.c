#include "engine/source/tokens.h"

#include "engine/base/datafile.h"
#include "engine/base/words.h"

struct reader {
    const char *at, *end;
    uint32_t line;
};

/* Clang lets spaces stand between the backslash and the line's end. */
static size_t splice_length(const char *at, const char *end)
{
    if (at == end || *at != '\\')
        return 0;
    const char *next = at + 1;
    while (next < end && (*next == ' ' || *next == '\t'))
        next++;
    if (next == end || (*next != '\n' && *next != '\r'))
        return 0;
    return (size_t)(next - at) + 1 + (next + 1 < end && next[0] == '\r' && next[1] == '\n');
}

/* The next character, or -1 at the end. */
static int peek(struct reader *r)
{
    for (size_t length; (length = splice_length(r->at, r->end)); r->line++)
        r->at += length;
    return r->at < r->end ? (unsigned char)*r->at : -1;
}

static bool take(struct reader *r, int c)
{
    struct reader ahead = *r;
    if (peek(&ahead) != c)
        return false;
    *r = ahead;
    r->at++;
    return true;
}

static bool is_line_end(int c)
{
    return c == '\n' || c == '\r';
}

static void pass_character(struct reader *r)
{
    char c = *r->at++;
    r->line += c == '\n' || (c == '\r' && (r->at == r->end || *r->at != '\n'));
}

static bool is_digit(int c)
{
    return c >= '0' && c <= '9';
}

static bool is_name_part(int c)
{
    return c >= 0x80 || c == '$' || (c > 0 && is_identifier_char((char)c));
}

/* After a '/'. */
static bool take_comment(struct reader *r)
{
    if (take(r, '/')) {
        for (int c; (c = peek(r)) >= 0 && !is_line_end(c);)
            r->at++;
        return true;
    }
    if (!take(r, '*'))
        return false;
    for (int c; (c = peek(r)) >= 0;) {
        pass_character(r);
        if (c == '*' && take(r, '/'))
            break;
    }
    return true;
}

/* Text in a skipped block or an #error may hold a lone quote, so a literal ends with its line. */
static void take_literal(struct reader *r, int quote)
{
    for (int c; (c = peek(r)) >= 0 && !is_line_end(c);) {
        r->at++;
        if (c == quote)
            return;
        if (c == '\\' && peek(r) >= 0 && !is_line_end(*r->at))
            r->at++;
    }
}

static void take_word(struct reader *r, int last, bool is_number)
{
    for (struct reader ahead = *r;; *r = ahead) {
        int c = peek(&ahead);
        bool is_exponent_sign = (c == '+' || c == '-') && strchr("eEpP", last);
        if (!is_name_part(c) && !(is_number && (c == '.' || is_exponent_sign)))
            return;
        last = c;
        ahead.at++;
    }
}

static void take_sign(struct reader *r, int first)
{
    bool is_doubled = strchr("+-&|<>#", first) && take(r, first);
    if (first == '.' && r->end - r->at >= 2 && memcmp(r->at, "..", 2) == 0)
        r->at += 2;
    else if (!(first == '-' && !is_doubled && take(r, '>')) &&
             strchr(is_doubled ? "<>" : "+-*/%&|^<>=!", first))
        take(r, '=');
}

static enum token_kind take_rest(struct reader *r, int first)
{
    struct reader ahead = *r;
    if (first == '"' || first == '\'') {
        take_literal(r, first);
        return TOKEN_LITERAL;
    }
    bool is_number = is_digit(first) || (first == '.' && is_digit(peek(&ahead)));
    if (!is_number && !is_name_part(first)) {
        take_sign(r, first);
        return TOKEN_SIGN;
    }
    take_word(r, first, is_number);
    return is_number ? TOKEN_NUMBER : TOKEN_NAME;
}

static struct span without_splices(struct arena *arena, struct span spelled)
{
    char *text = arena_alloc(arena, spelled.length, 1);
    struct reader r = {spelled.start, spelled.start + spelled.length, 0};
    size_t length = 0;
    while (text && peek(&r) >= 0)
        text[length++] = *r.at++;
    return text ? (struct span){text, length} : spelled;
}

bool tokens_read(struct tokens *tokens, struct arena *arena, struct span text, uint16_t file)
{
    struct reader r = {skip_byte_order_mark(text.start, text.length), text.start + text.length, 1};
    struct token token = {.file = file, .starts_line = true};
    for (int c; (c = peek(&r)) >= 0;) {
        const char *start = r.at;
        token.line = r.line;
        pass_character(&r);
        if (c <= ' ' || (c == '/' && take_comment(&r))) {
            token.follows_space = true;
            token.starts_line |= is_line_end(c);
            continue;
        }
        token.kind = (uint8_t)take_rest(&r, c);
        token.text = (struct span){start, (size_t)(r.at - start)};
        token.start = (uint32_t)(start - text.start);
        token.end = (uint32_t)(r.at - text.start);
        if (r.line != token.line)
            token.text = without_splices(arena, token.text);
        if (token.starts_line)
            token.in_directive = token_is(&token, "#");
        if (!list_push(*tokens, token))
            return false;
        token.starts_line = token.follows_space = false;
    }
    return !arena->failed;
}

int token_nesting(const struct token *token)
{
    if (token->kind != TOKEN_SIGN)
        return 0;
    char c = token->text.start[0];
    return (c == '(' || c == '[' || c == '{') - (c == ')' || c == ']' || c == '}');
}

const struct token *tokens_after_group(const struct token *open, const struct token *end)
{
    for (ptrdiff_t depth = 0; open < end;)
        if ((depth += token_nesting(open++)) <= 0)
            break;
    return open;
}

const struct token *tokens_next_line(const struct token *token, const struct token *end)
{
    do
        token++;
    while (token < end && !token->starts_line);
    return token;
}

void tokens_write(struct text *text, const struct token *first, const struct token *end)
{
    for (const struct token *token = first; token < end; token++) {
        text_add(text, token > first && token->follows_space ? " " : "");
        text_add_bytes(text, token->text.start, token->text.length);
    }
}

uint32_t token_integer(const struct token *token)
{
    struct span digits = token->text;
    while (digits.length && strchr("uUlL", digits.start[digits.length - 1]))
        digits.length--;
    uint32_t number;
    return token->kind == TOKEN_NUMBER && span_to_number(digits, &number) ? number : 0;
}
