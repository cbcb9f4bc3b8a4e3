#include "icd_layer/hooks/describe.h"

#include <stdio.h>
#include <string.h>

enum {
    DEVICE_ID_INTEL = 0x4251,
    DEVICE_PCIE_ID_AMD = 0x4034,
};

static const char *device_string(const cl_icd_dispatch *cl, cl_device_id id, cl_device_info name,
                                 struct text *text)
{
    size_t size = 0;
    text_truncate(text, 0);
    char *space =
        cl->clGetDeviceInfo(id, name, 0, NULL, &size) == CL_SUCCESS ? text_extend(text, size) : NULL;
    return space && size && cl->clGetDeviceInfo(id, name, size, space, NULL) == CL_SUCCESS ? space : "";
}

/* 0 where the device does not know the question. */
static cl_uint device_number(const cl_icd_dispatch *cl, cl_device_id id, cl_device_info name)
{
    cl_uint number = 0;
    return cl->clGetDeviceInfo(id, name, sizeof(number), &number, NULL) == CL_SUCCESS ? number : 0;
}

static uint32_t features_of_extensions(const char *extensions)
{
    static const struct {
        const char *extension;
        uint32_t features;
    } FEATURES[] = {
        {"cles_khr_int64", SPV_FEATURE_INT64},
        {"cl_khr_fp16", SPV_FEATURE_FLOAT16},
        {"cl_khr_fp64", SPV_FEATURE_FLOAT64},
        {"cl_khr_int64_base_atomics", SPV_FEATURE_INT64_ATOMICS},
        {"cl_khr_subgroups", SPV_FEATURE_SUBGROUPS},
        {"cl_intel_subgroups", SPV_FEATURE_SUBGROUPS},
        {"cl_khr_subgroup_shuffle", SPV_FEATURE_SUBGROUP_SHUFFLE},
        {"cl_khr_subgroup_ballot", SPV_FEATURE_SUBGROUP_BALLOT},
        {"cl_khr_subgroup_non_uniform_arithmetic", SPV_FEATURE_SUBGROUP_ARITHMETIC},
        {"cl_khr_il_program", SPV_FEATURE_SPIRV},
    };
    uint32_t features = 0;
    for_each_word (word, extensions, " ")
        for (size_t i = 0; i < COUNT_OF(FEATURES); i++)
            features |= span_is(word, FEATURES[i].extension) ? FEATURES[i].features : 0;
    return features;
}

static uint32_t core_features(const cl_icd_dispatch *cl, cl_device_id id, struct text *text)
{
    uint32_t features = SPV_FEATURE_INT8 | SPV_FEATURE_INT16;
    if (strcmp(device_string(cl, id, CL_DEVICE_PROFILE, text), "FULL_PROFILE") == 0)
        features |= SPV_FEATURE_INT64;

    /* Some drivers complain on stderr about questions from a later version. */
    struct version version = version_find(device_string(cl, id, CL_DEVICE_VERSION, text));
    if (version_in_range(&version, ">=2.1")) {
        features |= *device_string(cl, id, CL_DEVICE_IL_VERSION, text) ? SPV_FEATURE_SPIRV : 0;
        features |= device_number(cl, id, CL_DEVICE_MAX_NUM_SUB_GROUPS) ? SPV_FEATURE_SUBGROUPS : 0;
    }
    bool is_2 = version_in_range(&version, "=2"), is_later = version_in_range(&version, ">=3");
    if (is_2 || (is_later && device_number(cl, id, CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT)))
        features |= SPV_FEATURE_WORK_GROUP_FUNCTIONS;
    if (is_2 || (is_later && device_number(cl, id, CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT)))
        features |= SPV_FEATURE_GENERIC_POINTERS;
    return features;
}

bool opencl_describe(const cl_icd_dispatch *cl, cl_device_id id, struct device *device)
{
    cl_platform_id platform = NULL;
    if (cl->clGetDeviceInfo(id, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL) != CL_SUCCESS)
        return false;
    *device = (struct device){.api = API_OPENCL, .vendor_id = device_number(cl, id, CL_DEVICE_VENDOR_ID)};
    cl->clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof(device->platform) - 1, device->platform, NULL);
    cl->clGetPlatformInfo(platform, CL_PLATFORM_ICD_SUFFIX_KHR, sizeof(device->icd_suffix) - 1,
                          device->icd_suffix, NULL);

    AUTO_TEXT struct text text = {0};
    snprintf(device->name, sizeof(device->name), "%s", device_string(cl, id, CL_DEVICE_NAME, &text));
    snprintf(device->version_text, sizeof(device->version_text), "%s",
             device_string(cl, id, CL_DRIVER_VERSION, &text));
    char *suffix = strstr(device->version_text, DRIVER_VERSION_SUFFIX);
    if (suffix)
        *suffix = '\0';
    device->version = version_find(device->version_text);

    device->features = features_of_extensions(device_string(cl, id, CL_DEVICE_EXTENSIONS, &text));
    device->features |= core_features(cl, id, &text);
    device->device_id = device_number(cl, id, DEVICE_ID_INTEL);
    if (!device->device_id)
        device->device_id = device_number(cl, id, DEVICE_PCIE_ID_AMD);
    return !text.failed;
}
