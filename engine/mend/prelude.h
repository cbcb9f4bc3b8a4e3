/* Preludes: OpenCL C that goes before a program's source. */
#pragma once

#include "engine/base/arena.h"
#include "engine/base/datafile.h"

/* A word of the program, and what takes its place. */
struct respelling {
    const char *word, *text;
};

struct prelude {
    const char *summary;
    bool changes_results;
    const char *uses;   /* the identifiers that it redefines; "name*" stands for all that start so */
    const char *define; /* what follows #define for each: "@" is the name, "@<" lacks its suffix; or NULL */
    bool overloads;     /* it works by SPVMEND_OVERLOAD, and not by macros */
    struct {
        const struct respelling *items;
        size_t count;
    } respellings;
    const char *code;
};

/* Reports every error, and returns NULL if there was one. The prelude lives in `arena`. */
const struct prelude *prelude_parse(struct arena *arena, const char *path, const char *text,
                                    struct reporter *reporter);
bool prelude_redefines(const struct prelude *prelude, struct span identifier);
/* Whether `test` holds for one of the names in `uses`. One that stands for many ends with '*'. */
bool prelude_has_name(const struct prelude *prelude, bool (*test)(void *context, const char *name),
                      void *context);
/* Whether the header has a key that only a prelude can have. A probe is a .cl file too. */
bool looks_like_prelude(const char *text);
void prelude_write(struct text *mended, const char *patch_name, const struct prelude *prelude);
