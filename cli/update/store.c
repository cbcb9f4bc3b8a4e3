#include "cli/update/store.h"

#include "cli/common/cli.h"
#include "engine/base/file.h"
#include "engine/core/locations.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define BUNDLE_PREFIX "bundle-"
#define PREVIOUS "previous"

static const char *staged;

static char *join(const char *folder, const char *name)
{
    return format("%s/%s", folder, name);
}

static void need_success(bool succeeded, const char *path)
{
    if (!succeeded)
        die("cannot write %s: %s", path, strerror(errno));
}

/* So that a power cut cannot leave `current` pointing at empty files. */
static void sync_folder(const char *path)
{
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    /* Some network file systems cannot sync a folder. */
    need_success(folder >= 0 && (fsync(folder) == 0 || errno == EINVAL), path);
    close(folder);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    remove(path);
    return 0;
}

/* What is left is harmless, and the next update tries again. */
static void remove_tree(const char *path)
{
    nftw(path, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

static void remove_staged(void)
{
    if (staged)
        remove_tree(staged);
}

void store_lock(const char *store)
{
    errno = make_folders(store);
    need_success(!errno, store);
    /* Whoever can open the lock can hold it, and so block updates. */
    const char *path = join(store, "lock");
    int lock = open(path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
    need_success(lock >= 0, path);
    if (flock(lock, LOCK_EX | LOCK_NB) == 0)
        return;
    if (errno == EWOULDBLOCK)
        say("waiting for another update of %s", store);
    if (flock(lock, LOCK_EX) != 0)
        die("cannot lock %s: %s", path, strerror(errno));
}

static void write_bundle_file(const struct bundle_file *file)
{
    const char *path = join(staged, file->name);
    int output = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    need_success(output >= 0, path);
    errno = write_descriptor(output, file->content, file->size);
    need_success(!errno && fsync(output) == 0 && close(output) == 0, path);
}

const char *store_stage(const char *store, const struct bundle *bundle)
{
    char *folder = join(store, BUNDLE_PREFIX "XXXXXX");
    need_success(mkdtemp(folder), store);
    staged = folder;
    atexit(remove_staged);
    mode_t mask = umask(0);
    umask(mask);
    need_success(chmod(staged, 0777 & ~mask) == 0, staged);

    const char *patches = join(staged, "patches"), *probes = join(staged, "probes");
    need_success(mkdir(patches, 0777) == 0 && mkdir(probes, 0777) == 0, staged);
    list_for_each (file, bundle->files)
        write_bundle_file(file);
    sync_folder(patches);
    sync_folder(probes);
    return staged;
}

/* The name of the bundle that a link leads to, or "". */
static const char *linked_bundle(const char *store, const char *link)
{
    char target[PATH_MAX];
    return realpath(join(store, link), target) ? format("%s", base_name(target)) : "";
}

static void point_current_at(const char *store, const char *name)
{
    const char *next = join(store, "next"), *current = join(store, CURRENT_UPDATE);
    unlink(next);
    need_success(symlink(name, next) == 0, next);
    sync_folder(store);
    need_success(rename(next, current) == 0, current);
}

static void remove_other_bundles(const char *store, const char *current, const char *previous)
{
    /* First, so that no rollback can ever reach a half-removed bundle. */
    const char *way_back = join(store, CURRENT_UPDATE "/" PREVIOUS "/" PREVIOUS);
    if (unlink(way_back) != 0 && errno != ENOENT)
        return;
    DIR *listing = opendir(store);
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (has_prefix(entry->d_name, BUNDLE_PREFIX) && strcmp(entry->d_name, current) != 0 &&
            strcmp(entry->d_name, previous) != 0)
            remove_tree(join(store, entry->d_name));
    closedir(listing);
}

void store_commit(const char *store)
{
    const char *folder = staged, *previous = linked_bundle(store, CURRENT_UPDATE);
    const char *target = join("..", previous), *link = join(folder, PREVIOUS);
    need_success(!*previous || symlink(target, link) == 0, link);
    sync_folder(folder);

    point_current_at(store, base_name(folder));
    staged = NULL;
    sync_folder(store);
    remove_other_bundles(store, base_name(folder), previous);
}

bool store_has_update(const char *store)
{
    const char *current = join(store, CURRENT_UPDATE);
    struct stat status;
    return lstat(current, &status) == 0;
}

const char *store_previous(const char *store)
{
    const char *previous = linked_bundle(store, CURRENT_UPDATE "/" PREVIOUS);
    return *previous ? join(store, previous) : NULL;
}

void store_roll_back(const char *store)
{
    const char *previous = linked_bundle(store, CURRENT_UPDATE "/" PREVIOUS);
    const char *current = join(store, CURRENT_UPDATE);
    if (*previous)
        point_current_at(store, previous);
    else
        need_success(unlink(current) == 0, current);
    sync_folder(store);
}
