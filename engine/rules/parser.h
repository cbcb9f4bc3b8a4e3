/* What the parsers of a rule file and of its expressions share. */
#pragma once

#include "engine/rules/syntax.h"

enum {
    RULE_MAX_REPEAT_NAMES = 8,
    RULE_MAX_REPEATS = 256,
};

/* What a name that `for` gives can stand for. */
struct stand_in {
    struct span word;
    bool is_number;
    struct number number;
};

/* The `for` lines of a rule. Its text is read once for each round. */
struct repeats {
    struct repeated_name {
        struct span name;
        const struct stand_in *values; /* a column of its line's table, whose rows have `width` entries */
        unsigned width, rows;
    } names[RULE_MAX_REPEAT_NAMES];
    unsigned name_count;
    unsigned round, rounds;
};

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
    struct repeats repeats;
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
struct span take_plain_word(struct parser *p);
bool take_plain_number(struct parser *p, struct number *number);

/* Repetition (repeat.c) */
void parse_for(struct parser *p);
/* NULL if no `for` gave this name. */
const struct stand_in *find_stand_in(const struct parser *p, struct span name);
/* As the plain ones, but a name from `for` reads as what it stands for. */
struct span take_word(struct parser *p);
bool take_number(struct parser *p, struct number *number);

/* Expressions (expression.c). Each returns NULL after an error. */
const struct node *parse_pattern(struct parser *p);
const struct node *parse_expression(struct parser *p);
/* Reports a name that is taken, or is part of the language. */
void check_new_name(struct parser *p, struct span name);
uint8_t define_name(struct parser *p, struct span name);
