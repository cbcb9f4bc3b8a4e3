#include "cli/verify/folder.h"

#include "cli/common/cli.h"
#include "cli/common/listing.h"
#include "engine/base/file.h"
#include "engine/base/record.h"
#include "engine/core/settings.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define FORMAT_FILE "format"

enum {
    FOLDER_FORMAT = 3
};

static const struct choice {
    const char *variable, *flag, *separators;
} CHOICES[] = {
    {"SPVMEND_PATCH", "patch", WORD_SEPARATORS},
    {"SPVMEND_ENABLE", "enable", WORD_SEPARATORS},
    {"SPVMEND_DISABLE", "disable", WORD_SEPARATORS},
    {"SPVMEND_DB", "db", ":"},
};

static struct folder folder_at(const char *path, uint64_t limit)
{
    char *whole = realpath(path, NULL);
    if (!whole)
        die("%s: %s", path, strerror(errno));
    struct folder folder = {path, .store = {format("%s", whole), allocate(1, sizeof(uint64_t)), limit}};
    free(whole);
    return folder;
}

struct folder folder_create(const char *path, uint64_t limit)
{
    static const char *const OURS[] = {FORMAT_FILE,     FOLDER_INDEX,  STORE_LAUNCHES, STORE_RESULTS,
                                       STORE_DATA,      FOLDER_BLAMED, FOLDER_REDUCED, FOLDER_REPRODUCERS,
                                       FOLDER_VERDICTS, FOLDER_FIX};
    static const char *const PARTS[] = {STORE_LAUNCHES, STORE_RESULTS, STORE_DATA};
    for (size_t i = 0; i < COUNT_OF(OURS); i++)
        if (lstat(format("%s/%s", path, OURS[i]), &(struct stat){0}) == 0)
            die("%s/%s exists already; name a new folder%s", path, OURS[i],
                i ? "" : format(", or judge that one again with `spvmend verify %s`", shell_word(path)));
    const char *line = format("format = %d\n", FOLDER_FORMAT);
    int error = 0;
    for (size_t i = 0; !error && i < COUNT_OF(PARTS); i++)
        error = make_folders(format("%s/%s", path, PARTS[i]));
    if (error || (error = put_file(format("%s/" FORMAT_FILE, path), line, strlen(line))))
        die("cannot make the folder %s: %s", path, strerror(error));
    return folder_at(path, limit);
}

static void check_folder_format(const char *path)
{
    const char *file = format("%s/" FORMAT_FILE, path);
    if (access(file, F_OK) != 0)
        die("%s was not made by `spvmend verify -o`; to save a program's launches, use `spvmend verify -o "
            "DIR -- COMMAND`",
            path);
    AUTO_TEXT struct text content = {0};
    struct reporter reporter = stderr_reporter();
    struct span key, value;
    if (!read_data_file(file, &content, &reporter))
        exit(STATUS_FAILED);
    if (!split_setting(next_line(&(const char *){text_string(&content)}), &key, &value) ||
        !span_is(key, "format"))
        die("%s:1: expected 'format = %d'", file, FOLDER_FORMAT);
    if (!check_format(value, &reporter, file, 1))
        exit(STATUS_FAILED);
}

struct folder folder_open(const char *path)
{
    static struct arena arena;
    struct folder folder = folder_at(path, 0);
    check_folder_format(path);
    const char *problem = store_get_records(folder.store.folder, FOLDER_INDEX, &arena, &folder.index);
    if (problem)
        die("%s/%s", path, problem);
    folder.store.limit = record_get_number(folder.index.data, "limit");
    struct strings files =
        list_files(folder.store.folder, "{" STORE_DATA "," STORE_LAUNCHES "," STORE_RESULTS "}/*");
    struct stat status;
    list_for_each (file, files)
        *folder.store.used += stat(*file, &status) == 0 ? store_size_on_disk((uint64_t)status.st_size) : 0;
    list_free(files);
    for (size_t i = 0; i < COUNT_OF(CHOICES); i++)
        need_memory(setenv(CHOICES[i].variable, record_get(folder.index.data, CHOICES[i].flag), true) == 0);
    return folder;
}

const char *shell_word(const char *word)
{
    bool is_plain = *word;
    for (const char *c = word; *c; c++)
        is_plain &= is_identifier_char(*c) || strchr("-./:=,+@%", *c);
    if (is_plain)
        return word;
    AUTO_TEXT struct text quoted = {0};
    for (const char *c = word; *c; c++)
        text_printf(&quoted, *c == '\'' ? "'\\%c'" : "%c", *c);
    return format("'%s'", keep(&quoted).start);
}

void add_run_record(struct text *index, char *const *command, uint64_t limit)
{
    AUTO_TEXT struct text line = {0};
    for (; *command; command++)
        text_join(&line, " ", shell_word(*command));
    record_add(index, "command", keep(&line).start);
    record_add_number(index, "limit", limit);
    for (size_t i = 0; i < COUNT_OF(CHOICES); i++)
        record_add(index, CHOICES[i].flag, setting(CHOICES[i].variable) ? setting(CHOICES[i].variable) : "");
}

const char *folder_flags(const struct folder *folder)
{
    AUTO_TEXT struct text flags = {0};
    text_add(&flags, record_get(folder->index.data, "entrances"));
    for (size_t i = 0; i < COUNT_OF(CHOICES); i++)
        for_each_word (word, record_get(folder->index.data, CHOICES[i].flag), CHOICES[i].separators)
            text_printf(&flags, " --%s %s", CHOICES[i].flag, shell_word(format("%.*s", SPAN_ARGS(word))));
    return keep(&flags).start;
}

struct strings folder_list(const struct folder *folder, const char *part, const char *pattern)
{
    struct strings paths = list_files(format("%s/%s", folder->store.folder, part), pattern);
    list_for_each (path, paths)
        *path = base_name(*path);
    return paths;
}

static uint64_t program_of(const struct folder *folder, const char *name)
{
    AUTO_ARENA struct arena arena = {0};
    struct text records;
    store_get_records(folder->store.folder, format(STORE_LAUNCHES "/%s", name), &arena, &records);
    uint64_t hash = 0;
    const char *record;
    for (size_t offset = 0; (record = record_next(&records, &offset));)
        if (strcmp(record_get(record, "part"), "unit") == 0)
            hash = hash_string(hash, record_get(record, "data"));
    return records.length ? hash_string(hash, record_get(records.data, "options")) : 0;
}

struct strings folder_launches(const struct folder *folder)
{
    struct strings names = folder_list(folder, STORE_LAUNCHES, "*[0-9]"), ordered = {0};
    uint64_t *programs = allocate(names.count + 1, sizeof(*programs));
    for (size_t i = 0; i < names.count; i++)
        programs[i] = program_of(folder, names.items[i]);
    for (size_t i = 0; i < names.count; i++) {
        bool is_new = names.items[i];
        for (size_t j = i; is_new && j < names.count; j++) {
            if (programs[j] == programs[i]) {
                strings_add(&ordered, names.items[j], NULL);
                names.items[j] = NULL;
            }
        }
    }
    list_free(names);
    return ordered;
}

void folder_clear(const struct folder *folder, const char *part, const char *pattern)
{
    struct strings paths = list_files(format("%s/%s", folder->store.folder, part), pattern);
    list_for_each (path, paths)
        remove(*path);
    list_free(paths);
}

bool folder_put(const struct folder *folder, const char *name, struct span content)
{
    const char *path = format("%s/%s", folder->store.folder, name);
    AUTO_TEXT struct text parent = {0};
    add_folder_of(&parent, path);
    int error = make_folders(text_string(&parent));
    if (error || (error = put_file(path, content.start, content.length)))
        say("cannot write %s/%s: %s", folder->path, name, strerror(error));
    return !error;
}
