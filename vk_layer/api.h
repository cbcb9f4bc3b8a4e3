/* Vulkan, with the parts that the layer needs and that are newer than Debian 12's headers. */
#pragma once

#include <vulkan/vulkan.h>

#ifndef VK_EXT_shader_object
#define VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_OBJECT_PROPERTIES_EXT 1000482001
#define VK_STRUCTURE_TYPE_SHADER_CREATE_INFO_EXT 1000482002
#define VK_ERROR_INCOMPATIBLE_SHADER_BINARY_EXT 1000482000
VK_DEFINE_NON_DISPATCHABLE_HANDLE(VkShaderEXT)

typedef enum {
    VK_SHADER_CODE_TYPE_BINARY_EXT = 0,
    VK_SHADER_CODE_TYPE_SPIRV_EXT = 1,
} VkShaderCodeTypeEXT;

typedef struct {
    VkStructureType sType;
    void *pNext;
    uint8_t shaderBinaryUUID[VK_UUID_SIZE];
    uint32_t shaderBinaryVersion;
} VkPhysicalDeviceShaderObjectPropertiesEXT;

typedef struct {
    VkStructureType sType;
    const void *pNext;
    VkFlags flags;
    VkShaderStageFlagBits stage;
    VkShaderStageFlags nextStage;
    VkShaderCodeTypeEXT codeType;
    size_t codeSize;
    const void *pCode;
    const char *pName;
    uint32_t setLayoutCount;
    const VkDescriptorSetLayout *pSetLayouts;
    uint32_t pushConstantRangeCount;
    const VkPushConstantRange *pPushConstantRanges;
    const VkSpecializationInfo *pSpecializationInfo;
} VkShaderCreateInfoEXT;

typedef VkResult (*PFN_vkCreateShadersEXT)(VkDevice, uint32_t, const VkShaderCreateInfoEXT *,
                                           const VkAllocationCallbacks *, VkShaderEXT *);
typedef void (*PFN_vkDestroyShaderEXT)(VkDevice, VkShaderEXT, const VkAllocationCallbacks *);
typedef VkResult (*PFN_vkGetShaderBinaryDataEXT)(VkDevice, VkShaderEXT, size_t *, void *);
#endif

#ifndef VK_KHR_maintenance5
#define VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO_KHR 1000470005

typedef struct {
    VkStructureType sType;
    const void *pNext;
    VkFlags64 flags;
} VkPipelineCreateFlags2CreateInfoKHR;
#endif

#ifndef VK_KHR_pipeline_binary
#define VK_STRUCTURE_TYPE_PIPELINE_BINARY_CREATE_INFO_KHR 1000483001
#define VK_STRUCTURE_TYPE_PIPELINE_BINARY_INFO_KHR 1000483002
#define VK_STRUCTURE_TYPE_PIPELINE_BINARY_KEY_KHR 1000483003
#define VK_STRUCTURE_TYPE_PIPELINE_CREATE_INFO_KHR 1000483007
#define VK_MAX_PIPELINE_BINARY_KEY_SIZE_KHR 32U
VK_DEFINE_NON_DISPATCHABLE_HANDLE(VkPipelineBinaryKHR)
typedef struct VkPipelineBinaryHandlesInfoKHR VkPipelineBinaryHandlesInfoKHR;

typedef struct {
    VkStructureType sType;
    const void *pNext;
    uint32_t binaryCount;
    const VkPipelineBinaryKHR *pPipelineBinaries;
} VkPipelineBinaryInfoKHR;

typedef struct {
    VkStructureType sType;
    void *pNext;
} VkPipelineCreateInfoKHR;

typedef struct {
    VkStructureType sType;
    void *pNext;
    uint32_t keySize;
    uint8_t key[VK_MAX_PIPELINE_BINARY_KEY_SIZE_KHR];
} VkPipelineBinaryKeyKHR;

typedef struct {
    VkStructureType sType;
    const void *pNext;
    const struct VkPipelineBinaryKeysAndDataKHR *pKeysAndDataInfo;
    VkPipeline pipeline;
    const VkPipelineCreateInfoKHR *pPipelineCreateInfo;
} VkPipelineBinaryCreateInfoKHR;

typedef VkResult (*PFN_vkCreatePipelineBinariesKHR)(VkDevice, const VkPipelineBinaryCreateInfoKHR *,
                                                    const VkAllocationCallbacks *,
                                                    VkPipelineBinaryHandlesInfoKHR *);
typedef VkResult (*PFN_vkGetPipelineKeyKHR)(VkDevice, const VkPipelineCreateInfoKHR *,
                                            VkPipelineBinaryKeyKHR *);
#endif

#ifndef VK_EXT_descriptor_heap
#define VK_STRUCTURE_TYPE_SHADER_DESCRIPTOR_SET_AND_BINDING_MAPPING_INFO_EXT 1000135006

typedef struct {
    VkStructureType sType;
    const void *pNext;
    uint32_t mappingCount;
    const void *pMappings;
} VkShaderDescriptorSetAndBindingMappingInfoEXT;
#endif

#ifndef VK_AMDX_shader_enqueue
#define VK_STRUCTURE_TYPE_EXECUTION_GRAPH_PIPELINE_CREATE_INFO_AMDX 1000134003
#define VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_NODE_CREATE_INFO_AMDX 1000134004

typedef struct {
    VkStructureType sType;
    const void *pNext;
    const char *pName;
    uint32_t index;
} VkPipelineShaderStageNodeCreateInfoAMDX;

typedef struct {
    VkStructureType sType;
    const void *pNext;
    VkPipelineCreateFlags flags;
    uint32_t stageCount;
    const VkPipelineShaderStageCreateInfo *pStages;
    const VkPipelineLibraryCreateInfoKHR *pLibraryInfo;
    VkPipelineLayout layout;
    VkPipeline basePipelineHandle;
    int32_t basePipelineIndex;
} VkExecutionGraphPipelineCreateInfoAMDX;

typedef VkResult (*PFN_vkCreateExecutionGraphPipelinesAMDX)(VkDevice, VkPipelineCache, uint32_t,
                                                            const VkExecutionGraphPipelineCreateInfoAMDX *,
                                                            const VkAllocationCallbacks *, VkPipeline *);
#endif
