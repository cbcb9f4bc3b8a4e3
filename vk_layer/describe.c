#include "vk_layer/describe.h"

#include <stdio.h>

static uint32_t core_features(const VkPhysicalDeviceFeatures *features)
{
    return (features->shaderInt16 ? SPV_FEATURE_INT16 : 0u) |
           (features->shaderInt64 ? SPV_FEATURE_INT64 : 0u) |
           (features->shaderFloat64 ? SPV_FEATURE_FLOAT64 : 0u);
}

static uint32_t later_features(VkBool32 int8, VkBool32 float16, VkBool32 int64_atomics, VkBool32 addresses)
{
    return (int8 ? SPV_FEATURE_INT8 : 0u) | (float16 ? SPV_FEATURE_FLOAT16 : 0u) |
           (int64_atomics ? SPV_FEATURE_INT64_ATOMICS : 0u) | (addresses ? SPV_FEATURE_DEVICE_POINTERS : 0u);
}

static uint32_t features_of_node(const void *node)
{
    const VkPhysicalDeviceVulkan12Features *version_12 = node;
    const VkPhysicalDeviceShaderFloat16Int8Features *narrow = node;
    const VkPhysicalDeviceShaderAtomicInt64Features *atomics = node;
    const VkPhysicalDeviceBufferDeviceAddressFeatures *addresses = node;
    const struct cooperative_matrix_features *matrices = node;
    switch ((uint32_t)((const VkBaseInStructure *)node)->sType) {
    case COOPERATIVE_MATRIX_FEATURES:
        return matrices->cooperativeMatrix ? SPV_FEATURE_COOPERATIVE_MATRIX : 0u;
    case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2:
        return core_features(&((const VkPhysicalDeviceFeatures2 *)node)->features);
    case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES:
        return later_features(version_12->shaderInt8, version_12->shaderFloat16,
                              version_12->shaderBufferInt64Atomics, version_12->bufferDeviceAddress);
    case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_FLOAT16_INT8_FEATURES:
        return later_features(narrow->shaderInt8, narrow->shaderFloat16, VK_FALSE, VK_FALSE);
    case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_INT64_FEATURES:
        return later_features(VK_FALSE, VK_FALSE, atomics->shaderBufferInt64Atomics, VK_FALSE);
    case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_BUFFER_DEVICE_ADDRESS_FEATURES:
        return later_features(VK_FALSE, VK_FALSE, VK_FALSE, addresses->bufferDeviceAddress);
    default:
        return 0;
    }
}

static uint32_t subgroup_features(VkSubgroupFeatureFlags flags)
{
    return (flags & VK_SUBGROUP_FEATURE_BASIC_BIT ? SPV_FEATURE_SUBGROUPS : 0u) |
           (flags & VK_SUBGROUP_FEATURE_SHUFFLE_BIT ? SPV_FEATURE_SUBGROUP_SHUFFLE : 0u) |
           (flags & VK_SUBGROUP_FEATURE_BALLOT_BIT ? SPV_FEATURE_SUBGROUP_BALLOT : 0u) |
           (flags & VK_SUBGROUP_FEATURE_ARITHMETIC_BIT ? SPV_FEATURE_SUBGROUP_ARITHMETIC : 0u);
}

static struct version driver_version(const VkPhysicalDeviceDriverProperties *driver, uint32_t packed)
{
    /* NVIDIA's minor version has 8 bits in the packed form, which 535.261 overflows. */
    struct version spelt = version_find(driver->driverInfo);
    if (driver->driverID == VK_DRIVER_ID_NVIDIA_PROPRIETARY && spelt.count > 1)
        return spelt;
    if (driver->driverID == VK_DRIVER_ID_NVIDIA_PROPRIETARY)
        return (struct version){{packed >> 22, packed >> 14 & 0xff, packed >> 6 & 0xff}, 3};
    /* Older lavapipes say 0.0.1, and give Mesa's version only as text. */
    if (has_prefix(driver->driverInfo, "Mesa "))
        return spelt;
    return (struct version){{packed >> 22, packed >> 12 & 0x3ff, packed & 0xfff}, 3};
}

void vulkan_describe(const struct vulkan_queries *vk, VkPhysicalDevice physical,
                     const VkDeviceCreateInfo *info, struct device *device)
{
    VkPhysicalDeviceSubgroupProperties subgroup = {.sType =
                                                       VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES};
    VkPhysicalDeviceDriverProperties driver = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
    VkPhysicalDeviceProperties2 all = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                       .pNext = &driver};
    vk->get_properties(physical, &all.properties);
    if (vk->api_version >= VK_API_VERSION_1_1 && all.properties.apiVersion >= VK_API_VERSION_1_1)
        driver.pNext = &subgroup;
    if (vk->get_properties2)
        vk->get_properties2(physical, &all);

    *device = (struct device){
        .api = API_VULKAN,
        .version = driver_version(&driver, all.properties.driverVersion),
        .vulkan_id = driver.driverID,
        .vendor_id = all.properties.vendorID,
        .device_id = all.properties.deviceID,
        .features = SPV_FEATURE_SPIRV | subgroup_features(subgroup.supportedOperations),
    };
    snprintf(device->platform, sizeof(device->platform), "%s", driver.driverName);
    snprintf(device->name, sizeof(device->name), "%s", all.properties.deviceName);
    snprintf(device->version_text, sizeof(device->version_text), "%s", driver.driverInfo);
    if (info->pEnabledFeatures)
        device->features |= core_features(info->pEnabledFeatures);
    for (const VkBaseInStructure *node = info->pNext; node; node = node->pNext)
        device->features |= features_of_node(node);
}
