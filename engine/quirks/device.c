#include "engine/quirks/device.h"

#include "engine/base/record.h"
#include "engine/quirks/facts.h"

#include <stdio.h>
#include <string.h>

static const char UNKNOWN[] = "unknown";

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
};

/* A driver is known by its platform name or its VkDriverId. Vendor ids mislead: PoCL reports Intel's on an
 * Intel CPU. The first row that matches counts. */
static const struct {
    const char *name;
    const char *opencl_platform;
    uint32_t vulkan_id;
} DRIVERS[] = {
    {"pocl", "Portable Computing Language*", 0},
    {"rusticl", "rusticl*", 0},
    {"clover", "Clover", 0},
    {"clvk", "clvk", 0},
    {"intel-gpu", "Intel(R) OpenCL*Graphics", 0},
    {"intel-cpu", "Intel(R) OpenCL", 0},
    {"rocm", "AMD Accelerated Parallel Processing", 0},
    {"amd", NULL, 1},
    {"amdvlk", NULL, 2},
    {"radv", NULL, 3},
    {"nvidia", "NVIDIA CUDA", 4},
    {"intel-windows", NULL, 5},
    {"anv", NULL, 6},
    {"imagination", "PowerVR*", 7},
    {"qualcomm", "QUALCOMM*", 8},
    {"arm", "ARM Platform", 9},
    {"swiftshader", NULL, 10},
    {"lavapipe", NULL, 13},
    {"turnip", NULL, 18},
    {"v3dv", NULL, 19},
    {"panvk", NULL, 20},
    {"samsung", NULL, 21},
    {"venus", NULL, 22},
    {"dozen", NULL, 23},
    {"nvk", NULL, 24},
    {"imagination-mesa", NULL, 25},
    {"honeykrisp", NULL, 26},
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
    return api ? API_NAMES[__builtin_ctz(api)] : UNKNOWN;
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

const char *driver_of_opencl_platform(const char *platform_name)
{
    for (size_t i = 0; i < COUNT_OF(DRIVERS); i++)
        if (DRIVERS[i].opencl_platform && glob_matches(span_of(DRIVERS[i].opencl_platform), platform_name))
            return DRIVERS[i].name;
    return UNKNOWN;
}

const char *driver_of_vulkan_id(uint32_t driver_id)
{
    for (size_t i = 0; i < COUNT_OF(DRIVERS); i++)
        if (driver_id && DRIVERS[i].vulkan_id == driver_id)
            return DRIVERS[i].name;
    return UNKNOWN;
}
