#include "engine/core/locations.h"

#include "engine/base/words.h"
#include "engine/core/settings.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

static const char *own_file(void)
{
    static const char inside = 0;
    Dl_info info;
    struct link_map *map = NULL;
    bool is_library = dladdr1(&inside, &info, (void **)&map, RTLD_DL_LINKMAP) && map && *map->l_name;
    return is_library ? map->l_name : "/proc/self/exe";
}

bool add_installed_path(struct text *path, const char *relative)
{
    static const char *const HOMES[] = {"/" SPVMEND_LIB_DIR, "/" SPVMEND_BIN_DIR};
    char folder[PATH_MAX];
    const char *prefix = SPVMEND_PREFIX;
    if (realpath(own_file(), folder)) {
        *strrchr(folder, '/') = '\0';
        for (size_t i = 0; i < COUNT_OF(HOMES) && prefix != folder; i++) {
            if (has_suffix(folder, HOMES[i])) {
                folder[strlen(folder) - strlen(HOMES[i])] = '\0';
                prefix = folder;
            }
        }
    }
    text_printf(path, "%s/%s", prefix, relative);
    return !path->failed;
}

/* The XDG specification says to ignore relative paths, which also keeps the working directory out. */
static bool add_user_folder(struct text *path, const char *variable, const char *in_home, const char *name)
{
    const char *folder = setting(variable), *home = setting("HOME");
    if (folder && folder[0] == '/')
        text_printf(path, "%s/%s", folder, name);
    else if (home && home[0] == '/')
        text_printf(path, "%s/%s/%s", home, in_home, name);
    else
        return false;
    return !path->failed;
}

bool add_user_config_folder(struct text *path)
{
    return add_user_folder(path, "XDG_CONFIG_HOME", ".config", "spvmend");
}

bool add_user_updates_folder(struct text *path)
{
    return add_user_folder(path, "XDG_DATA_HOME", ".local/share", "spvmend/updates");
}
