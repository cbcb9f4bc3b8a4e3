#include "engine/rules/parser.h"

#include <errno.h>
#include <locale.h>
#include <string.h>

void parse_error(struct parser *p, const char *format, ...)
{
    if (p->failed)
        return;
    p->failed = true;
    va_list args;
    va_start(args, format);
    vreport(p->reporter, p->path, p->line, format, args);
    va_end(args);
}

void parse_expected(struct parser *p, const char *what)
{
    size_t length = strcspn(p->at, " \t\r\n");
    if (length)
        parse_error(p, "expected %s, but found '%.*s'", what, (int)(length < 40 ? length : 40), p->at);
    else
        parse_error(p, "expected %s, but the %s ends", what, *p->at ? "line" : "file");
}

bool at_line_end(const struct parser *p)
{
    return !*p->at || *p->at == '\r' || *p->at == '\n';
}

void skip_line(struct parser *p)
{
    next_line(&p->at);
    p->line += *p->at != '\0';
}

void skip_space(struct parser *p)
{
    for (;;) {
        p->at += strspn(p->at, " \t");
        if (*p->at == '#')
            p->at += strcspn(p->at, "\r\n");
        if (!p->open_brackets || !*p->at || !at_line_end(p))
            return;
        skip_line(p);
    }
}

bool accept(struct parser *p, const char *token)
{
    skip_space(p);
    size_t length = strlen(token);
    if (p->failed || !span_is((struct span){p->at, strnlen(p->at, length)}, token) ||
        (is_identifier_char(token[0]) && is_identifier_char(p->at[length])))
        return false;
    p->at += length;
    if (token[0] == '(')
        p->open_brackets++;
    else if (token[0] == ')')
        p->open_brackets--;
    return true;
}

void expect(struct parser *p, const char *token)
{
    char quoted[] = {'\'', token[0], '\'', '\0'};
    if (!accept(p, token))
        parse_expected(p, quoted);
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

struct span take_plain_word(struct parser *p)
{
    skip_space(p);
    struct span word = {p->at, 0};
    if (!p->failed && !is_digit(*p->at))
        while (is_identifier_char(p->at[word.length]) || (word.length && p->at[word.length] == '.'))
            word.length++;
    p->at += word.length;
    return word;
}

bool take_plain_number(struct parser *p, struct number *number)
{
    skip_space(p);
    if (p->failed || !is_digit(*p->at))
        return false;

    char *integer_end, *real_end;
    errno = 0;
    unsigned long long integer = strtoull(p->at, &integer_end, ascii_lower(p->at[1]) == 'x' ? 16 : 10);
    bool too_large = errno == ERANGE;
    /* The host program's locale may write a decimal comma. The C locale needs no allocation. */
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    double real = strtod_l(p->at, &real_end, plain);
    freelocale(plain);

    *number = (struct number){real_end > integer_end ? NUMBER_REAL : NUMBER_INTEGER, (int64_t)integer, real};
    if (too_large && number->kind == NUMBER_INTEGER)
        parse_error(p, "an integer has more than 64 bits");
    p->at = real_end;
    return true;
}
