#include "vk_layer/saved.h"

#include "engine/core/process.h"
#include "vk_layer/chain.h"
#include "vk_layer/hooks.h"
#include "vk_layer/stages.h"

/* A sum, because two copies of the layer would undo each other's exclusive or. */
static void add_hash(uint8_t *bytes, size_t size, uint64_t hash, int sign)
{
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)(bytes[i] + sign * (uint8_t)(hash >> i % 8 * 8));
}

void saved_mask(uint8_t *bytes, size_t size, uint64_t hash)
{
    add_hash(bytes, size, hash, 1);
}

void saved_unmask(uint8_t *bytes, size_t size, uint64_t hash)
{
    add_hash(bytes, size, hash, -1);
}

void hook_GetPhysicalDeviceProperties2(VkPhysicalDevice physical, VkPhysicalDeviceProperties2 *properties)
{
    const struct vulkan_instance *instance = records_find(physical);
    instance->queries.get_properties2(physical, properties);
    VkPhysicalDeviceShaderModuleIdentifierPropertiesEXT *identifiers = (void *)chain_find(
        properties, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_MODULE_IDENTIFIER_PROPERTIES_EXT);
    VkPhysicalDeviceShaderObjectPropertiesEXT *objects =
        (void *)chain_find(properties, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_OBJECT_PROPERTIES_EXT);
    if (!identifiers && !objects)
        return;

    /* The program has yet to choose its features. With none, every quirk that could match does. */
    struct device description;
    vulkan_describe(&instance->queries, physical, &(VkDeviceCreateInfo){0}, &description);
    const struct plan *plan = process_plan(&description);
    if (plan && identifiers)
        saved_mask(identifiers->shaderModuleIdentifierAlgorithmUUID, VK_UUID_SIZE, plan->hash);
    if (plan && objects)
        saved_mask(objects->shaderBinaryUUID, VK_UUID_SIZE, plan->hash);
}

void hook_GetShaderModuleIdentifierEXT(VkDevice handle, VkShaderModule module,
                                       VkShaderModuleIdentifierEXT *identifier)
{
    const struct vulkan_device *device = records_find(handle);
    device->next.GetShaderModuleIdentifierEXT(handle, module, identifier);
    saved_mask(identifier->identifier, identifier->identifierSize, device->plan->hash);
}

void hook_GetShaderModuleCreateInfoIdentifierEXT(VkDevice handle, const VkShaderModuleCreateInfo *info,
                                                 VkShaderModuleIdentifierEXT *identifier)
{
    struct edit edit = {.device = records_find(handle)};
    VkShaderModuleCreateInfo mended = *info;
    edit_code(&edit, &mended.pCode, &mended.codeSize);
    edit.device->next.GetShaderModuleCreateInfoIdentifierEXT(handle, &mended, identifier);
    saved_mask(identifier->identifier, identifier->identifierSize, edit.device->plan->hash);
    edit_free(&edit);
}

/* The driver must be asked about the pipeline that it would be given. `info` may be NULL. */
static const VkPipelineCreateInfoKHR *edit_question(struct edit *edit, const VkPipelineCreateInfoKHR *info)
{
    const void *chain = info ? info->pNext : NULL;
    void *pipeline = chain ? chain_copy_through(&edit->arena, &chain, chain) : NULL;
    VkPipelineCreateInfoKHR *copy = pipeline ? arena_copy(&edit->arena, info, sizeof(*info)) : NULL;
    if (!copy)
        return info;
    edit_pipeline(edit, pipeline);
    copy->pNext = pipeline;
    return copy;
}

VkResult hook_GetPipelineKeyKHR(VkDevice handle, const VkPipelineCreateInfoKHR *info,
                                VkPipelineBinaryKeyKHR *key)
{
    struct edit edit = {.device = records_find(handle)};
    VkResult result = edit.device->next.GetPipelineKeyKHR(handle, edit_question(&edit, info), key);
    if (result == VK_SUCCESS)
        saved_mask(key->key, key->keySize, edit.device->plan->hash);
    edit_free(&edit);
    return result;
}

/* With a create-info, this looks in the driver's own cache. */
VkResult hook_CreatePipelineBinariesKHR(VkDevice handle, const VkPipelineBinaryCreateInfoKHR *info,
                                        const VkAllocationCallbacks *allocator,
                                        VkPipelineBinaryHandlesInfoKHR *binaries)
{
    struct edit edit = {.device = records_find(handle)};
    VkPipelineBinaryCreateInfoKHR copy = *info;
    copy.pPipelineCreateInfo = edit_question(&edit, info->pPipelineCreateInfo);
    VkResult result = edit.device->next.CreatePipelineBinariesKHR(handle, &copy, allocator, binaries);
    edit_free(&edit);
    return result;
}
