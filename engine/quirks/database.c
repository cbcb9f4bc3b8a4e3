#include "engine/quirks/database.h"

#include <string.h>

enum section {
    SECTION_NONE,
    SECTION_HEADER,
    SECTION_QUIRK,
    SECTION_SKIPPED,
};

struct file_parser {
    struct database *database;
    const struct database_reader *reader;
    struct database_file file;
    unsigned line;

    enum section section;
    struct quirk quirk;
    bool entry_is_broken;
    bool format_is_unknown;
};

PRINTF_LIKE(3) static void entry_error(struct file_parser *f, unsigned line, const char *format, ...)
{
    if (f->reader->reports_all || !f->entry_is_broken) {
        va_list args;
        va_start(args, format);
        vreport(f->reader->reporter, f->file.path, line, format, args);
        va_end(args);
    }
    f->entry_is_broken = true;
}

const struct quirk *database_find(const struct database *database, struct span id)
{
    list_for_each (quirk, database->quirks)
        if (span_is(id, quirk->id))
            return quirk;
    return NULL;
}

static void finish_entry(struct file_parser *f)
{
    if (f->section != SECTION_QUIRK || f->entry_is_broken)
        return;
    bool has_effect = !quirk_is_on_by_default(&f->quirk);
    for (enum key key = KEY_FIRST_EFFECT; key <= KEY_LAST_EFFECT; key++)
        has_effect |= f->quirk.values[key] != NULL;

    struct database *database = f->database;
    const struct quirk *earlier = database_find(database, span_of(f->quirk.id));
    if (!has_effect)
        entry_error(f, f->quirk.line,
                    "quirk '%s' does nothing: give it a patch, option, variable or disables", f->quirk.id);
    else if (f->quirk.values[KEY_PREFER] && !f->quirk.values[KEY_VARIABLE])
        entry_error(f, f->quirk.line, "quirk '%s' prefers its variable, but has none", f->quirk.id);
    else if (earlier)
        database->quirks.items[earlier - database->quirks.items] = f->quirk;
    else if (!list_push(database->quirks, f->quirk))
        entry_error(f, f->quirk.line, "out of memory");
    f->file.entries += !f->entry_is_broken;
}

static void start_section(struct file_parser *f, struct span line)
{
    finish_entry(f);
    f->entry_is_broken = false;
    f->section = SECTION_SKIPPED;

    const char *close = memchr(line.start, ']', line.length);
    struct span name = span_trim((struct span){line.start + 1, close ? (size_t)(close - line.start) - 1 : 0});
    bool is_quirk = span_take_prefix(&name, "quirk ") || span_take_prefix(&name, "quirk\t");
    name = span_trim(name);

    if (!is_quirk && span_is(name, "database"))
        f->section = SECTION_HEADER;
    else if (!is_quirk)
        entry_error(f, f->line, "expected [quirk ID] or [database], but found '%.*s'", SPAN_ARGS(line));
    else if (name.length > QUIRK_ID_LIMIT)
        entry_error(f, f->line, "the id '%.*s' is longer than the limit of %d characters", SPAN_ARGS(name),
                    QUIRK_ID_LIMIT);
    else if (!is_plain_name(name) || span_is(name, "all"))
        entry_error(f, f->line, "'%.*s' cannot be an id: use letters, digits and '-', and not 'all'",
                    SPAN_ARGS(name));
    else if (!(f->quirk = (struct quirk){.id = arena_strndup(&f->database->arena, name.start, name.length),
                                         .path = f->file.path,
                                         .line = f->line})
                  .id)
        entry_error(f, f->line, "out of memory");
    else
        f->section = SECTION_QUIRK;
}

static void set_header_key(struct file_parser *f, struct span name, const char *value)
{
    if (span_is(name, "format"))
        f->format_is_unknown = !check_format(span_of(value), f->reader->reporter, f->file.path, f->line);
    else if (!span_is(name, "serial"))
        entry_error(f, f->line, "unknown key '%.*s'; [database] takes format and serial", SPAN_ARGS(name));
    else if (!span_to_number(span_of(value), &f->file.serial))
        entry_error(f, f->line, "serial: '%s' is not a number below 2^32", value);
}

static void check_references(struct file_parser *f, enum key key, const char *value)
{
    const struct database_reader *reader = f->reader;
    for_each_word (name, reader->exists && (key == KEY_PATCH || key == KEY_PROBE) ? value : "",
                   WORD_SEPARATORS)
        if (!reader->exists(reader->context, key, name))
            entry_error(f, f->line, "unknown %s '%.*s'", key_name(key), SPAN_ARGS(name));
}

static void set_quirk_key(struct file_parser *f, struct span name, const char *value)
{
    enum key key = key_from_name(name);
    AUTO_TEXT struct text problem = {0};
    if (key == KEY_COUNT)
        entry_error(f, f->line, "unknown key '%.*s'; spvmend-quirks(5) lists the keys", SPAN_ARGS(name));
    else if (f->quirk.values[key])
        entry_error(f, f->line, "'%s' is given twice in quirk '%s'", key_name(key), f->quirk.id);
    else if (!key_check(key, value, &problem))
        entry_error(f, f->line, "%s", problem.failed ? "out of memory" : problem.data);
    else
        check_references(f, key, f->quirk.values[key] = value);
}

static void set_key(struct file_parser *f, struct span line)
{
    struct span key, value;
    if (!split_setting(line, &key, &value)) {
        entry_error(f, f->line, "expected 'key = value', but found '%.*s'", SPAN_ARGS(line));
        return;
    }
    const char *string = arena_strndup(&f->database->arena, value.start, value.length);
    if (!string)
        entry_error(f, f->line, "out of memory");
    else if (f->section == SECTION_HEADER)
        set_header_key(f, key, string);
    else if (f->section == SECTION_QUIRK)
        set_quirk_key(f, key, string);
    else if (f->section == SECTION_NONE)
        entry_error(f, f->line, "'%.*s' is outside any entry; start one with [quirk ID]", SPAN_ARGS(key));
}

static void read_lines(struct file_parser *f, const char *text)
{
    while (*text && !f->format_is_unknown) {
        struct span line = next_line(&text);
        f->line++;
        if (!line.length || line.start[0] == '#' || line.start[0] == ';')
            continue;
        if (line.start[0] == '[' && f->reader->wants_only_serial && f->file.serial)
            return;
        if (line.start[0] == '[' && f->file.entries >= DATABASE_ENTRY_LIMIT) {
            report(f->reader->reporter, f->file.path, f->line,
                   "the file has more than the limit of %d entries", DATABASE_ENTRY_LIMIT);
            return;
        }
        if (line.start[0] == '[')
            start_section(f, line);
        else if (line.length > DATABASE_LINE_LIMIT)
            entry_error(f, f->line, "the line is longer than the limit of %d bytes", DATABASE_LINE_LIMIT);
        else
            set_key(f, line);
    }
}

void database_parse(struct database *database, const char *path, const char *text,
                    const struct database_reader *reader)
{
    struct file_parser f = {
        .database = database, .reader = reader, .file.path = arena_strdup(&database->arena, path)};
    if (!f.file.path) {
        report(reader->reporter, path, 1, "out of memory");
        return;
    }

    read_lines(&f, text);
    finish_entry(&f);
    if (!f.format_is_unknown && !list_push(database->files, f.file))
        report(reader->reporter, path, 1, "out of memory");
}

void database_read(struct database *database, const char *path, const struct database_reader *reader)
{
    AUTO_TEXT struct text content = {0};
    if (read_data_file(path, &content, reader->reporter))
        database_parse(database, path, content.data, reader);
}

void database_free(struct database *database)
{
    list_free(database->quirks);
    list_free(database->files);
    arena_free(&database->arena);
}
