#pragma once

#include "vk_layer/records.h"

#define DECLARE_HOOK(name) __typeof__(*(PFN_vk##name)NULL) hook_##name;
VULKAN_HOOKS(DECLARE_HOOK)
DECLARE_HOOK(GetPhysicalDeviceProperties2)
#undef DECLARE_HOOK
