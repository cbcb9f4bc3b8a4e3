#include "cli/update/bundle.h"

#include "cli/common/cli.h"
#include "cli/update/tarball.h"
#include "engine/base/file.h"
#include "engine/core/locations.h"

#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

enum {
    ENTRY_LIMIT = 10000,
    SIZE_LIMIT = 64 * 1024 * 1024,
};

static const char *const PLACES[] = {"", "patches/", "probes/"};

void bundle_refuse(const struct bundle *bundle, const char *name, const char *problem)
{
    /* A name must not steer the terminal. */
    char shown[256] = "";
    for (size_t i = 0; name[i] && i < sizeof(shown) - 1; i++)
        shown[i] = (char)(name[i] >= ' ' && name[i] <= '~' ? name[i] : '?');
    die("%s: '%s' %s", bundle->source, shown, problem);
}

void bundle_count_entry(struct bundle *bundle, unsigned long long size)
{
    if (++bundle->entries_seen > ENTRY_LIMIT)
        die("%s has more than the limit of %d entries", bundle->source, ENTRY_LIMIT);
    if (size > SIZE_LIMIT - bundle->bytes_seen)
        die("%s holds more than the limit of %d MiB", bundle->source, SIZE_LIMIT >> 20);
    bundle->bytes_seen += size;
}

void bundle_check_file_size(const struct bundle *bundle, const char *name, unsigned long long size)
{
    if (size > DATA_FILE_LIMIT)
        bundle_refuse(bundle, name, format("is larger than the limit of %d MiB", DATA_FILE_LIMIT >> 20));
}

/* Hidden files are editors' backups, and the "._" files of archives made on macOS. */
bool is_data_name(const char *name)
{
    return *base_name(name) != '.' &&
           (has_suffix(name, ".db") || has_suffix(name, ".rule") || has_suffix(name, ".ptxrule") ||
            has_suffix(name, ".cl") || has_suffix(name, ".spvasm"));
}

/* A link is followed, as only its content is kept. */
static void read_folder_file(struct bundle *bundle, const char *name)
{
    const char *path = format("%s/%s", bundle->source, name);
    struct stat status;
    if (stat(path, &status) != 0)
        die("%s: %s", path, strerror(errno));
    if (!S_ISREG(status.st_mode))
        bundle_refuse(bundle, name, "is not a plain file");
    bundle_check_file_size(bundle, name, (unsigned long long)status.st_size);

    AUTO_TEXT struct text content = {0};
    int error = read_file(path, DATA_FILE_LIMIT, &content);
    if (error)
        die("%s: %s", path, strerror(error));
    bundle_count_entry(bundle, content.length);
    need_memory(list_push(bundle->files, (struct bundle_file){name, keep(&content).start, content.length}));
}

static void read_folder(struct bundle *bundle, const char *place)
{
    const char *path = format("%s/%s", bundle->source, place);
    DIR *listing = opendir(path);
    if (!listing && errno == ENOENT)
        return;
    if (!listing)
        die("%s: %s", path, strerror(errno));
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (is_data_name(entry->d_name))
            read_folder_file(bundle, format("%s%s", place, entry->d_name));
    closedir(listing);
}

static bool is_in_place(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(PLACES); i++)
        if (has_prefix(name, PLACES[i]) && name + strlen(PLACES[i]) == base_name(name))
            return true;
    return false;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const struct bundle_file *)a)->name, ((const struct bundle_file *)b)->name);
}

/* The names become paths, so only those that spvmend would look for are kept. */
static void settle_names(struct bundle *bundle)
{
    size_t kept = 0;
    bool has_database = false;
    list_for_each (file, bundle->files) {
        has_database |= strcmp(file->name, MAIN_DATABASE) == 0;
        if (is_in_place(file->name))
            bundle->files.items[kept++] = *file;
    }
    if (!has_database)
        die("%s is not a bundle: it has no " MAIN_DATABASE, bundle->source);
    bundle->files.count = kept;
    qsort(bundle->files.items, kept, sizeof(struct bundle_file), compare_names);

    list_for_each (file, bundle->files) {
        if (!is_plain_name(span_of(base_name(file->name))))
            bundle_refuse(bundle, file->name, "cannot be a file's name: use letters, digits, '-' and '.'");
        if (has_suffix(file->name, ".db") && strcmp(file->name, MAIN_DATABASE) != 0)
            bundle_refuse(bundle, file->name, "would never be read: a bundle's entries go in " MAIN_DATABASE);
        if (file > bundle->files.items && compare_names(file - 1, file) == 0)
            bundle_refuse(bundle, file->name, "is there twice");
    }
}

void bundle_read(struct bundle *bundle, const char *source)
{
    *bundle = (struct bundle){.source = source};
    struct stat status;
    if (stat(source, &status) != 0)
        die("%s: %s", source, strerror(errno));
    if (S_ISDIR(status.st_mode))
        for (size_t i = 0; i < COUNT_OF(PLACES); i++)
            read_folder(bundle, PLACES[i]);
    else if (is_data_name(source))
        die("%s is one file, and a bundle is a folder or a tarball; a drop-in goes in ~/.config/spvmend",
            source);
    else
        read_tarball(bundle);
    settle_names(bundle);
}

bool bundle_equal(const struct bundle *a, const struct bundle *b)
{
    if (a->files.count != b->files.count)
        return false;
    for (size_t i = 0; i < a->files.count; i++) {
        const struct bundle_file *x = &a->files.items[i], *y = &b->files.items[i];
        if (compare_names(x, y) != 0 || x->size != y->size || memcmp(x->content, y->content, x->size) != 0)
            return false;
    }
    return true;
}

void bundle_free(struct bundle *bundle)
{
    list_free(bundle->files);
}
