#include "cli/common/json.h"

#include "cli/common/cli.h"
#include "engine/base/record.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static void start_value(struct text *json, const char *key)
{
    if (json->length && !strchr("{[\n", json->data[json->length - 1]))
        text_add(json, ", ");
    if (key)
        text_printf(json, "\"%s\": ", key);
}

void json_open(struct text *json, const char *key, const char *bracket)
{
    /* A line for each object in an array. */
    if (!key && json->length)
        text_add(json, json->data[json->length - 1] == '[' ? "\n" : ",\n");
    start_value(json, key);
    text_add(json, bracket);
}

void json_string(struct text *json, const char *key, const char *value)
{
    start_value(json, key);
    json_add_string(json, value, strlen(value));
}

void json_number(struct text *json, const char *key, int64_t value)
{
    start_value(json, key);
    text_printf(json, "%" PRId64, value);
}

void json_bool(struct text *json, const char *key, bool value)
{
    start_value(json, key);
    text_add(json, value ? "true" : "false");
}

void json_words(struct text *json, const char *key, const char *words)
{
    json_open(json, key, "[");
    for_each_word (word, words, WORD_SEPARATORS) {
        start_value(json, NULL);
        json_add_string(json, word.start, word.length);
    }
    text_add(json, "]");
}

void json_device_fields(struct text *json, const struct device *device)
{
    AUTO_TEXT struct text record = {0}, object = {0};
    device_to_record(device, &record);
    record_end(&record);
    need_memory(!record.failed);
    record_to_json(record.data, &object);
    need_memory(!object.failed);
    start_value(json, NULL);
    text_add_bytes(json, object.data + 1, object.length - 2);
}

void json_print(const struct text *json)
{
    need_memory(!json->failed);
    puts(json->data);
}
