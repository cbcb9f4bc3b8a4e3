#include "cli/process/journal.h"

#include "cli/common/cli.h"
#include "engine/base/file.h"
#include "engine/base/list.h"
#include "engine/core/tally.h"

#include <string.h>

enum {
    JOURNAL_LIMIT = 1024 * 1024 * 1024
};

void journal_add_tally(const char *path)
{
    /* Written out in full, so that a disk that fills up later cannot fault a program's mapping. */
    static const struct tally EMPTY;
    AUTO_TEXT struct text tally_path = {0};
    add_tally_path(&tally_path, path);
    if (!tally_path.failed)
        put_file(tally_path.data, &EMPTY, sizeof(EMPTY));
}

static void add_counted(struct text *journal, struct span event, const struct tally *tally)
{
    if (strcmp(event.start + 1, TALLY_FIELD) == 0) {
        uint64_t slot = record_get_number(event.start, TALLY_FIELD);
        record_add_number(journal, "count", 1 + (tally && slot < TALLY_SLOTS ? tally->repeats[slot] : 0));
        const char *value = record_get(event.start, TALLY_FIELD), *rest = value + strlen(value) + 1;
        event = (struct span){rest, event.length - (size_t)(rest - event.start)};
    }
    text_add_bytes(journal, event.start, event.length);
}

void journal_read(const char *path, struct text *journal)
{
    AUTO_TEXT struct text events = {0}, tally_path = {0}, tally = {0};
    int error = read_file(path, JOURNAL_LIMIT, &events);
    if (error)
        say("cannot read what the layers did: %s: %s", path, strerror(error));
    add_tally_path(&tally_path, path);
    read_file(text_string(&tally_path), sizeof(struct tally), &tally);

    size_t end = 0;
    for (const char *event; (event = record_next(&events, &end));)
        if (*event)
            add_counted(journal, (struct span){event, (size_t)(events.data + end - event)},
                        tally.length == sizeof(struct tally) ? (const void *)tally.data : NULL);
    journal->failed |= error != 0;
}

const char *next_event(const struct text *journal, size_t *offset, const char *kind)
{
    for (const char *event; (event = record_next(journal, offset));)
        if (strcmp(record_get(event, "event"), kind) == 0)
            return event;
    return NULL;
}

size_t event_count(const char *event)
{
    size_t count = record_get_number(event, "count");
    return count ? count : 1;
}

size_t count_events(const struct text *journal, const char *kind)
{
    size_t count = 0;
    for_each_event (event, journal, kind)
        count += event_count(event);
    return count;
}

void add_event_words(const struct text *journal, const char *kind, const char *field, struct text *words)
{
    AUTO_TEXT struct text name = {0};
    for_each_event (event, journal, kind) {
        for_each_word (word, record_get(event, field), " ") {
            text_truncate(&name, 0);
            text_add_bytes(&name, word.start, word.length);
            words_add_once(words, text_string(&name));
        }
    }
}

enum route event_route(const char *event)
{
    static const enum route ROUTES[] = {ROUTE_SOURCE, ROUTE_SPIRV, ROUTE_PTX};
    for (size_t i = 0; i < COUNT_OF(ROUTES); i++)
        if (strcmp(record_get(event, "route"), route_name(ROUTES[i])) == 0)
            return ROUTES[i];
    return ROUTE_BINARY;
}

void add_journal_devices(const struct text *journal, struct device_list *devices)
{
    for_each_event (event, journal, "device") {
        struct device device = device_from_record(event);
        bool is_new = true;
        list_for_each (known, *devices)
            is_new &= !device_equal(known, &device);
        need_memory(!is_new || list_push(*devices, device));
    }
}
