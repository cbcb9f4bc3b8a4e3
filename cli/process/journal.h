/* What the layers told us about a program that we started. */
#pragma once

#include "engine/base/record.h"
#include "engine/quirks/quirk.h"

// NOLINTBEGIN(bugprone-macro-parentheses): `event` is a name being declared
#define for_each_event(event, journal, kind)                                          \
    for (size_t event##_offset = 0, event##_once = 1; event##_once; event##_once = 0) \
        for (const char *event; (event = next_event((journal), &event##_offset, (kind)));)
// NOLINTEND(bugprone-macro-parentheses)

/* Lets the programs on this host count repeated events, where they would write each. */
void journal_add_tally(const char *path);
/* Appends the file's events to `journal`. */
void journal_read(const char *path, struct text *journal);
const char *next_event(const struct text *journal, size_t *offset, const char *kind);
/* How many times it happened. */
size_t event_count(const char *event);
size_t count_events(const struct text *journal, const char *kind);
/* Adds, once each, the words in this field of such events. */
void add_event_words(const struct text *journal, const char *kind, const char *field, struct text *words);
enum route event_route(const char *event);

struct device_list {
    struct device *items;
    size_t count, capacity;
};

/* Adds each device that the program looked at, once. */
void add_journal_devices(const struct text *journal, struct device_list *devices);
