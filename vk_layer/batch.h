/* A call that creates several pipelines or shader objects. Those that the driver refuses get a second try
 * with their original code, while the others stay mended. */
#pragma once

#include "vk_layer/edit.h"

struct creation {
    struct vulkan_device *device;
    edit_function *edit;
    VkResult (*create)(const struct creation *creation, const void *infos);
    void (*destroy)(const struct creation *creation, uint32_t index); /* one of `objects` */

    VkDeferredOperationKHR operation;
    VkPipelineCache cache;
    uint32_t count;
    const void *infos;
    size_t info_size;
    const VkAllocationCallbacks *allocator;
    void *objects;
};

VkResult batch_create(const struct creation *creation);
void batch_free_deferred(struct vulkan_device *device);
