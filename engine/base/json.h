/* Writes nested JSON. `key` is NULL inside an array. */
#pragma once

#include "engine/base/text.h"

#include <stdint.h>

/* `bracket` is "{" or "[". text_add closes it. */
void json_open(struct text *json, const char *key, const char *bracket);
/* Bytes that are not UTF-8 become U+FFFD. */
void json_string(struct text *json, const char *key, const char *value);
void json_number(struct text *json, const char *key, int64_t value);
void json_bool(struct text *json, const char *key, bool value);
/* For a value that is JSON already. */
void json_literal(struct text *json, const char *key, const char *literal);
/* An array of strings. */
void json_words(struct text *json, const char *key, const char *words, const char *separators);
