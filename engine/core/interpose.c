#include "engine/core/interpose.h"

#include "engine/base/file.h"
#include "engine/base/words.h"
#include "engine/core/settings.h"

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

/* dlopen must not be called under dl_iterate_phdr's lock, so each walk fetches one path. */
struct walk {
    const char *file_prefix;
    size_t to_skip;
    char path[PATH_MAX];
};

static int fetch_path(struct dl_phdr_info *info, size_t size, void *context)
{
    (void)size;
    struct walk *walk = context;
    if (!*info->dlpi_name || !has_prefix(base_name(info->dlpi_name), walk->file_prefix) || walk->to_skip--)
        return false;
    snprintf(walk->path, sizeof(walk->path), "%s", info->dlpi_name);
    return true;
}

/* `library` if it, or one that it needs, has the symbol. Otherwise this lets go of it. */
static void *keep_if_it_has(void *library, const char *symbol)
{
    if (!library || find_function(library, symbol))
        return library;
    dlclose(library);
    return NULL;
}

static void *search_libraries(const char *symbol, const char *file_prefix)
{
    void *library = NULL;
    for (size_t i = 0; !library; i++) {
        struct walk walk = {.file_prefix = file_prefix, .to_skip = i};
        if (!dl_iterate_phdr(fetch_path, &walk))
            break;
        library = keep_if_it_has(keep_library(walk.path), symbol);
    }
    return library;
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
    *library = keep_if_it_has(keep_library_of(caller), symbol);
    /* After a tail call, or a call through a pointer, `caller` is in some other library. */
    if (!*library)
        *library = search_libraries(symbol, file_prefix);
    if (!*library)
        *library = search_libraries(symbol, "");
    return *library;
}

void show_to_auditor(const char *redirect_name)
{
    if (setting("LD_AUDIT"))
        find_function(RTLD_DEFAULT, redirect_name);
}
