/* Keeps what spvmend puts before a program away from the names that the program has its own use for. */
#pragma once

#include "engine/mend/prelude.h"
#include "engine/source/outline.h"

struct own_names {
    const struct survey *survey;
    const struct outline *outline;
    bool may_overload;                 /* the program can define one of a built-in's own overloads */
    struct text flags;                 /* the lines that define what the conditions test */
    bool *is_flagged;                  /* for each declaration */
    const struct declaration *unclear; /* one that may or may not take a built-in's place */
};

struct own_names own_names_start(struct survey *survey, const struct outline *outline);
/* Adds " && CONDITION" for each declaration that may be this overload. `types` are as in "float4, *". */
void own_names_add_conditions(struct own_names *own, const char *name, const char *types,
                              struct text *condition);
/* Defines SPVMEND_OWN_name where the declaration takes the whole name. A prelude's overloads are unknown, so
 * with `for_prelude` any overload of the program's does. */
void own_names_flag(struct own_names *own, const struct declaration *declaration, bool for_prelude);

/* Adds `code`, out of the reach of the program's -D macros. */
void write_without_options(struct text *mended, struct survey *survey, const struct text *code);
/* Adds a prelude that works by macros, as those of formats 1 and 2 do. */
void write_macro_prelude(struct text *mended, const struct own_names *own, const char *patch_name,
                         const struct prelude *prelude);
