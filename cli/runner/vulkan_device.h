#pragma once

#include "cli/runner/runner.h"

#include <vulkan/vulkan.h>

struct vulkan_device {
    VkPhysicalDevice physical;
    VkDevice handle;
    uint32_t queue_family;
};

/* The device has every shader feature that the driver offers, but for `without`. Launches share it. NULL if
 * it cannot be had. */
const struct vulkan_device *open_device(uint32_t index, uint32_t without, struct reply *reply);
bool succeeds(VkResult result, const char *what, struct reply *reply);
