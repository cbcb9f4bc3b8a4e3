/* What can be told about an OpenCL C program from its text, its options and the files that it includes.
 * The driver's own macros are unknown, so every side of every #if is read. */
#pragma once

#include "engine/source/files.h"

enum {
    SURVEY_TOKEN_LIMIT = 4 * 1024 * 1024,
};

/* One side of an #if. Branch 0 is what is under none. */
struct branch {
    const struct token *hash, *end; /* its #if, #elif or #else line */
    uint32_t parent;
    uint32_t previous; /* the side before, of the same #if; else 0 */
};

struct survey {
    struct arena arena;
    struct source_files files;
    struct names names;
    /* The program with its includes in place and its own macros expanded. Each token says where it is
     * spelled, which may be in a macro's body. The sides of an #if follow one another, except for `#if 0` and
     * unlikely ones whose brackets do not pair up. After an #if, macros are as its likeliest side left them.
     */
    struct tokens code;
    LIST(struct branch) branches;
    LIST(struct macro) pasting; /* the macros that have '##' */
    char blind_spot[200];       /* why the program may hold more than was read; else empty */
    bool is_cut;                /* the reason is a limit */
};

#define AUTO_SURVEY __attribute__((cleanup(survey_free)))

/* The survey points into `input`'s texts, and must not be moved. Free it even if this returns false, which
 * means no memory. */
bool survey_make(struct survey *survey, const struct source_input *input);
void survey_free(struct survey *survey);

/* Which names a program can use (usage.c) */

/* Whether it spells this identifier, or could paste it together from its own tokens. */
bool survey_may_use(const struct survey *survey, struct span name);
/* The same for any identifier that starts so. */
bool survey_may_use_prefix(const struct survey *survey, struct span prefix);
bool survey_may_have_vectors(const struct survey *survey);
/* Whether one of its identifiers holds this part, in any letter case. */
bool survey_spells_part(const struct survey *survey, const char *part);
/* Sets the names' `may_be_pasted`, for survey_make. */
void survey_find_pieces(struct survey *survey);
