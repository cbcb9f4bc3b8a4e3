/* Where spvmend's files are. Each function adds a path to `path`, and returns false if there is none. */
#pragma once

#include "engine/base/text.h"

#define SYSTEM_CONFIG_FOLDER "/etc/spvmend"
#define SYSTEM_UPDATES_FOLDER "/var/lib/spvmend"
/* In an updates folder, a link to the bundle in use. */
#define CURRENT_UPDATE "current"
#define MAIN_DATABASE "quirks.db"

/* `relative` is below the prefix, which is found from this very file, so that an installation can be moved.
 */
bool add_installed_path(struct text *path, const char *relative);
bool add_user_config_folder(struct text *path);
bool add_user_updates_folder(struct text *path);
