/* Pieces of strings, and lists of words. Letter case is ASCII's, whatever the host program's locale. */
#pragma once

#include "engine/base/text.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct span {
    const char *start;
    size_t length;
};

/* For printf's "%.*s". */
#define SPAN_ARGS(span) (int)(span).length, (span).start

#define WORD_SEPARATORS " \t,"

struct span span_of(const char *string);
struct span span_trim(struct span span);
/* These three ignore letter case. */
bool span_is(struct span span, const char *string);
bool span_take_prefix(struct span *word, const char *prefix);
bool same_name(const char *a, const char *b);
/* Decimal, or hexadecimal after "0x". */
bool span_to_number(struct span span, uint32_t *number);
/* yes, true, on and 1, or their opposites. */
bool span_to_bool(struct span span, bool *value);
bool has_prefix(const char *string, const char *prefix);
/* Ignores letter case, as it is meant for file name endings. */
bool has_suffix(const char *string, const char *suffix);
char ascii_lower(char c);
/* Puts spaces for control characters, so that quoted input cannot end a line or steer a terminal. */
void make_one_line(char *message);
bool is_identifier_char(char c);
/* Whether `name` is fit to be a quirk's, patch's or probe's name: letters, digits, '-', '_' and '.'. */
bool is_plain_name(struct span name);

/* Takes the next item off `*cursor`, which may be NULL. Its length is 0 at the end. */
struct span next_word(const char **cursor, const char *separators);

// NOLINTBEGIN(bugprone-macro-parentheses): `word` is a name being declared
#define for_each_word(word, list, separators)                                                  \
    for (const char *word##_rest = (list), *word##_once = ""; word##_once; word##_once = NULL) \
        for (struct span word; (word = next_word(&word##_rest, (separators))).length;)
// NOLINTEND(bugprone-macro-parentheses)

/* For lists that are separated by spaces or commas. */
bool words_contain(const char *list, const char *word);
void words_add_once(struct text *list, const char *word);

/* A shell pattern, as for fnmatch. Ignores letter case. */
bool glob_matches(struct span pattern, const char *string);

/* Names content in dumps and cache keys; it is no defence against an attacker. Start from 0. */
uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t length);
/* NULL counts as "". */
uint64_t hash_string(uint64_t hash, const char *string);
