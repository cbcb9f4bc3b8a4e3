/* A record is a list of named strings, stored as "name\0value\0name\0value\0\0". Records are how spvmend's
 * processes tell each other things: they need no quoting, and each turns into one JSON object. */
#pragma once

#include "engine/base/text.h"

#include <stdint.h>

void record_add(struct text *record, const char *name, const char *value);
/* Numbers, and lists of words, keep their kind in JSON. */
void record_add_number(struct text *record, const char *name, uint64_t value);
void record_add_words(struct text *record, const char *name, const char *words);
void record_end(struct text *record);

/* The record at `*offset`, which moves past it. NULL at the end, or where a record is cut short. */
const char *record_next(const struct text *records, size_t *offset);
/* "" when the record has no such field. */
const char *record_get(const char *record, const char *name);
uint64_t record_get_number(const char *record, const char *name);

/* Adds the fields to the JSON object that is open. */
void record_to_json(const char *record, struct text *json);
