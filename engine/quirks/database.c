#include "engine/quirks/database.h"

#include <string.h>

/* The [driver], [facts] and [cure] sections of the shipped quirks.db; tables.cmake makes it. */
extern const char BUILT_IN_TABLES[];

enum section {
    SECTION_QUIRK,
    SECTION_FAULT,
    SECTION_DRIVER,
    SECTION_FACTS,
    SECTION_CURE,
    SECTION_NONE,
    SECTION_HEADER,
    SECTION_SKIPPED,
};

static const struct {
    const char *name;
    unsigned roles; /* of the keys that it takes */
    size_t table;   /* its offset in struct database */
} KINDS[] = {
    [SECTION_QUIRK] = {"quirk", ROLE_QUIRK, offsetof(struct database, quirks)},
    [SECTION_FAULT] = {"fault", ROLE_QUIRK, offsetof(struct database, faults)},
    [SECTION_DRIVER] = {"driver", ROLE_IDENTITY, offsetof(struct database, drivers)},
    [SECTION_FACTS] = {"facts", ROLE_DEVICE | ROLE_BEHAVIOUR, offsetof(struct database, facts)},
    [SECTION_CURE] = {"cure", ROLE_DEVICE | ROLE_FIX | ROLE_NOTE | ROLE_COST,
                      offsetof(struct database, cures)},
};

struct file_parser {
    struct database *database;
    const struct database_reader *reader;
    struct database_file file;
    unsigned line;
    unsigned sections;

    enum section section;
    struct quirk quirk;
    bool entry_is_broken;
    bool format_is_unknown;
    bool is_built_in;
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
    return entries_find(&database->quirks, id);
}

const struct quirk *database_next_disabler(const struct database *database, const struct quirk *quirk,
                                           uint32_t *cursor)
{
    /* An entry may have been replaced since it was indexed. */
    for (uint32_t at; name_index_next(&database->disablers, span_of(quirk->id), cursor, &at);) {
        const struct quirk *entry = &database->quirks.items[at];
        if (entry != quirk && words_contain(entry->values[KEY_DISABLES], quirk->id))
            return entry;
    }
    return NULL;
}

static void inherit_from_fault(struct file_parser *f)
{
    const char *id = f->quirk.values[KEY_FAULT];
    const struct quirk *fault = entries_find(&f->database->faults, span_of(id));
    if (!fault && f->reader->below)
        fault = entries_find(&f->reader->below->faults, span_of(id));
    if (!fault) {
        entry_error(f, f->quirk.line, "unknown fault '%s'; its [fault] section must come first", id);
        return;
    }
    f->quirk.fault = fault->id;
    f->quirk.values[KEY_FAULT] = NULL;
    for (enum key key = 0; key < KEY_COUNT; key++)
        f->quirk.values[key] = f->quirk.values[key] ? f->quirk.values[key] : fault->values[key];
}

static void check_quirk(struct file_parser *f)
{
    const struct quirk *quirk = &f->quirk;
    if (quirk_is_on_by_default(quirk) && !quirk_has_role(quirk, ROLE_EFFECT))
        entry_error(f, quirk->line,
                    "quirk '%s' does nothing: give it a patch, option, variable, warning or disables",
                    quirk->id);
    else if (quirk->values[KEY_PREFER] && !quirk->values[KEY_VARIABLE])
        entry_error(f, quirk->line, "quirk '%s' prefers its variable, but has none", quirk->id);
}

static bool keep_entry(struct file_parser *f)
{
    struct database *database = f->database;
    struct entries *table = (void *)((char *)database + KINDS[f->section].table);
    const struct quirk *kept = entries_put(table, &f->quirk);
    if (!kept)
        return false;
    for_each_word (id, f->section == SECTION_QUIRK ? kept->values[KEY_DISABLES] : NULL, WORD_SEPARATORS)
        if (!name_index_add(&database->disablers, id, (uint32_t)(kept - table->items)))
            return false;
    return true;
}

static void finish_entry(struct file_parser *f)
{
    if (f->section >= SECTION_NONE)
        return;
    if (!f->entry_is_broken && f->quirk.values[KEY_FAULT])
        inherit_from_fault(f);
    if (!f->entry_is_broken && f->section == SECTION_QUIRK)
        check_quirk(f);
    if (!f->entry_is_broken && !keep_entry(f))
        entry_error(f, f->quirk.line, "out of memory");
    f->sections += !f->entry_is_broken;
    f->file.entries += !f->entry_is_broken && f->section == SECTION_QUIRK;
}

static void read_lines(struct file_parser *f, const char *text);

/* Databases before format 3 say nothing of drivers. */
static void need_drivers(const struct file_parser *f)
{
    if (f->database->drivers.count || f->reader->wants_only_serial)
        return;
    struct file_parser tables = {.database = f->database,
                                 .reader = &(struct database_reader){.reporter = f->reader->reporter},
                                 .file.path = "built-in tables",
                                 .section = SECTION_NONE,
                                 .is_built_in = true};
    read_lines(&tables, BUILT_IN_TABLES);
    finish_entry(&tables);
}

/* Takes the first word off a section's title, if that names a kind of entry. */
static enum section take_kind(struct span *title)
{
    for (enum section kind = 0; kind < SECTION_NONE; kind++) {
        struct span rest = *title;
        if (span_take_prefix(&rest, KINDS[kind].name) && rest.length && strchr(" \t", rest.start[0])) {
            *title = span_trim(rest);
            return kind;
        }
    }
    return SECTION_NONE;
}

static void start_section(struct file_parser *f, struct span line)
{
    finish_entry(f);
    f->entry_is_broken = false;
    f->section = SECTION_SKIPPED;

    const char *close = memchr(line.start, ']', line.length);
    struct span name = span_trim((struct span){line.start + 1, close ? (size_t)(close - line.start) - 1 : 0});
    enum section kind = take_kind(&name);
    if (kind != SECTION_NONE && !f->is_built_in && kind != SECTION_DRIVER)
        need_drivers(f);

    if (kind == SECTION_NONE && span_is(name, "database"))
        f->section = SECTION_HEADER;
    else if (kind == SECTION_NONE)
        entry_error(f, f->line,
                    "expected [quirk ID] or another section of spvmend-quirks(5), but found '%.*s'",
                    SPAN_ARGS(line));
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
        f->section = kind;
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

static bool is_driver(const struct file_parser *f, struct span name)
{
    return entries_find(&f->database->drivers, name) || span_is(name, UNKNOWN_DRIVER) ||
           (f->reader->below && entries_find(&f->reader->below->drivers, name));
}

static void check_references(struct file_parser *f, enum key key, const char *value)
{
    const struct database_reader *reader = f->reader;
    for_each_word (name, key == KEY_DRIVER ? value : "", WORD_SEPARATORS)
        if (!is_driver(f, name))
            entry_error(f, f->line, "driver: '%.*s' is not a driver's name, as `spvmend doctor` shows it",
                        SPAN_ARGS(name));
    for_each_word (name, reader->exists && (key == KEY_PATCH || key == KEY_PROBE) ? value : "",
                   WORD_SEPARATORS)
        if (!reader->exists(reader->context, key, name))
            entry_error(f, f->line, "unknown %s '%.*s'", key_name(key), SPAN_ARGS(name));
}

static void set_entry_key(struct file_parser *f, struct span name, const char *value)
{
    enum key key = key_from_name(name);
    AUTO_TEXT struct text problem = {0};
    if (key == KEY_COUNT)
        entry_error(f, f->line, "unknown key '%.*s'; spvmend-quirks(5) lists the keys", SPAN_ARGS(name));
    else if (!key_has_role(key, KINDS[f->section].roles))
        entry_error(f, f->line, "'%s' is not a key of a [%s] section", key_name(key), KINDS[f->section].name);
    else if (f->quirk.values[key])
        entry_error(f, f->line, "'%s' is given twice in %s '%s'", key_name(key), KINDS[f->section].name,
                    f->quirk.id);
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
    else if (f->section < SECTION_NONE)
        set_entry_key(f, key, string);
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
        if (line.start[0] == '[' && f->sections >= DATABASE_ENTRY_LIMIT) {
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
    struct file_parser f = {.database = database,
                            .reader = reader,
                            .section = SECTION_NONE,
                            .file.path = arena_strdup(&database->arena, path)};
    if (!f.file.path) {
        report(reader->reporter, path, 1, "out of memory");
        return;
    }

    read_lines(&f, text);
    finish_entry(&f);
    need_drivers(&f);
    if (!f.format_is_unknown && !list_push(database->files, f.file))
        report(reader->reporter, path, 1, "out of memory");
}

void database_read(struct database *database, const char *path, const struct database_reader *reader)
{
    AUTO_TEXT struct text content = {0};
    if (read_data_file(path, &content, reader->reporter))
        database_parse(database, path, content.data, reader);
    else
        need_drivers(&(struct file_parser){.database = database, .reader = reader});
}

void database_free(struct database *database)
{
    entries_free(&database->quirks);
    entries_free(&database->faults);
    entries_free(&database->drivers);
    entries_free(&database->facts);
    entries_free(&database->cures);
    name_index_free(&database->disablers);
    list_free(database->files);
    arena_free(&database->arena);
}
