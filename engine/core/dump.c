#include "engine/core/dump.h"

#include "engine/base/file.h"
#include "engine/core/events.h"
#include "engine/core/settings.h"
#include "engine/spirv/module.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

/* With its cache on, PyOpenCL ends each source with a line that is new in every run. */
static size_t length_without_cache_defeater(struct span source)
{
    static const char LINE[] = "\n\n__constant int pyopencl_defeat_cache_";
    const size_t room = sizeof(LINE) + 64, tail = source.length < room ? source.length : room;
    const char *found = memmem(source.start + source.length - tail, tail, LINE, strlen(LINE));
    return found ? (size_t)(found - source.start) : source.length;
}

uint64_t code_hash(enum route route, struct span code)
{
    return hash_bytes(0, code.start,
                      route == ROUTE_SOURCE ? length_without_cache_defeater(code) : code.length);
}

const char *route_file_ending(enum route route)
{
    return route == ROUTE_SOURCE ? "cl" : route == ROUTE_SPIRV ? "spv" : route_name(route);
}

static void add_path(struct text *path, const char *folder, uint64_t hash, const char *name)
{
    text_printf(path, "%s/%016" PRIx64 ".%s", folder, hash, name);
}

void dump_file(uint64_t hash, const char *name, const void *data, size_t size)
{
    const char *folder = process_settings()->dump;
    if (!folder)
        return;
    AUTO_TEXT struct text path = {0};
    add_path(&path, folder, hash, name);

    struct write_guard guard;
    write_guard_begin(&guard);
    int error = path.failed ? ENOMEM : make_folders(folder);
    if (!error)
        error = put_file(path.data, data, size);
    write_guard_end(&guard);
    if (error)
        warn("cannot dump into %s: %s", folder, strerror(error));
}

bool read_override(uint64_t hash, const char *name, struct text *content)
{
    const char *folder = process_settings()->override;
    if (!folder)
        return false;
    AUTO_TEXT struct text path = {0};
    add_path(&path, folder, hash, name);

    int error = path.failed ? ENOMEM : read_file(path.data, SPV_SIZE_LIMIT, content);
    if (!error)
        warn("using %s in place of the program's own code", path.data);
    else if (error != ENOENT)
        warn("cannot read the override %s: %s", text_string(&path), strerror(error));
    return !error;
}
