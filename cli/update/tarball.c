#include "cli/update/tarball.h"

#include "cli/common/cli.h"
#include "engine/base/file.h"
#include "engine/core/locations.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <limits.h>
#include <string.h>
#include <zlib.h>

enum {
    READ_SIZE = 64 * 1024,
    TAR_BLOCK = 512,
    STREAM_LIMIT = 256 * 1024 * 1024, /* packed or not; well above a bundle's own limits */
    GZIP_WINDOW = 16 + MAX_WBITS,
};

static _Noreturn void die_of_archive(const struct bundle *bundle, struct archive *archive)
{
    const char *reason = archive_error_string(archive);
    die("%s cannot be read as a tarball: %s", bundle->source, reason ? reason : "it is damaged");
}

/* Not archive_read_support_filter_all, whose rarer filters start other programs. */
static struct archive *open_archive(const struct bundle *bundle, const struct text *packed,
                                    int (*support_format)(struct archive *))
{
    struct archive *archive = archive_read_new();
    need_memory(archive);
    support_format(archive);
    archive_read_support_filter_gzip(archive);
    archive_read_support_filter_bzip2(archive);
    archive_read_support_filter_xz(archive);
    archive_read_support_filter_zstd(archive);
    if (archive_read_open_memory(archive, text_string(packed), packed->length) != ARCHIVE_OK)
        die_of_archive(bundle, archive);
    return archive;
}

static void count_unpacked(const struct bundle *bundle, size_t *total, size_t size)
{
    if ((*total += size) > STREAM_LIMIT)
        die("%s unpacks to more than the limit of %d MiB", bundle->source, STREAM_LIMIT >> 20);
}

static bool is_gzip(const void *bytes, size_t size)
{
    return size >= 2 && memcmp(bytes, "\x1f\x8b", 2) == 0;
}

/* libarchive never looks at gzip's checksum. */
static void check_gzip(const struct bundle *bundle, const struct text *packed)
{
    static unsigned char block[READ_SIZE];
    z_stream stream = {.next_in = (unsigned char *)packed->data, .avail_in = (uInt)packed->length};
    need_memory(inflateInit2(&stream, GZIP_WINDOW) == Z_OK);
    size_t total = 0;
    for (int status = Z_OK; status != Z_STREAM_END;) {
        stream.next_out = block;
        stream.avail_out = sizeof(block);
        status = inflate(&stream, Z_NO_FLUSH);
        if (status != Z_OK && status != Z_STREAM_END)
            die("%s is damaged: %s", bundle->source, stream.msg ? stream.msg : "it is cut short");
        count_unpacked(bundle, &total, sizeof(block) - stream.avail_out);
        if (status == Z_STREAM_END && is_gzip(stream.next_in, stream.avail_in))
            status = inflateReset(&stream);
    }
    inflateEnd(&stream);
}

/* A checksum comes after the tarball's end mark, where reading the entries stops. */
static void check_to_end(const struct bundle *bundle, const struct text *packed)
{
    static char block[READ_SIZE];
    struct archive *archive = open_archive(bundle, packed, archive_read_support_format_raw);
    size_t total = 0;
    la_ssize_t size = archive_read_next_header(archive, &(struct archive_entry *){0}) == ARCHIVE_OK ? 1 : -1;
    while (size > 0 && (size = archive_read_data(archive, block, sizeof(block))) > 0)
        count_unpacked(bundle, &total, (size_t)size);
    if (size < 0)
        die_of_archive(bundle, archive);
    archive_read_free(archive);
}

/* The entry's path without "." and doubled slashes. */
static void add_entry_name(struct text *name, const struct bundle *bundle, struct archive_entry *entry)
{
    const char *path = archive_entry_pathname(entry);
    if (!path || strlen(path) >= PATH_MAX)
        bundle_refuse(bundle, path ? path : "", "is too long for a name, or unreadable");
    if (path[0] == '/')
        bundle_refuse(bundle, path, "is an absolute path, which leads outside the bundle");
    for_each_word (part, path, "/") {
        if (span_is(part, ".."))
            bundle_refuse(bundle, path, "has '..', which can lead outside the bundle");
        if (!span_is(part, "."))
            text_printf(name, "%s%.*s", name->length ? "/" : "", SPAN_ARGS(part));
    }
    need_memory(!name->failed);
}

static void read_entry(struct bundle *bundle, struct archive *archive, struct archive_entry *entry)
{
    AUTO_TEXT struct text path = {0};
    add_entry_name(&path, bundle, entry);
    const char *name = text_string(&path);
    unsigned type = archive_entry_filetype(entry);
    if (type == AE_IFLNK || archive_entry_hardlink(entry))
        bundle_refuse(bundle, name, "is a link; a bundle holds only plain files and folders");
    if (type != AE_IFREG && type != AE_IFDIR)
        bundle_refuse(bundle, name, "is not a plain file or folder");

    /* What we pass over counts too, as it has to be unpacked all the same. */
    unsigned long long size = (unsigned long long)archive_entry_size(entry);
    bundle_count_entry(bundle, size);
    if (type == AE_IFDIR || !is_data_name(name))
        return;

    bundle_check_file_size(bundle, name, size);
    char *content = allocate(size + 1, 1);
    need_memory(list_push(bundle->files, (struct bundle_file){keep(&path).start, content, size}));
    if (archive_read_data(archive, content, size) != (la_ssize_t)size)
        die_of_archive(bundle, archive);
}

/* Most archives have all their files in one folder. */
static void strip_top_folder(struct bundle *bundle)
{
    const struct bundle_file *database = NULL;
    list_for_each (file, bundle->files)
        if (strcmp(base_name(file->name), MAIN_DATABASE) == 0 &&
            (!database || strlen(file->name) < strlen(database->name)))
            database = file;
    if (!database)
        return;
    const char *top = database->name;
    size_t length = strlen(top) - strlen(MAIN_DATABASE);
    list_for_each (file, bundle->files) {
        if (strncmp(file->name, top, length) != 0)
            bundle_refuse(bundle, file->name, "is outside the folder that holds " MAIN_DATABASE);
        file->name += length;
    }
}

void read_tarball(struct bundle *bundle)
{
    AUTO_TEXT struct text packed = {0};
    int error = read_file(bundle->source, STREAM_LIMIT, &packed);
    if (error == EFBIG)
        die("%s is larger than the limit of %d MiB", bundle->source, STREAM_LIMIT >> 20);
    if (error)
        die("%s: %s", bundle->source, strerror(error));
    struct archive *archive = open_archive(bundle, &packed, archive_read_support_format_tar);
    struct archive_entry *entry;
    for (int status; (status = archive_read_next_header(archive, &entry)) != ARCHIVE_EOF;) {
        /* A warning is about a name that the C locale cannot show. */
        if (status != ARCHIVE_OK && status != ARCHIVE_WARN)
            die_of_archive(bundle, archive);
        read_entry(bundle, archive, entry);
    }
    /* libarchive takes an archive that stops between two entries for a whole one. */
    if (archive_filter_bytes(archive, 0) - archive_read_header_position(archive) < TAR_BLOCK)
        die("%s is cut short: it lacks a tarball's end mark", bundle->source);
    archive_read_free(archive);
    (is_gzip(packed.data, packed.length) ? check_gzip : check_to_end)(bundle, &packed);
    strip_top_folder(bundle);
}
