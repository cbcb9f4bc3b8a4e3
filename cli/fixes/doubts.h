/* What loads without an error, but is unlikely to be what its writer meant. Each doubt is a warning on
 * stderr. */
#pragma once

#include "engine/core/library.h"

/* Of one file. `others` has the quirks that it may name beside its own. */
void doubt_database(const struct database *database, const struct database *others);
void doubt_file_name(const char *path);
void doubt_folder(const char *folder);
/* Only what makes an entry of the user's count for nothing. */
void doubt_drop_ins(const struct library *library);
