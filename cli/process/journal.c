#include "cli/process/journal.h"

#include "cli/common/cli.h"
#include "engine/base/file.h"
#include "engine/base/list.h"

#include <string.h>

enum {
    JOURNAL_LIMIT = 1024 * 1024 * 1024
};

void journal_read(const char *path, struct text *journal)
{
    int error = read_file(path, JOURNAL_LIMIT, journal);
    if (error)
        say("cannot read what the layers did: %s: %s", path, strerror(error));
}

const char *next_event(const struct text *journal, size_t *offset, const char *kind)
{
    for (const char *event; (event = record_next(journal, offset));)
        if (strcmp(record_get(event, "event"), kind) == 0)
            return event;
    return NULL;
}

size_t count_events(const struct text *journal, const char *kind)
{
    size_t count = 0;
    for_each_event (event, journal, kind)
        count++;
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

void add_applied(const struct text *journal, const char *field, struct text *words)
{
    add_event_words(journal, "program", field, words);
    add_event_words(journal, "build", field, words);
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
