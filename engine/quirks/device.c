#include "engine/quirks/device.h"

#include "engine/base/record.h"
#include "engine/quirks/facts.h"

#include <stdio.h>
#include <string.h>

/* In the order of their bits. */
static const char *const API_NAMES[] = {"opencl", "vulkan", "level-zero"};
static const char *const FEATURE_NAMES[] = {
    "int8",
    "int16",
    "int64",
    "float16",
    "float64",
    "int64-atomics",
    "subgroups",
    "subgroup-shuffle",
    "subgroup-ballot",
    "subgroup-arithmetic",
    "work-group-functions",
    "generic-pointers",
    "spirv",
    "device-pointers",
    "cooperative-matrix",
};

bool device_equal(const struct device *a, const struct device *b)
{
    return a->api == b->api && a->vendor_id == b->vendor_id && a->device_id == b->device_id &&
           a->features == b->features && strcmp(a->driver, b->driver) == 0 &&
           strcmp(a->platform, b->platform) == 0 && strcmp(a->name, b->name) == 0 &&
           strcmp(a->version_text, b->version_text) == 0;
}

void device_to_record(const struct device *device, struct text *record)
{
    AUTO_TEXT struct text version = {0}, features = {0}, facts = {0};
    version_add_to(&version, &device->version);
    features_add_names(&features, device->features);
    facts_add_names(&facts, device->facts);

    record_add(record, "api", api_name(device->api));
    record_add(record, "driver", device->driver);
    record_add(record, "driver_version", text_string(&version));
    record_add(record, "driver_version_text", device->version_text);
    record_add(record, "platform", device->platform);
    record_add(record, "device", device->name);
    record_add_number(record, "vendor_id", device->vendor_id);
    record_add_number(record, "device_id", device->device_id);
    record_add_words(record, "features", text_string(&features));
    record_add(record, "icd_suffix", device->icd_suffix);
    record_add_number(record, "vulkan_id", device->vulkan_id);
    record_add_words(record, "facts", text_string(&facts));
}

void device_to_json(const struct device *device, struct text *json)
{
    AUTO_TEXT struct text record = {0};
    device_to_record(device, &record);
    record_end(&record);
    json->failed |= record.failed;
    if (!record.failed)
        record_to_json(record.data, json);
}

struct device device_from_record(const char *record)
{
    struct device device = {
        .api = api_from_name(span_of(record_get(record, "api"))),
        .version = version_find(record_get(record, "driver_version")),
        .vendor_id = (uint32_t)record_get_number(record, "vendor_id"),
        .device_id = (uint32_t)record_get_number(record, "device_id"),
        .vulkan_id = (uint32_t)record_get_number(record, "vulkan_id"),
    };
    snprintf(device.icd_suffix, sizeof(device.icd_suffix), "%s", record_get(record, "icd_suffix"));
    snprintf(device.driver, sizeof(device.driver), "%s", record_get(record, "driver"));
    snprintf(device.platform, sizeof(device.platform), "%s", record_get(record, "platform"));
    snprintf(device.name, sizeof(device.name), "%s", record_get(record, "device"));
    snprintf(device.version_text, sizeof(device.version_text), "%s",
             record_get(record, "driver_version_text"));
    for_each_word (name, record_get(record, "features"), " ")
        device.features |= feature_from_name(name);
    for_each_word (name, record_get(record, "facts"), " ")
        device.facts |= fact_from_name(name);
    return device;
}

static uint32_t bit_of(struct span name, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (span_is(name, names[i]))
            return 1u << i;
    return 0;
}

const char *api_name(enum api api)
{
    return api ? API_NAMES[__builtin_ctz(api)] : "unknown";
}

uint32_t api_from_name(struct span name)
{
    return bit_of(name, API_NAMES, COUNT_OF(API_NAMES));
}

uint32_t feature_from_name(struct span name)
{
    return bit_of(name, FEATURE_NAMES, COUNT_OF(FEATURE_NAMES));
}

void features_add_names(struct text *words, uint32_t features)
{
    for (size_t i = 0; i < COUNT_OF(FEATURE_NAMES); i++)
        if (features & 1u << i)
            text_join(words, " ", FEATURE_NAMES[i]);
}
