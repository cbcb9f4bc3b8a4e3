#include "cli/fixes/doubts.h"

#include "cli/common/cli.h"
#include "cli/common/listing.h"
#include "engine/base/file.h"
#include "engine/quirks/facts.h"

#include <string.h>
#include <sys/stat.h>

static void doubt(const char *path, unsigned line, const char *message)
{
    struct reporter reporter = stderr_reporter();
    report(&reporter, path, line, "warning: %s", message);
}

static void doubt_names(const struct quirk *entry, const struct database *database,
                        const struct database *others)
{
    if (entry->twin_line)
        doubt(entry->path, entry->line,
              format("the id '%s' is used twice in this file, so the entry at line %u is ignored", entry->id,
                     entry->twin_line));
    for_each_word (id, entry->values[KEY_DISABLES], WORD_SEPARATORS)
        if (!database_find(database, id) && !database_find(others, id))
            doubt(entry->path, entry->line,
                  format("'%s' disables '%.*s', but there is no such quirk; `spvmend list` shows them all",
                         entry->id, SPAN_ARGS(id)));
}

static void doubt_values(const struct quirk *entry)
{
    for_each_word (name, entry->values[KEY_FACTS], WORD_SEPARATORS)
        if (!fact_from_name(name))
            doubt(entry->path, entry->line, format("this release knows no fact '%.*s'", SPAN_ARGS(name)));
    for (enum key key = 0; key < KEY_COUNT; key++) {
        for_each_word (word, key_pattern_separators(key) ? entry->values[key] : NULL, "|") {
            struct span typed = span_trim(word), meant = pattern_as_meant(typed);
            if (meant.length != typed.length)
                doubt(entry->path, entry->line,
                      format("write '%s = %.*s' for '%.*s': a value takes no quotes, and a comment needs a "
                             "line of its own",
                             key_name(key), SPAN_ARGS(meant), SPAN_ARGS(typed)));
        }
    }
}

void doubt_database(const struct database *database, const struct database *others)
{
    const struct entries *tables[] = {&database->drivers, &database->facts, &database->faults,
                                      &database->cures, &database->quirks};
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        list_for_each (entry, *tables[i]) {
            doubt_names(entry, database, others);
            doubt_values(entry);
        }
    }
}

/* Editors and package managers leave these, and people rename a file so to turn it off. */
static bool is_set_aside(const char *path)
{
    for_each_word (pattern, "*~ *.bak *.old *.orig *.off *.disabled *.dpkg-* *.rpmnew *.rpmsave *.md readme*",
                   " ")
        if (glob_matches(pattern, base_name(path)))
            return true;
    return false;
}

static void doubt_ending(const char *path)
{
    doubt(path, 1, "a folder's databases are read only if their names end in .db; rename this file");
}

void doubt_file_name(const char *path)
{
    if (strcasestr(base_name(path), ".db.") && !has_suffix(path, ".db"))
        doubt_ending(path);
}

static bool holds_entries(const char *path)
{
    struct stat status;
    AUTO_TEXT struct text content = {0};
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
        !read_data_file(path, &content, &(struct reporter){0}))
        return false;
    for (const char *rest = content.data; *rest;) {
        struct span line = next_line(&rest);
        if (span_take_prefix(&line, "[quirk "))
            return true;
    }
    return false;
}

void doubt_folder(const char *folder)
{
    struct strings paths = list_files(folder, "*");
    list_for_each (path, paths)
        if (!has_suffix(*path, ".db") && !is_set_aside(*path) &&
            (strcasestr(base_name(*path), ".db.") || holds_entries(*path)))
            doubt_ending(*path);
    list_free(paths);
}

void doubt_drop_ins(const struct library *library)
{
    list_for_each (quirk, library->database.quirks)
        doubt_names(quirk, &library->database, &library->database);
    list_for_each (folder, library->drop_in_folders)
        doubt_folder(*folder);
}
