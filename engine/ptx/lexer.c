#include "engine/ptx/lexer.h"

#include <string.h>

static bool continues_with(const struct ptx_lexer *lexer, const char *pair)
{
    return lexer->end - lexer->at >= 2 && lexer->at[0] == pair[0] && lexer->at[1] == pair[1];
}

static void skip_gap(struct ptx_lexer *lexer)
{
    while (lexer->at < lexer->end) {
        char c = *lexer->at;
        if (c == ' ' || (c >= '\t' && c <= '\r')) {
            lexer->starts_line |= c == '\n';
            lexer->at++;
        } else if (c == '#' || continues_with(lexer, "//")) {
            const char *line_end = memchr(lexer->at, '\n', (size_t)(lexer->end - lexer->at));
            lexer->at = line_end ? line_end : lexer->end;
        } else if (continues_with(lexer, "/*")) {
            const char *close = memmem(lexer->at + 2, (size_t)(lexer->end - lexer->at - 2), "*/", 2);
            lexer->is_cut = !close;
            lexer->at = close ? close + 2 : lexer->end;
        } else {
            return;
        }
    }
}

static bool continues_word(char c)
{
    return c == '.' || c == '$' || is_identifier_char(c);
}

static enum ptx_token_kind skip_token(struct ptx_lexer *lexer)
{
    if (lexer->at == lexer->end)
        return PTX_END;
    char first = *lexer->at++;
    if (first == '"') {
        /* PTX has no escapes in strings. */
        const char *close = memchr(lexer->at, '"', (size_t)(lexer->end - lexer->at));
        lexer->is_cut = !close;
        lexer->at = close ? close + 1 : lexer->end;
        return PTX_STRING;
    }
    if (first != '%' && !continues_word(first))
        return PTX_SIGN;
    while (lexer->at < lexer->end && (continues_word(*lexer->at) || continues_with(lexer, "::")))
        lexer->at += *lexer->at == ':' ? 2 : 1;
    return first == '.' ? PTX_DIRECTIVE : first >= '0' && first <= '9' ? PTX_NUMBER : PTX_NAME;
}

void ptx_advance(struct ptx_lexer *lexer)
{
    lexer->starts_line = false;
    skip_gap(lexer);
    const char *start = lexer->at;
    lexer->kind = skip_token(lexer);
    lexer->token = (struct span){start, (size_t)(lexer->at - start)};
}

struct ptx_lexer ptx_lex(struct span text)
{
    struct ptx_lexer lexer = {.at = text.start, .end = text.start + text.length};
    ptx_advance(&lexer);
    return lexer;
}

bool ptx_at(const struct ptx_lexer *lexer, const char *token)
{
    return lexer->token.length == strlen(token) &&
           memcmp(lexer->token.start, token, lexer->token.length) == 0;
}

bool ptx_read_integer(struct span text, uint64_t *value)
{
    struct ptx_lexer lexer = ptx_lex(text);
    bool is_negative = ptx_at_sign(&lexer, '-');
    if (is_negative)
        ptx_advance(&lexer);
    if (lexer.kind != PTX_NUMBER || lexer.at != lexer.end)
        return false;

    static const char DIGITS[] = "0123456789abcdef";
    struct span digits = lexer.token;
    digits.length -= digits.start[digits.length - 1] == 'U';
    size_t base = span_take_prefix(&digits, "0x")   ? 16
                  : span_take_prefix(&digits, "0b") ? 2
                  : *digits.start == '0'            ? 8
                                                    : 10;
    *value = 0;
    for (size_t i = 0; i < digits.length; i++) {
        const char *digit = memchr(DIGITS, ascii_lower(digits.start[i]), base);
        if (!digit)
            return false;
        *value = *value * base + (uint64_t)(digit - DIGITS);
    }
    *value = is_negative ? -*value : *value;
    return digits.length > 0;
}
