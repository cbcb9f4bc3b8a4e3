/* Finds every error in database, rule, prelude and probe files. */
#pragma once

#include "engine/mend/catalog.h"

/* `path` is a file, whose ending says what it is, or a folder of them. An entry's patches and probes may be
 * beside the file, or in `folders`. */
void check_path(const char *path, const struct folders *folders, struct reporter *reporter);
