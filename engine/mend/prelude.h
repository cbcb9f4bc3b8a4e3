/* Preludes: OpenCL C that goes before a program's source, and that a -D switches on when it is built. */
#pragma once

#include "engine/base/arena.h"
#include "engine/base/datafile.h"

struct prelude {
    const char *summary;
    bool changes_results;
    const char *uses;   /* the identifiers that it redefines; "name*" stands for all that start so */
    const char *define; /* what follows #define for each: "@" is the name, "@<" lacks its suffix; or NULL */
    const char *code;
};

/* Reports every error, and returns NULL if there was one. The prelude lives in `arena`. */
const struct prelude *prelude_parse(struct arena *arena, const char *path, const char *text,
                                    struct reporter *reporter);
bool prelude_redefines(const struct prelude *prelude, struct span identifier);

/* These three go before prelude_add, for a program that has its own use for one of the prelude's names. */
void prelude_leave_name(struct text *mended, struct span name);
/* Only with a compiler in which the program's declaration hides the built-in. */
void prelude_leave_hidden_name(struct text *mended, struct span name);
void prelude_allow_redefinition(struct text *mended);

/* A mended source is prelude_add for each prelude, and then prelude_add_source. */
void prelude_add(struct text *mended, const char *patch_name, const struct prelude *prelude);
void prelude_add_source(struct text *mended, struct span source);
bool source_has_preludes(struct span source);
/* Adds the -D that turns this patch's prelude on. */
void prelude_add_switch(struct text *options, const char *patch_name);
void prelude_leave_name_by_option(struct text *options, struct span name);
