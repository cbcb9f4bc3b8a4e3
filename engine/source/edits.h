/* Changes to a program's tokens, in whichever file or macro they are spelled. Line numbers stay. */
#pragma once

#include "engine/source/survey.h"

struct edit {
    uint16_t file;
    uint32_t start; /* of its token */
    uint8_t side;
    uint32_t order;
    const char *text;
};

struct edits {
    struct survey *survey;
    LIST(struct edit) list;
    struct text
        code; /* lines that a pass wants after the preludes; they too may define only SPVMEND_ macros */
    bool needs_prelude;   /* a pass sets this to get its prelude without an edit */
    const char *problem;  /* a pass sets this if it leaves something that it should mend */
    struct text suspects; /* a pass adds the kernels that may be wrong and have no cure, as words */
};

/* False for a token that is spelled nowhere, or whose spelling matters to '#' or '##'. */
bool edit_can_reach(const struct edits *edits, const struct token *token);

/* `text` is one line, and is copied. Texts for one place keep their order. Asking twice for the same text at
 * the same token gives it once, as a macro's token comes up at each use. Each is false if it cannot reach. */
bool edit_before(struct edits *edits, const struct token *token, const char *text);
bool edit_after(struct edits *edits, const struct token *token, const char *text);
bool edit_replace(struct edits *edits, const struct token *token, const char *text);

/* Adds the program with its edits, from a `#line 1` on. An included file that has edits is written in place
 * of its #include. */
void edits_write(struct edits *edits, struct text *source);
