#include "preload/interpose.h"

#include "base/file.h"
#include "base/words.h"
#include "core/settings.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>

void *find_function(void *library, const char *name)
{
    void *function = dlsym(library, name);
    if (!function)
        dlerror();
    return function;
}

static void *keep_library(const char *path)
{
    void *library = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
    if (!library)
        dlerror();
    return library;
}

void *keep_library_of(const void *code)
{
    Dl_info info;
    struct link_map *map = NULL;
    bool is_library = dladdr1(code, &info, (void **)&map, RTLD_DL_LINKMAP) && map && *map->l_name;
    return is_library ? keep_library(map->l_name) : NULL;
}

bool is_in_library_named(const void *code, const char *file_prefix)
{
    Dl_info info;
    return dladdr(code, &info) && info.dli_fname && has_prefix(base_name(info.dli_fname), file_prefix);
}

struct search {
    const char *file_prefix;
    char path[PATH_MAX];
};

static int note_if_named(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    struct search *search = context;
    return has_prefix(base_name(info->dlpi_name), search->file_prefix) &&
           snprintf(search->path, sizeof(search->path), "%s", info->dlpi_name) > 0;
}

static bool has_symbol(void *library, const char *symbol)
{
    return library && find_function(library, symbol);
}

bool find_next_library(const char *symbol, const void *caller, const char *file_prefix, void **library)
{
    void *next = find_function(RTLD_NEXT, symbol);
    if (next) {
        keep_library_of(next);
        *library = RTLD_NEXT;
        return true;
    }
    /* A plugin's libraries are out of RTLD_NEXT's sight, and a Python wheel renames them too. */
    *library = keep_library_of(caller);
    if (has_symbol(*library, symbol))
        return true;
    /* After a tail call, `caller` is in some other library. */
    struct search search = {.file_prefix = file_prefix};
    *library = dl_iterate_phdr(note_if_named, &search) ? keep_library(search.path) : NULL;
    return has_symbol(*library, symbol);
}

void show_to_auditor(const char *redirect_name)
{
    if (setting("LD_AUDIT"))
        find_function(RTLD_DEFAULT, redirect_name);
}
