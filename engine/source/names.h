/* A table of the identifiers in a program, with what is known of each. */
#pragma once

#include "engine/source/tokens.h"

/* A #define line. */
struct macro {
    const struct token *parameters; /* the token after '('; NULL if it takes none */
    const struct token *body, *end;
};

struct name {
    struct span text;
    const struct macro *macro;  /* at this point of the program */
    const struct macro *preset; /* from an option, and so from before the first line */
    bool is_spelled;
    bool is_defined;     /* somewhere, as a macro */
    bool is_redefined;   /* by a #define or #undef in the program, so it may mean something else at the top */
    bool is_tested;      /* by #ifdef or `defined` */
    bool is_quoted_late; /* '#' or '##' takes it after a macro of this name would have replaced it */
    bool may_be_pasted;  /* it stands in a macro's body or among a macro's arguments */
    bool is_expanding;
};

struct names {
    struct name **slots; /* a hash table, with NULL in the free ones */
    size_t count, capacity;
};

struct name *names_find(const struct names *names, struct span text);
/* Finds or adds it. NULL when memory runs out. */
struct name *names_add(struct names *names, struct arena *arena, struct span text);
