/* One buffer at binding 0 and one command buffer, on the client's device. */
#pragma once

#include "tests/vk_layer/client.h"

struct work {
    VkBuffer buffer;
    int32_t *words;
    VkDeviceMemory memory;
    VkDescriptorSetLayout set_layout;
    VkPipelineLayout layout;
    VkDescriptorPool pool;
    VkDescriptorSet set;
    VkCommandPool command_pool;
    VkCommandBuffer commands;
};

/* The buffer starts with -5, -5, -5. For ray tracing it can hold a shader binding table too. */
struct work work_begin(VkPipelineBindPoint bind_point);
/* Runs the commands, prints the first three words, and frees everything. */
void work_end(const struct work *work);
