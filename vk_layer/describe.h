#pragma once

#include "engine/quirks/device.h"

#include <vulkan/vulkan.h>

/* These are newer than Debian 12's headers. */
#define COOPERATIVE_MATRIX_EXTENSION "VK_KHR_cooperative_matrix"
enum {
    COOPERATIVE_MATRIX_FEATURES = 1000506000,
    COOPERATIVE_MATRIX_CAPABILITY = 6022,
};
struct cooperative_matrix_features {
    VkStructureType sType;
    void *pNext;
    VkBool32 cooperativeMatrix, cooperativeMatrixRobustBufferAccess;
};

struct vulkan_queries {
    uint32_t api_version; /* the instance's */
    PFN_vkGetPhysicalDeviceProperties get_properties;
    PFN_vkGetPhysicalDeviceProperties2 get_properties2; /* NULL where the instance may not call it */
};

/* The device's features are those that `info` enables. */
void vulkan_describe(const struct vulkan_queries *vk, VkPhysicalDevice physical,
                     const VkDeviceCreateInfo *info, struct device *device);
