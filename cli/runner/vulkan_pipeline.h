#pragma once

#include "cli/runner/vulkan_device.h"

/* The pipeline is that of the latest launch, as it depends on the entry point and the arguments' kinds. */
struct built_code {
    const struct vulkan_device *device;
    VkShaderModule module;
    VkSpecializationMapEntry *constants;
    uint32_t constant_count;
    struct text constant_values;

    uint64_t shape;
    VkDescriptorSetLayout set_layout;
    VkPipelineLayout layout;
    VkPipeline pipeline;
};

bool prepare_pipeline(struct built_code *code, const struct launch *launch, struct reply *reply);
/* VK_DESCRIPTOR_TYPE_MAX_ENUM for an argument that has no binding. */
VkDescriptorType descriptor_type(const struct argument *argument);
void add_push_constants(const struct launch *launch, struct text *bytes);
