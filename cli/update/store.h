/* An updates folder:
 *
 *     current -> bundle-B
 *     bundle-B/quirks.db, patches/, probes/, previous -> ../bundle-A
 *     bundle-A/quirks.db, patches/, probes/
 *
 * The way back is a part of each bundle, so one rename of `current` is the whole change, and a kill can come
 * at any point. Readers take no lock. Each function exits if it fails. */
#pragma once

#include "cli/update/bundle.h"

/* Makes the folder, and waits for any other update of it. The lock lasts until the process ends. */
void store_lock(const char *store);
/* Writes the bundle to a new folder, which is removed at exit unless it has been made current. */
const char *store_stage(const char *store, const struct bundle *bundle);
/* Makes the staged bundle current, and removes all others but the one that it replaces. */
void store_commit(const char *store);

bool store_has_update(const char *store);
/* The folder of the bundle before the current one, or NULL. */
const char *store_previous(const char *store);
/* Removes no bundle, as running programs may still read from it. */
void store_roll_back(const char *store);
