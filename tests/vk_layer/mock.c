/* A layer that stands in for a driver's compiler, for what no driver here does: module identifiers, pipeline
 * binaries, NVIDIA's extensions, real deferral and refusing code. It prints what it is given.
 *
 * MOCK_REFUSES is "modules" or "pipelines" for mended code, or "everything" for all pipelines.
 * MOCK_NVIDIA is a `driverInfo`, under which the device passes for NVIDIA's. */
#include "engine/base/macros.h"
#include "engine/base/words.h"
#include "vk_layer/api.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vk_layer.h>

EXPORT VkResult vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface *pVersionStruct);

/* These serve as modules, identifiers and keys. The mock's cache always holds all three. */
static const char KINDS[][16] = {"original", "mended", "mended+refused"};
enum {
    ORIGINAL,
    MENDED,
    REFUSED
};

static PFN_vkGetInstanceProcAddr next_instance_address;
static PFN_vkGetDeviceProcAddr next_device_address;
static PFN_vkGetPhysicalDeviceProperties2 next_properties;
static int live_objects;
static struct {
    const VkRayTracingPipelineCreateInfoKHR *info;
    VkPipeline *pipeline;
    VkResult result;
} deferred;

static bool refuses(const char *what)
{
    return words_contain(getenv("MOCK_REFUSES"), what);
}

static const void *find(const void *chain, uint32_t type)
{
    const VkBaseInStructure *node = chain;
    while (node && (uint32_t)node->sType != type)
        node = node->pNext;
    return node;
}

/* Code with the word "sturdy" in it is never refused. */
static const char *kind_of(const void *code, size_t size)
{
    if (!memmem(code, size, "spvmend ", 8))
        return KINDS[ORIGINAL];
    return KINDS[getenv("MOCK_REFUSES") && !memmem(code, size, "sturdy", 6) ? REFUSED : MENDED];
}

static void *new_object(const char *kind)
{
    live_objects++;
    return memcpy(malloc(sizeof(KINDS[0])), kind, sizeof(KINDS[0])); // NOLINT(clang-analyzer-unix.Malloc)
}

static void destroy_object(VkDevice device, void *object, const void *allocator)
{
    (void)device, (void)allocator;
    live_objects -= object != NULL;
    free(object);
}

/* NULL for an identifier that is not in the cache. */
static const char *kind_of_stage(const VkPipelineShaderStageCreateInfo *stage)
{
    const VkShaderModuleCreateInfo *code = find(stage, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
    const VkPipelineShaderStageModuleIdentifierCreateInfoEXT *identifier =
        find(stage, VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_MODULE_IDENTIFIER_CREATE_INFO_EXT);
    if (stage->module || code)
        return stage->module ? (const char *)stage->module : kind_of(code->pCode, code->codeSize);
    for (size_t i = 0; i < COUNT_OF(KINDS); i++)
        if (memcmp(identifier->pIdentifier, KINDS[i], identifier->identifierSize) == 0)
            return KINDS[i];
    return NULL;
}

static VkResult compile(const VkPipelineShaderStageCreateInfo *stages, uint32_t count, VkPipeline *pipeline)
{
    VkResult result = refuses("everything") ? VK_ERROR_UNKNOWN : VK_SUCCESS;
    for (uint32_t i = 0; i < count; i++) {
        const char *kind = kind_of_stage(&stages[i]);
        printf("%s ", kind ? kind : "miss");
        result = !kind                          ? VK_PIPELINE_COMPILE_REQUIRED
                 : strcmp(kind, KINDS[REFUSED]) ? result
                                                : VK_ERROR_UNKNOWN;
    }
    if (pipeline)
        *pipeline = result == VK_SUCCESS ? new_object(KINDS[0]) : VK_NULL_HANDLE;
    return result;
}

static VkResult create_module(VkDevice device, const VkShaderModuleCreateInfo *info, const void *allocator,
                              void **module)
{
    (void)device, (void)allocator;
    const char *kind = kind_of(info->pCode, info->codeSize);
    if (kind == KINDS[REFUSED] && refuses("modules"))
        return VK_ERROR_INVALID_SHADER_NV;
    *module = new_object(kind);
    return VK_SUCCESS;
}

static VkResult create_compute(VkDevice device, VkPipelineCache cache, uint32_t count,
                               const VkComputePipelineCreateInfo *infos, const void *allocator,
                               VkPipeline *pipelines)
{
    (void)device, (void)cache, (void)allocator;
    VkResult result = VK_SUCCESS;
    for (uint32_t i = 0; i < count; i++) {
        bool has_binary = find(&infos[i], VK_STRUCTURE_TYPE_PIPELINE_BINARY_INFO_KHR);
        VkResult one = compile(&infos[i].stage, !has_binary, &pipelines[i]);
        result = one == VK_SUCCESS ? result : one;
    }
    return result;
}

/* Graphics, NVIDIA's ray tracing and execution graphs all start alike. Stages at address 1 are to be ignored.
 */
static VkResult create_staged(VkDevice device, VkPipelineCache cache, uint32_t count,
                              const VkGraphicsPipelineCreateInfo *info, const void *allocator,
                              VkPipeline *pipeline)
{
    (void)device, (void)cache, (void)count, (void)allocator;
    const VkGraphicsPipelineShaderGroupsCreateInfoNV *groups =
        find(info, VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_SHADER_GROUPS_CREATE_INFO_NV);
    for (uint32_t i = 0; groups && i < groups->groupCount; i++)
        compile(groups->pGroups[i].pStages, groups->pGroups[i].stageCount, NULL);
    return compile(info->pStages, (uintptr_t)info->pStages == 1 ? 0 : info->stageCount, pipeline);
}

static VkResult defer_rays(VkDevice device, VkDeferredOperationKHR operation, VkPipelineCache cache,
                           uint32_t count, const VkRayTracingPipelineCreateInfoKHR *info,
                           const void *allocator, VkPipeline *pipeline)
{
    (void)device, (void)operation, (void)cache, (void)count, (void)allocator;
    deferred.info = info;
    deferred.pipeline = pipeline;
    return VK_OPERATION_DEFERRED_KHR;
}

static VkResult join(VkDevice device, VkDeferredOperationKHR operation)
{
    (void)device, (void)operation;
    deferred.result = compile(deferred.info->pStages, deferred.info->stageCount, deferred.pipeline);
    return VK_SUCCESS;
}

static VkResult deferred_result(VkDevice device, VkDeferredOperationKHR operation)
{
    (void)device, (void)operation;
    return deferred.result;
}

static VkResult create_shaders(VkDevice device, uint32_t count, const VkShaderCreateInfoEXT *infos,
                               const void *allocator, void **shaders)
{
    (void)device, (void)allocator;
    VkResult result = VK_SUCCESS;
    for (uint32_t i = 0; i < count; i++) {
        const char *kind = kind_of(infos[i].pCode, infos[i].codeSize);
        printf("%s ", kind);
        shaders[i] = kind == KINDS[REFUSED] ? NULL : new_object(kind);
        result = shaders[i] ? result : VK_ERROR_INITIALIZATION_FAILED;
    }
    return result;
}

static void identify_module(VkDevice device, const void *module, VkShaderModuleIdentifierEXT *identifier)
{
    (void)device;
    memcpy(identifier->identifier, module, identifier->identifierSize = sizeof(KINDS[0]));
}

static void identify_code(VkDevice device, const VkShaderModuleCreateInfo *info,
                          VkShaderModuleIdentifierEXT *identifier)
{
    identify_module(device, kind_of(info->pCode, info->codeSize), identifier);
}

static VkResult get_key(VkDevice device, const VkPipelineCreateInfoKHR *info, VkPipelineBinaryKeyKHR *key)
{
    (void)device;
    memcpy(key->key, KINDS[0], key->keySize = sizeof(KINDS[0]));
    return info ? compile(&((VkComputePipelineCreateInfo *)info->pNext)->stage, 1, NULL) : VK_SUCCESS;
}

static VkResult create_binaries(VkDevice device, const VkPipelineBinaryCreateInfoKHR *info,
                                const void *allocator, void *binaries)
{
    (void)allocator, (void)binaries;
    return get_key(device, info->pPipelineCreateInfo, &(VkPipelineBinaryKeyKHR){0});
}

static void get_properties(VkPhysicalDevice physical, VkPhysicalDeviceProperties2 *properties)
{
    next_properties(physical, properties);
    VkPhysicalDeviceShaderModuleIdentifierPropertiesEXT *identifiers =
        (void *)find(properties, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_MODULE_IDENTIFIER_PROPERTIES_EXT);
    if (identifiers)
        memcpy(identifiers->shaderModuleIdentifierAlgorithmUUID, KINDS[0], VK_UUID_SIZE);
    VkPhysicalDeviceDriverProperties *driver =
        (void *)find(properties, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES);
    if (driver && getenv("MOCK_NVIDIA")) {
        driver->driverID = VK_DRIVER_ID_NVIDIA_PROPRIETARY;
        snprintf(driver->driverInfo, sizeof(driver->driverInfo), "%s", getenv("MOCK_NVIDIA"));
        properties->properties.driverVersion = 535u << 22 | (261u & 0xff) << 14 | 3u << 6;
    }
}

static void destroy_device(VkDevice device, const VkAllocationCallbacks *allocator)
{
    if (live_objects)
        printf("leaked %d ", live_objects);
    ((PFN_vkDestroyDevice)next_device_address(device, "vkDestroyDevice"))(device, allocator);
}

static void *find_link(const void *chain, VkStructureType type)
{
    const VkLayerInstanceCreateInfo *node = find(chain, type);
    return node->function == VK_LAYER_LINK_INFO ? (void *)node : find_link(node->pNext, type);
}

static VkResult create_instance(const VkInstanceCreateInfo *info, const VkAllocationCallbacks *allocator,
                                VkInstance *instance)
{
    VkLayerInstanceCreateInfo *link = find_link(info, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO);
    next_instance_address = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
    link->u.pLayerInfo = link->u.pLayerInfo->pNext;
    VkResult result =
        ((PFN_vkCreateInstance)next_instance_address(NULL, "vkCreateInstance"))(info, allocator, instance);
    if (result == VK_SUCCESS)
        next_properties = (PFN_vkGetPhysicalDeviceProperties2)next_instance_address(
            *instance, "vkGetPhysicalDeviceProperties2");
    return result;
}

static VkResult create_device(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                              const VkAllocationCallbacks *allocator, VkDevice *device)
{
    VkLayerDeviceCreateInfo *link = find_link(info, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
    next_device_address = link->u.pLayerInfo->pfnNextGetDeviceProcAddr;
    link->u.pLayerInfo = link->u.pLayerInfo->pNext;
    return ((PFN_vkCreateDevice)next_instance_address(NULL, "vkCreateDevice"))(physical, info, allocator,
                                                                               device);
}

static PFN_vkVoidFunction device_address(VkDevice device, const char *name);
static PFN_vkVoidFunction instance_address(VkInstance instance, const char *name);

static PFN_vkVoidFunction own_command(const char *name)
{
    static const struct {
        const char *names;
        void *function;
    } COMMANDS[] = {
        {"vkGetInstanceProcAddr", instance_address},
        {"vkGetDeviceProcAddr", device_address},
        {"vkCreateInstance", create_instance},
        {"vkCreateDevice", create_device},
        {"vkDestroyDevice", destroy_device},
        {"vkGetPhysicalDeviceProperties2", get_properties},
        {"vkCreateShaderModule", create_module},
        {"vkDestroyShaderModule vkDestroyPipeline vkDestroyShaderEXT vkDestroyDeferredOperationKHR",
         destroy_object},
        {"vkCreateComputePipelines", create_compute},
        {"vkCreateGraphicsPipelines vkCreateRayTracingPipelinesNV vkCreateExecutionGraphPipelinesAMDX",
         create_staged},
        {"vkCreateRayTracingPipelinesKHR", defer_rays},
        {"vkDeferredOperationJoinKHR", join},
        {"vkGetDeferredOperationResultKHR", deferred_result},
        {"vkCreateShadersEXT", create_shaders},
        {"vkGetShaderModuleIdentifierEXT", identify_module},
        {"vkGetShaderModuleCreateInfoIdentifierEXT", identify_code},
        {"vkGetPipelineKeyKHR", get_key},
        {"vkCreatePipelineBinariesKHR", create_binaries},
    };
    for (size_t i = 0; i < COUNT_OF(COMMANDS); i++)
        if (words_contain(COMMANDS[i].names, name))
            return (PFN_vkVoidFunction)COMMANDS[i].function;
    return NULL;
}

static PFN_vkVoidFunction device_address(VkDevice device, const char *name)
{
    return own_command(name) ? own_command(name) : next_device_address(device, name);
}

static PFN_vkVoidFunction instance_address(VkInstance instance, const char *name)
{
    return own_command(name) ? own_command(name) : next_instance_address(instance, name);
}

VkResult vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface *pVersionStruct)
{
    pVersionStruct->pfnGetInstanceProcAddr = instance_address;
    pVersionStruct->pfnGetDeviceProcAddr = device_address;
    return VK_SUCCESS;
}
