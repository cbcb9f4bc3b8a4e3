/* Drivers compile a module only when a pipeline uses it, and may refuse it then. So the original of each
 * mended module is kept for as long as the module lives. */
#pragma once

#include "vk_layer/edit.h"

/* If `*module` was mended, replaces it with one made of the original code. */
bool modules_restore(struct edit *edit, VkShaderModule *module);
void modules_forget(struct vulkan_device *device);
