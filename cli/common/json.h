/* Writes nested JSON. `key` is NULL inside an array. */
#pragma once

#include "engine/quirks/device.h"

/* `bracket` is "{" or "[". text_add closes it. */
void json_open(struct text *json, const char *key, const char *bracket);
void json_string(struct text *json, const char *key, const char *value);
void json_number(struct text *json, const char *key, int64_t value);
void json_bool(struct text *json, const char *key, bool value);
void json_words(struct text *json, const char *key, const char *words);
/* Adds the device's fields to the open object, under the names that the log has for them. */
void json_device_fields(struct text *json, const struct device *device);
void json_print(const struct text *json);
