#pragma once

#include <vulkan/vulkan.h>

struct vulkan_device {
    VkPhysicalDevice physical;
    VkDevice handle;
    uint32_t queue_family;
};

/* The device has every shader feature that the driver offers, but for `without`. */
struct vulkan_device open_device(uint32_t index, uint32_t without);
void check(VkResult result, const char *what);
