/* One overload of a built-in as a SPIR-V module: a function that does nothing but its instruction.
 * A second result goes to private memory, the one space that every driver takes under every -cl-std. */
#pragma once

#include "engine/rules/print/builtins.h"

struct overload_site {
    uint32_t words[256];
    uint32_t size;
    struct spv_module module;
};

/* False if the words cannot be opened. */
bool overload_site_make(struct overload_site *site, const struct overload *overload);
