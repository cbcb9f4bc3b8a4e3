/* What a program declares at file scope. */
#pragma once

#include "engine/source/survey.h"

struct declaration {
    const struct token *name;
    const struct token *parameters, *end; /* between the brackets; NULL for what is no function */
    bool is_kernel;
};

struct outline {
    struct declaration *items;
    size_t count, capacity;
};

/* Points into the survey. False when memory runs out. */
bool outline_make(struct outline *outline, const struct survey *survey);

enum likeness {
    OTHER_PARAMETERS,
    MAYBE_SAME_PARAMETERS, /* the program has its own names for types */
    SAME_PARAMETERS,
};

/* `types` are as in "float4, int", with "*" for any pointer. */
enum likeness declaration_compare(const struct declaration *declaration, const char *types);

/* Adds `line` under those of the token's conditions that mean the same before the program's first line. */
void write_under_conditions(struct text *text, const struct survey *survey, const struct token *token,
                            const char *line);
