#include "cli/common/scratch.h"

#include "cli/common/cli.h"
#include "engine/base/file.h"
#include "engine/core/settings.h"

#include <errno.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char folder[PATH_MAX];

int scratch_open(void)
{
    if (*folder)
        return 0;
    const char *parent = setting("TMPDIR");
    char *pattern = format("%s/spvmend-XXXXXX", parent && parent[0] == '/' ? parent : "/tmp");
    if (!mkdtemp(pattern))
        return errno;
    snprintf(folder, sizeof(folder), "%s", pattern);
    atexit(scratch_remove);
    return 0;
}

static void need_success(int error)
{
    if (error)
        die("cannot write a temporary file: %s; set TMPDIR to a folder with room", strerror(error));
}

static const char *new_path(const char *ending)
{
    static unsigned count;
    need_success(scratch_open());
    return format("%s/%u%s", folder, count++, ending);
}

const char *scratch_folder(void)
{
    const char *path = new_path("");
    need_success(make_folders(path));
    return path;
}

const char *scratch_file(const char *ending, struct span content)
{
    const char *path = new_path(ending);
    need_success(replace_file(path, content.start, content.length));
    return path;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    remove(path);
    return 0;
}

void scratch_remove(void)
{
    if (*folder)
        nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    *folder = '\0';
}
