#include "vk_layer/chain.h"

#include "vk_layer/device_nodes.h"

#include <vulkan/vk_layer.h>

#define NODE(type, structure)                       \
    {                                               \
        VK_STRUCTURE_TYPE_##type, sizeof(structure) \
    }

static const struct {
    uint32_t type, size;
} NODES[] = {
    NODE(LOADER_DEVICE_CREATE_INFO, VkLayerDeviceCreateInfo),
    NODE(COMPUTE_PIPELINE_CREATE_INFO, VkComputePipelineCreateInfo),
    NODE(GRAPHICS_PIPELINE_CREATE_INFO, VkGraphicsPipelineCreateInfo),
    NODE(RAY_TRACING_PIPELINE_CREATE_INFO_KHR, VkRayTracingPipelineCreateInfoKHR),
    NODE(EXECUTION_GRAPH_PIPELINE_CREATE_INFO_AMDX, VkExecutionGraphPipelineCreateInfoAMDX),

    /* All that may extend a stage in Vulkan 1.4.360. */
    NODE(SHADER_MODULE_CREATE_INFO, VkShaderModuleCreateInfo),
    NODE(DEBUG_UTILS_OBJECT_NAME_INFO_EXT, VkDebugUtilsObjectNameInfoEXT),
    NODE(PIPELINE_ROBUSTNESS_CREATE_INFO_EXT, VkPipelineRobustnessCreateInfoEXT),
    NODE(PIPELINE_SHADER_STAGE_MODULE_IDENTIFIER_CREATE_INFO_EXT,
         VkPipelineShaderStageModuleIdentifierCreateInfoEXT),
    NODE(PIPELINE_SHADER_STAGE_NODE_CREATE_INFO_AMDX, VkPipelineShaderStageNodeCreateInfoAMDX),
    NODE(PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO,
         VkPipelineShaderStageRequiredSubgroupSizeCreateInfo),
    NODE(SHADER_DESCRIPTOR_SET_AND_BINDING_MAPPING_INFO_EXT, VkShaderDescriptorSetAndBindingMappingInfoEXT),
    NODE(SHADER_MODULE_VALIDATION_CACHE_CREATE_INFO_EXT, VkShaderModuleValidationCacheCreateInfoEXT),
    NODE(VALIDATION_FEATURES_EXT, VkValidationFeaturesEXT),

    /* NVIDIA's shader groups, and what may come before them. */
    NODE(GRAPHICS_PIPELINE_SHADER_GROUPS_CREATE_INFO_NV, VkGraphicsPipelineShaderGroupsCreateInfoNV),
    NODE(ATTACHMENT_SAMPLE_COUNT_INFO_NV, VkAttachmentSampleCountInfoNV),
    NODE(GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT, VkGraphicsPipelineLibraryCreateInfoEXT),
    NODE(MULTIVIEW_PER_VIEW_ATTRIBUTES_INFO_NVX, VkMultiviewPerViewAttributesInfoNVX),
    NODE(PIPELINE_BINARY_INFO_KHR, VkPipelineBinaryInfoKHR),
    NODE(PIPELINE_CREATE_FLAGS_2_CREATE_INFO_KHR, VkPipelineCreateFlags2CreateInfoKHR),
    NODE(PIPELINE_CREATION_FEEDBACK_CREATE_INFO, VkPipelineCreationFeedbackCreateInfo),
    NODE(PIPELINE_DISCARD_RECTANGLE_STATE_CREATE_INFO_EXT, VkPipelineDiscardRectangleStateCreateInfoEXT),
    NODE(PIPELINE_FRAGMENT_SHADING_RATE_ENUM_STATE_CREATE_INFO_NV,
         VkPipelineFragmentShadingRateEnumStateCreateInfoNV),
    NODE(PIPELINE_FRAGMENT_SHADING_RATE_STATE_CREATE_INFO_KHR,
         VkPipelineFragmentShadingRateStateCreateInfoKHR),
    NODE(PIPELINE_LIBRARY_CREATE_INFO_KHR, VkPipelineLibraryCreateInfoKHR),
    NODE(PIPELINE_RENDERING_CREATE_INFO, VkPipelineRenderingCreateInfo),
    NODE(PIPELINE_REPRESENTATIVE_FRAGMENT_TEST_STATE_CREATE_INFO_NV,
         VkPipelineRepresentativeFragmentTestStateCreateInfoNV),
};

/* 0 for a structure that we do not know. */
static size_t node_size(const void *node)
{
    for (size_t i = 0; i < COUNT_OF(NODES); i++)
        if (NODES[i].type == (uint32_t)((const VkBaseInStructure *)node)->sType)
            return NODES[i].size;
    for (const struct device_node *kind = DEVICE_NODES; kind->size; kind++)
        if (kind->type == (uint32_t)((const VkBaseInStructure *)node)->sType)
            return kind->size;
    return 0;
}

const void *chain_find(const void *chain, uint32_t type)
{
    const VkBaseInStructure *node = chain;
    while (node && (uint32_t)node->sType != type)
        node = node->pNext;
    return node;
}

void *chain_copy_through(struct arena *arena, const void **chain, const void *node)
{
    VkBaseInStructure head = {.pNext = *chain}, *last = &head;
    const VkBaseInStructure *original;
    do {
        original = last->pNext;
        size_t size = node_size(original);
        VkBaseInStructure *copy = size ? arena_copy(arena, original, size) : NULL;
        if (!copy)
            return NULL;
        last->pNext = copy;
        last = copy;
    } while (original != node);
    *chain = head.pNext;
    return last;
}
