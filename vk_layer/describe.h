#pragma once

#include "engine/quirks/device.h"

#include <vulkan/vulkan.h>

struct vulkan_queries {
    uint32_t api_version; /* the instance's */
    PFN_vkGetPhysicalDeviceProperties get_properties;
    PFN_vkGetPhysicalDeviceProperties2 get_properties2; /* NULL where the instance may not call it */
};

/* The device's features are those that `info` enables. */
void vulkan_describe(const struct vulkan_queries *vk, VkPhysicalDevice physical,
                     const VkDeviceCreateInfo *info, struct device *device);
