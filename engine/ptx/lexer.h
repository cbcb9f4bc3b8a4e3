/* PTX's tokens. Spaces, comments and preprocessor lines come between them. */
#pragma once

#include "engine/base/words.h"

enum ptx_token_kind {
    PTX_END,
    PTX_NAME,      /* with its suffixes: %tid.x, ld.shared::cta.u32 */
    PTX_DIRECTIVE, /* starts with a dot */
    PTX_NUMBER,
    PTX_STRING,
    PTX_SIGN, /* any other byte */
};

struct ptx_lexer {
    const char *at, *end;
    enum ptx_token_kind kind;
    struct span token;
    bool starts_line;
    bool is_cut; /* the text ended inside a comment or a string */
};

/* Stands on the first token. */
struct ptx_lexer ptx_lex(struct span text);
void ptx_advance(struct ptx_lexer *lexer);
/* Letter case counts. */
bool ptx_at(const struct ptx_lexer *lexer, const char *token);

static inline bool ptx_at_sign(const struct ptx_lexer *lexer, char sign)
{
    return lexer->kind == PTX_SIGN && *lexer->token.start == sign;
}

/* An integer literal, which may follow a minus: decimal, or in the base that 0x, 0b or 0 names. */
bool ptx_read_integer(struct span text, uint64_t *value);
