/* The functions that a program defines, as trees of statements. Expressions stay runs of tokens. Any text
 * gets some tree, as the sides of an #if follow one another and need not make a program together. */
#pragma once

#include "engine/source/survey.h"

enum {
    STATEMENT_DEPTH_LIMIT = 1024,
};

struct stretch {
    const struct token *first, *end;
};

enum statement_kind {
    STATEMENT_SIMPLE, /* a declaration or an expression */
    STATEMENT_BLOCK,
    STATEMENT_IF,
    STATEMENT_LOOP, /* for or while */
    STATEMENT_DO,
    STATEMENT_SWITCH,
    STATEMENT_CASE, /* or default. Like a label, it is a statement of its own. */
    STATEMENT_LABEL,
    STATEMENT_JUMP,
};

struct statement {
    enum statement_kind kind;
    uint32_t index;     /* in the program's list */
    bool is_in_block;   /* so that more statements can stand beside it */
    struct stretch all; /* never empty */
    struct stretch start, step;
    struct stretch value;                  /* a condition, or what stands between a keyword and the ';' */
    struct statement *body, *other, *next; /* `other` follows `else` */
};

struct function {
    const struct token *name;
    struct stretch head; /* all before the body */
    struct stretch parameters;
    struct statement *body;
    uint32_t end; /* its statements have the indices from body->index to before this */
    bool is_kernel;
};

struct program_tree {
    struct arena arena;
    LIST(struct function) functions; /* sorted by name, as one may have several definitions */
    LIST(struct statement *) statements;
    bool is_too_deep;
};

/* Points into the survey. Free it even if this returns false, which means no memory. */
bool program_tree_make(struct program_tree *tree, const struct survey *survey);
void program_tree_free(struct program_tree *tree);

/* The definitions that `name(` may call are those from the result to before `*end`. None if no bracket
 * follows before `limit`. */
const struct function *functions_called(const struct program_tree *tree, const struct token *name,
                                        const struct token *limit, const struct function **end);

/* Whether the token is one of these, which have spaces between them. */
bool token_is_among(const struct token *token, const char *words);
/* Whether a declaration with these words before its name is of memory that work-items share. */
bool names_shared_memory(struct stretch type);
/* The first of these signs outside brackets; else the end. */
const struct token *stretch_find(struct stretch stretch, const char *signs);
/* 1 or 0 for a condition that is missing or a literal; else -1. */
int stretch_truth(struct stretch condition);
