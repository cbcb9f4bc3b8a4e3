/* What the layer knows of each instance and device. Every function is thread-safe. */
#pragma once

#include "core/plan.h"
#include "vk_layer/describe.h"

/* The loader starts each dispatchable object with a pointer to its table. An instance shares that with its
 * physical devices. */
struct record {
    struct record *next;
    const void *table;
};

struct vulkan_instance {
    struct record record;
    VkInstance handle;
    PFN_vkGetInstanceProcAddr get_address;
    PFN_vkDestroyInstance destroy;
    struct vulkan_queries queries;
};

/* The device's commands that carry code, or something that stands for code. */
#define VULKAN_HOOKS(X) X(CreateShaderModule)

struct vulkan_device {
    struct record record;
    PFN_vkGetDeviceProcAddr get_address;
    PFN_vkDestroyDevice destroy;
    const struct plan *plan; /* NULL when no code needs a look, and nothing is hooked */
    struct {
#define DECLARE_POINTER(name) PFN_vk##name name;
        VULKAN_HOOKS(DECLARE_POINTER)
#undef DECLARE_POINTER
    } next;
};

void records_add(struct record *record, const void *handle);
/* Each gives a struct vulkan_instance or a struct vulkan_device, or NULL. */
void *records_find(const void *handle);
void *records_take(const void *handle);
