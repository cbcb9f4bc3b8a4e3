/* All that an entrance says about a device, and all that quirks match on. */
#pragma once

#include "engine/quirks/version.h"
#include "engine/spirv/features.h"

#define UNKNOWN_DRIVER "unknown"

enum api {
    API_OPENCL = 1,
    API_VULKAN = 2,
    API_LEVEL_ZERO = 4,
};

struct device {
    enum api api;
    char driver[48];    /* our short name for it, or UNKNOWN_DRIVER */
    char platform[256]; /* the OpenCL platform's or Vulkan driver's own name */
    char name[256];
    char version_text[256]; /* as the driver spells it */
    struct version version;
    uint32_t vendor_id;
    uint32_t device_id;  /* 0: unknown */
    uint32_t features;   /* enum spv_feature */
    char icd_suffix[32]; /* the OpenCL platform's */
    uint32_t vulkan_id;  /* VkDriverId */
    uint32_t facts;      /* enum fact; database_identify sets these and `driver` */
};

bool device_equal(const struct device *a, const struct device *b);
/* Adds the device's fields to a record (engine/base/record.h), and reads them back. */
void device_to_record(const struct device *device, struct text *record);
struct device device_from_record(const char *record);
/* Adds the same fields to the JSON object that is open. */
void device_to_json(const struct device *device, struct text *json);

const char *api_name(enum api api);
/* Each returns 0 for a name that it does not know. */
uint32_t api_from_name(struct span name);
uint32_t feature_from_name(struct span name);
void features_add_names(struct text *words, uint32_t features);
