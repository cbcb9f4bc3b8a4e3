/* OpenCL C as the preprocessor's tokens. */
#pragma once

#include "engine/base/arena.h"
#include "engine/base/list.h"
#include "engine/base/words.h"

#include <string.h>

enum token_kind {
    TOKEN_NAME,
    TOKEN_NUMBER,
    TOKEN_LITERAL, /* a string or a character, with its quotes */
    TOKEN_SIGN,    /* an operator or other punctuation */
};

struct token {
    struct span text;    /* without line splices */
    uint32_t start, end; /* where it is spelled in its file */
    uint32_t line;
    uint32_t branch; /* in a survey's `code`: the side of an #if that it is on, or 0 */
    uint16_t file;   /* its index in the survey */
    uint8_t kind;
    bool starts_line : 1;
    bool follows_space : 1;
    bool in_directive : 1; /* on a line that starts with '#', as macros' bodies are */
    bool is_made : 1;      /* by '#' or '##', so it is spelled nowhere */
    bool is_spent : 1;     /* a macro's name that may not be expanded again */
    bool is_scanned : 1;   /* it has been looked at as a macro's name */
    bool is_quoted : 1;    /* in a file: '#' or '##' takes it, so its spelling matters */
    bool is_unlikely : 1;  /* in a survey's `code`: on a side of an #if that the driver will hardly take */
};

struct tokens {
    struct token *items;
    size_t count, capacity;
};

/* Adds the tokens of `text`, which they point into. False when memory runs out. */
bool tokens_read(struct tokens *tokens, struct arena *arena, struct span text, uint16_t file);

static inline bool span_equal(struct span a, struct span b)
{
    return a.length == b.length && memcmp(a.start, b.start, a.length) == 0;
}

static inline bool token_is(const struct token *token, const char *text)
{
    return span_equal(token->text, (struct span){text, strlen(text)});
}

/* The token after the bracket that closes the one at `open`; `end` if none does. */
const struct token *tokens_after_group(const struct token *open, const struct token *end);
/* The first token of the next line; `end` if there is none. */
const struct token *tokens_next_line(const struct token *token, const struct token *end);
/* 1 for a bracket that opens, -1 for one that closes, else 0. */
int token_nesting(const struct token *token);
/* 0 for anything but an integer of 32 bits. */
uint32_t token_integer(const struct token *token);
/* On one line, with a space where there was one. */
void tokens_write(struct text *text, const struct token *first, const struct token *end);
