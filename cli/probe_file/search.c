#include "cli/probe_file/probe.h"
#include "engine/base/file.h"

#include <dirent.h>
#include <string.h>

static bool is_file_of(const char *file, struct span name)
{
    return strlen(file) > name.length && strncasecmp(file, name.start, name.length) == 0 &&
           file[name.length] == '.' && (has_suffix(file, ".cl") || has_suffix(file, ".spvasm"));
}

static void find_in_folder(struct arena *arena, const char *folder, bool has_only_probes, struct span name,
                           struct probe_paths *paths)
{
    DIR *listing = folder ? opendir(folder) : NULL;
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        bool is_new = is_file_of(entry->d_name, name);
        list_for_each (path, *paths)
            is_new &= !same_name(base_name(*path), entry->d_name);
        const char *path = is_new ? arena_printf(arena, "%s/%s", folder, entry->d_name) : NULL;
        if (path && (has_only_probes || is_probe_file(path)))
            arena->failed |= !list_push(*paths, path);
    }
    if (listing)
        closedir(listing);
}

static int compare_files(const void *a, const void *b)
{
    return strcmp(base_name(*(const char *const *)a), base_name(*(const char *const *)b));
}

void probe_find_files(struct arena *arena, const struct folders *folders, struct span name,
                      struct probe_paths *paths)
{
    for (size_t i = folders->count; i-- > 0;) {
        find_in_folder(arena, arena_printf(arena, "%s/probes", folders->items[i]), true, name, paths);
        find_in_folder(arena, folders->items[i], false, name, paths);
    }
    if (paths->count)
        qsort(paths->items, paths->count, sizeof(char *), compare_files);
}
