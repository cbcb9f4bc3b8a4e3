#include "engine/core/library.h"

#include "engine/base/file.h"
#include "engine/base/shortage.h"
#include "engine/core/locations.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>

uint32_t serial_of_folder(const char *folder)
{
    AUTO_TEXT struct text path = {0};
    text_printf(&path, "%s/" MAIN_DATABASE, folder);
    struct database database = {0};
    database_read(&database, text_string(&path),
                  &(struct database_reader){.reporter = &(struct reporter){0}, .wants_only_serial = true});
    uint32_t serial = database.files.count ? database.files.items[0].serial : 0;
    database_free(&database);
    return serial;
}

static void prefer_if_newer(struct text *folder, struct text *updates)
{
    /* Resolved once, so that all our files come from one bundle even if an update swaps the link. */
    char bundle[PATH_MAX];
    text_add(updates, "/" CURRENT_UPDATE);
    if (!updates->failed && realpath(updates->data, bundle) &&
        serial_of_folder(bundle) > serial_of_folder(text_string(folder))) {
        text_truncate(folder, 0);
        text_add(folder, bundle);
    }
    folder->failed |= updates->failed;
}

void find_base_folder(struct text *folder)
{
    AUTO_TEXT struct text system = {0}, user = {0};
    add_installed_path(folder, SPVMEND_DATA_DIR);
    text_add(&system, SYSTEM_UPDATES_FOLDER);
    prefer_if_newer(folder, &system);
    if (add_user_updates_folder(&user) || user.failed)
        prefer_if_newer(folder, &user);
}

struct loader {
    struct library *library;
    LIST(const char *) drop_ins;
    bool failed;
};

static void add_folder(struct loader *loader, const char *folder)
{
    const char *copy = arena_strdup(&loader->library->database.arena, folder);
    loader->failed |= !copy || !list_push(loader->library->folders, copy);
}

static void add_drop_in(struct loader *loader, const char *path)
{
    loader->failed |= !path || !list_push(loader->drop_ins, path);
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static void add_drop_in_folder(struct loader *loader, const char *folder)
{
    DIR *listing = opendir(folder);
    if (!listing) {
        if (errno == ENOMEM)
            note_shortage();
        if (errno != ENOENT && errno != ENOTDIR && errno != EACCES)
            report(loader->library->reporter, folder, 1, "cannot be listed: %s", strerror(errno));
        return;
    }
    add_folder(loader, folder);
    struct library *library = loader->library;
    loader->failed = loader->failed ||
                     !list_push(library->drop_in_folders, library->folders.items[library->folders.count - 1]);
    size_t first = loader->drop_ins.count;
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (entry->d_name[0] != '.' && has_suffix(entry->d_name, ".db"))
            add_drop_in(loader,
                        arena_printf(&loader->library->database.arena, "%s/%s", folder, entry->d_name));
    closedir(listing);
    if (loader->drop_ins.count > first)
        qsort(loader->drop_ins.items + first, loader->drop_ins.count - first, sizeof(char *), compare_paths);
}

static void add_extra_path(struct loader *loader, struct span name)
{
    const char *path = arena_strndup(&loader->library->database.arena, name.start, name.length);
    struct stat status;
    if (path && stat(path, &status) == 0 && S_ISDIR(status.st_mode)) {
        add_drop_in_folder(loader, path);
        return;
    }
    AUTO_TEXT struct text folder = {0};
    add_folder_of(&folder, path ? path : "");
    add_folder(loader, text_string(&folder));
    add_drop_in(loader, path);
    loader->failed |= folder.failed;
}

/* A probe matters only to `spvmend probe`, so a missing one costs no fix. */
static bool is_usable(void *library, enum key key, struct span name)
{
    return key != KEY_PATCH || patch_exists(&((struct library *)library)->folders, name);
}

void library_load_from(struct library *library, const char *base_folder, const char *extra_paths,
                       struct reporter *reporter)
{
    *library = (struct library){.reporter = reporter};
    struct loader loader = {.library = library};
    AUTO_TEXT struct text main = {0}, user = {0};
    text_printf(&main, "%s/" MAIN_DATABASE, base_folder);

    /* Folders first: an entry may name a patch from any of them. */
    add_folder(&loader, base_folder);
    add_drop_in_folder(&loader, SYSTEM_CONFIG_FOLDER);
    if (add_user_config_folder(&user))
        add_drop_in_folder(&loader, user.data);
    for_each_word (path, extra_paths, ":")
        add_extra_path(&loader, path);
    if (loader.failed || main.failed || user.failed)
        report(reporter, base_folder, 1, "out of memory; some fixes may be missing");

    /* The main database was checked before it was installed, which spares every program's start the look-ups.
     */
    if (!main.failed)
        database_read(&library->database, main.data, &(struct database_reader){.reporter = reporter});
    list_for_each (path, loader.drop_ins)
        database_read(
            &library->database, *path,
            &(struct database_reader){.reporter = reporter, .exists = is_usable, .context = library});
    list_free(loader.drop_ins);
}

void library_load(struct library *library, const char *extra_paths, struct reporter *reporter)
{
    AUTO_TEXT struct text base = {0};
    find_base_folder(&base);
    if (base.failed)
        report(reporter, MAIN_DATABASE, 1, "out of memory; some fixes may be missing");
    library_load_from(library, base.length ? base.data : SPVMEND_PREFIX "/" SPVMEND_DATA_DIR, extra_paths,
                      reporter);
}

void library_identify(struct device *device)
{
    struct library library;
    library_load(&library, setting("SPVMEND_DB"), &(struct reporter){0});
    database_identify(&library.database, device);
    library_free(&library);
}

const struct patch *library_patch(struct library *library, struct span name)
{
    list_for_each (loaded, library->patches)
        if (span_is(name, loaded->name))
            return loaded->patch;

    struct arena *arena = &library->database.arena;
    unsigned shortages = shortage_count();
    arena->failed = false;
    struct loaded_patch loaded = {arena_strndup(arena, name.start, name.length),
                                  patch_load(arena, &library->folders, name, library->reporter)};
    /* A patch that memory ran out for is read again next time. */
    if (loaded.name && shortage_count() == shortages)
        (void)list_push(library->patches, loaded);
    return loaded.patch;
}

void library_free(struct library *library)
{
    list_free(library->patches);
    list_free(library->folders);
    list_free(library->drop_in_folders);
    database_free(&library->database);
}
