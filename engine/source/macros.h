/* Expands a program's own macros. */
#pragma once

#include "engine/source/files.h"

enum {
    EXPANSION_WORK_LIMIT = 16 * 1024 * 1024, /* tokens handled, and bytes made by '#' and '##' */
    EXPANSION_DEPTH_LIMIT = 200,             /* of calls in arguments, and of includes */
};

/* Tokens that wait to be read: a file's, or what a macro gave. */
struct frame {
    const struct token *at, *end;
    struct name *macro;
    struct token *owned;
    bool is_file;
};

struct expander {
    struct source_files *files;
    LIST(struct frame) frames;
    /* Gets each directive of a file when its turn comes. */
    void (*on_directive)(struct expander *x, const struct token *hash, const struct token *end);
    size_t work;
    unsigned depth;
    bool is_cut; /* a limit was met, and macros have stayed as they are since */
};

void expander_push_file(struct expander *x, const struct source_file *file);
/* False at the end of all files. */
bool expander_next(struct expander *x, struct token *token);
/* Expands tokens by themselves. */
void expand_tokens(struct expander *x, const struct token *first, const struct token *end,
                   struct tokens *out);
void expander_free(struct expander *x);

/* Reads what follows `#define`, from the name on. */
struct macro macro_parse(const struct token *name, const struct token *end);
/* Which parameter the token names, or -1. */
int macro_parameter(const struct macro *macro, const struct token *token);
