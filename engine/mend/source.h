/* What can be told about OpenCL C without preprocessing it. */
#pragma once

#include "engine/mend/prelude.h"

enum source_use {
    SOURCE_CANNOT_USE,
    SOURCE_MAY_USE_THROUGH_OPTIONS, /* it has macros that it does not define */
    SOURCE_MAY_USE,                 /* it names the identifier, includes a file or pastes tokens */
};

enum source_use source_uses(struct span source, const struct prelude *prelude);
bool options_use(const char *options, const struct prelude *prelude);
/* Keeps the prelude off the names that the program defines for itself. The first goes before prelude_add, and
 * the second after prelude_add_switch. */
void source_keep_own_names(struct span source, const struct prelude *prelude, struct text *mended);
void options_keep_own_names(const char *given, const struct prelude *prelude, struct text *options);
/* Adds the names of the kernels, as words. */
void source_add_kernels(struct span source, struct text *kernels);
