/* The Vulkan layer's place in the loader's chains: instances, devices and the look-up of commands. */
#include "engine/core/events.h"
#include "engine/core/process.h"
#include "engine/core/program.h"
#include "vk_layer/batch.h"
#include "vk_layer/hooks.h"
#include "vk_layer/modules.h"

#include <string.h>
#include <vulkan/vk_layer.h>

EXPORT VkResult vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface *pVersionStruct);

static const char PROPERTIES_2[] = VK_KHR_GET_PHYSICAL_DEVICE_PROPERTIES_2_EXTENSION_NAME;

/* The loader's node that leads to the next layer. Each layer moves it on, so it is ours to write to. */
static void *find_link(const void *chain, VkStructureType type)
{
    const VkLayerInstanceCreateInfo *node = chain; /* a device's node starts alike */
    while (node && !(node->sType == type && node->function == VK_LAYER_LINK_INFO))
        node = node->pNext;
    return (void *)node;
}

static uint32_t api_version_of(const VkInstanceCreateInfo *info)
{
    return info->pApplicationInfo ? info->pApplicationInfo->apiVersion : VK_API_VERSION_1_0;
}

/* A Vulkan 1.0 instance can name its driver only through an extension. The loader passes that on only to
 * drivers that have it. Returns the longer list, to free. */
static const char **add_properties_2(VkInstanceCreateInfo *info)
{
    uint32_t count = info->enabledExtensionCount;
    for (uint32_t i = 0; i < count; i++)
        if (strcmp(info->ppEnabledExtensionNames[i], PROPERTIES_2) == 0)
            return NULL;
    const char **names = malloc((count + 1) * sizeof(*names));
    if (!names) {
        warn_out_of_memory();
        return NULL;
    }
    for (uint32_t i = 0; i < count; i++)
        names[i] = info->ppEnabledExtensionNames[i];
    names[count] = PROPERTIES_2;
    info->ppEnabledExtensionNames = names;
    info->enabledExtensionCount++;
    return names;
}

static VkResult create_instance(const VkInstanceCreateInfo *given, const VkAllocationCallbacks *allocator,
                                VkInstance *handle)
{
    VkLayerInstanceCreateInfo *link = find_link(given->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO);
    if (!link)
        return VK_ERROR_INITIALIZATION_FAILED;
    struct vulkan_instance *instance = record_new();
    if (!instance)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    PFN_vkGetInstanceProcAddr next = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
    link->u.pLayerInfo = link->u.pLayerInfo->pNext;

    VkInstanceCreateInfo info = *given;
    bool is_1_0 = api_version_of(&info) < VK_API_VERSION_1_1;
    const char **extensions = is_1_0 ? add_properties_2(&info) : NULL;
    VkResult result = ((PFN_vkCreateInstance)next(NULL, "vkCreateInstance"))(&info, allocator, handle);
    free(extensions);
    if (result != VK_SUCCESS) {
        record_free(instance);
        return result;
    }

    instance->handle = *handle;
    instance->get_address = next;
    instance->destroy = (PFN_vkDestroyInstance)next(*handle, "vkDestroyInstance");
    instance->queries = (struct vulkan_queries){
        api_version_of(&info),
        (PFN_vkGetPhysicalDeviceProperties)next(*handle, "vkGetPhysicalDeviceProperties"),
        (PFN_vkGetPhysicalDeviceProperties2)next(*handle, is_1_0 ? "vkGetPhysicalDeviceProperties2KHR"
                                                                 : "vkGetPhysicalDeviceProperties2"),
    };
    instance->switch_queries = (struct switch_queries){
        (PFN_vkEnumerateDeviceExtensionProperties)next(*handle, "vkEnumerateDeviceExtensionProperties"),
        (PFN_vkGetPhysicalDeviceFeatures2)next(*handle, is_1_0 ? "vkGetPhysicalDeviceFeatures2KHR"
                                                               : "vkGetPhysicalDeviceFeatures2"),
    };
    records_add(&instance->record, *handle);
    return VK_SUCCESS;
}

static void destroy_instance(VkInstance handle, const VkAllocationCallbacks *allocator)
{
    struct vulkan_instance *instance = records_take(handle);
    if (instance)
        instance->destroy(handle, allocator);
    record_free(instance);
}

static void take_plan(struct vulkan_device *device, const struct plan *plan)
{
    if (!plan || !plans_need_code(&(struct plan_list){&plan, 1, 1}))
        return;
    device->plan = plan;
#define FIND_NEXT(name) device->next.name = (PFN_vk##name)device->get_address(device->handle, "vk" #name);
    VULKAN_COMMANDS(FIND_NEXT)
}

static VkResult create_device(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                              const VkAllocationCallbacks *allocator, VkDevice *handle)
{
    const struct vulkan_instance *instance = records_find(physical);
    VkLayerDeviceCreateInfo *link = find_link(info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
    if (!instance || !link)
        return VK_ERROR_INITIALIZATION_FAILED;
    struct vulkan_device *device = record_new();
    if (!device)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    const VkLayerDeviceLink *next = link->u.pLayerInfo;
    link->u.pLayerInfo = next->pNext;

    PFN_vkCreateDevice create =
        (PFN_vkCreateDevice)next->pfnNextGetInstanceProcAddr(instance->handle, "vkCreateDevice");
    struct device description;
    vulkan_describe(&instance->queries, physical, info, &description);
    const struct plan *plan = process_plan(&description);
    VkDeviceCreateInfo switched = *info;
    bool is_switched =
        plan && switches_add(&device->switches, plan, &instance->switch_queries, physical, &switched);
    VkDevice loader_device = *handle;
    VkResult result = create(physical, &switched, allocator, handle);
    if (result != VK_SUCCESS && is_switched) {
        switches_take_back(&device->switches, result);
        /* The layers below have moved the link on, and the loader passes itself a pointer in `handle`. */
        link->u.pLayerInfo = next->pNext;
        *handle = loader_device;
        result = create(physical, info, allocator, handle);
    }
    if (result != VK_SUCCESS) {
        switches_free(&device->switches);
        record_free(device);
        return result;
    }

    device->handle = *handle;
    device->get_address = next->pfnNextGetDeviceProcAddr;
    device->destroy = (PFN_vkDestroyDevice)device->get_address(*handle, "vkDestroyDevice");
    take_plan(device, plan);
    records_add(&device->record, *handle);
    return VK_SUCCESS;
}

static void destroy_device(VkDevice handle, const VkAllocationCallbacks *allocator)
{
    struct vulkan_device *device = records_take(handle);
    if (!device)
        return;
    batch_free_deferred(device);
    modules_forget(device);
    device->destroy(handle, allocator);
    switches_free(&device->switches);
    record_free(device);
}

#define RETURN_IF_NAMED(command, function) \
    if (strcmp(name, command) == 0)        \
        return (PFN_vkVoidFunction)(function);

static PFN_vkVoidFunction get_device_address(VkDevice handle, const char *name)
{
    RETURN_IF_NAMED("vkGetDeviceProcAddr", get_device_address)
    RETURN_IF_NAMED("vkDestroyDevice", destroy_device)
    const struct vulkan_device *device = records_find(handle);
    PFN_vkVoidFunction next = device ? device->get_address(handle, name) : NULL;
    if (next && device->plan) {
#define RETURN_HOOK(command) RETURN_IF_NAMED("vk" #command, hook_##command)
        VULKAN_HOOKS(RETURN_HOOK)
    }
    return next;
}

/* For a device's command the loader hands out its own stub, which goes through the device's table. */
static PFN_vkVoidFunction get_instance_address(VkInstance handle, const char *name)
{
    RETURN_IF_NAMED("vkGetInstanceProcAddr", get_instance_address)
    RETURN_IF_NAMED("vkCreateInstance", create_instance)
    RETURN_IF_NAMED("vkDestroyInstance", destroy_instance)
    RETURN_IF_NAMED("vkCreateDevice", create_device)
    RETURN_IF_NAMED("vkGetDeviceProcAddr", get_device_address)
    const struct vulkan_instance *instance = records_find(handle);
    PFN_vkVoidFunction next = instance ? instance->get_address(handle, name) : NULL;
    if (next && instance->queries.get_properties2) {
        RETURN_IF_NAMED("vkGetPhysicalDeviceProperties2", hook_GetPhysicalDeviceProperties2)
        RETURN_IF_NAMED("vkGetPhysicalDeviceProperties2KHR", hook_GetPhysicalDeviceProperties2)
    }
    return next;
}

VkResult vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface *pVersionStruct)
{
    if (pVersionStruct->loaderLayerInterfaceVersion < 2)
        return VK_ERROR_INITIALIZATION_FAILED;
    pVersionStruct->loaderLayerInterfaceVersion = 2;
    pVersionStruct->pfnGetInstanceProcAddr = get_instance_address;
    pVersionStruct->pfnGetDeviceProcAddr = get_device_address;
    pVersionStruct->pfnGetPhysicalDeviceProcAddr = NULL;
    event_loaded("vulkan-layer", __builtin_return_address(0));
    return VK_SUCCESS;
}
