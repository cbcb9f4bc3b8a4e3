/* What the parsers of a rule file and of its expressions share. */
#pragma once

#include "engine/rules/syntax.h"

struct parser {
    struct arena *arena;
    const char *path;
    struct reporter *reporter;
    const char *at;
    unsigned line;
    unsigned open_brackets; /* inside brackets, a statement goes on past the line's end */
    unsigned nesting;
    bool failed; /* this statement has had its error */

    struct rule *rule;
    struct span names[RULE_MAX_NAMES];
};

/* Tokens (lexer.c) */
void parse_error(struct parser *p, const char *format, ...) PRINTF_LIKE(2);
void parse_expected(struct parser *p, const char *what);
void skip_space(struct parser *p);
bool at_line_end(const struct parser *p);
void skip_line(struct parser *p);
/* Takes a sign, or a whole word. */
bool accept(struct parser *p, const char *token);
void expect(struct parser *p, const char *token);
/* A name, which may hold dots; its length is 0 if none is next. */
struct span take_word(struct parser *p);
bool take_number(struct parser *p, struct number *number);

/* Expressions (expression.c). Each returns NULL after an error. */
const struct node *parse_pattern(struct parser *p);
const struct node *parse_expression(struct parser *p);
uint8_t define_name(struct parser *p, struct span name);
