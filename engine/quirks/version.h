/* Driver versions, and ranges of them such as ">=3452 <3558". */
#pragma once

#include "engine/base/words.h"

enum {
    VERSION_PARTS = 6
};

struct version {
    uint32_t parts[VERSION_PARTS];
    unsigned count; /* 0: unknown */
};

/* The first dotted number in `text`: 22.3.6 in "Mesa 22.3.6 (LLVM 15.0.6)". */
struct version version_find(const char *text);
void version_add_to(struct text *text, const struct version *version);

bool version_range_is_valid(const char *range);
/* A bound counts only the parts that it spells out, so "<=7.1" and "=7.1" both take in 7.1.2.
 * An unknown version is in no range. */
bool version_in_range(const struct version *version, const char *range);
