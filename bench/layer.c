/* Plays both the loader and the driver, so that all the time spent in a call is the layer's. */
#include "bench/modules.h"

#include <dlfcn.h>
#include <string.h>
#include <vulkan/vk_layer.h>

static const void *instance_table = &instance_table, *device_table = &device_table;
static VkDevice device;
static PFN_vkCreateShaderModule create_module;
static PFN_vkDestroyShaderModule destroy_module;

static VkResult driver_create_instance(const void *info, const void *allocator, void **handle)
{
    (void)info, (void)allocator;
    *handle = &instance_table;
    return VK_SUCCESS;
}

static VkResult driver_create_device(void *physical, const void *info, const void *allocator, void **handle)
{
    (void)physical, (void)info, (void)allocator;
    *handle = &device_table;
    return VK_SUCCESS;
}

/* The handle is the address of the code that arrived. */
static VkResult driver_create_module(void *owner, const VkShaderModuleCreateInfo *info, const void *allocator,
                                     const void **handle)
{
    (void)owner, (void)allocator;
    *handle = info->pCode;
    return VK_SUCCESS;
}

static void driver_does_nothing(void)
{
}

static PFN_vkVoidFunction driver_address(void *handle, const char *name)
{
    (void)handle;
    if (strcmp(name, "vkCreateInstance") == 0)
        return (PFN_vkVoidFunction)driver_create_instance;
    if (strcmp(name, "vkCreateDevice") == 0)
        return (PFN_vkVoidFunction)driver_create_device;
    if (strcmp(name, "vkCreateShaderModule") == 0)
        return (PFN_vkVoidFunction)driver_create_module;
    return driver_does_nothing;
}

bool layer_open(const char *path)
{
    void *library = dlopen(path, RTLD_NOW);
    VkNegotiateLayerInterface layer = {.loaderLayerInterfaceVersion = 2};
    if (!library || ((PFN_vkNegotiateLoaderLayerInterfaceVersion)dlsym(
                        library, "vkNegotiateLoaderLayerInterfaceVersion"))(&layer))
        return false;

    PFN_vkGetInstanceProcAddr next = (PFN_vkGetInstanceProcAddr)driver_address;
    VkLayerInstanceCreateInfo instance_link = {
        .sType = VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO,
        .u.pLayerInfo = &(VkLayerInstanceLink){.pfnNextGetInstanceProcAddr = next}};
    VkPhysicalDeviceVulkan12Features narrow = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
                                               .shaderInt8 = VK_TRUE,
                                               .shaderFloat16 = VK_TRUE};
    VkLayerDeviceCreateInfo device_link = {
        .sType = VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO,
        .pNext = &narrow,
        .u.pLayerInfo = &(VkLayerDeviceLink){NULL, next, (PFN_vkGetDeviceProcAddr)driver_address}};
    VkPhysicalDeviceFeatures features = {
        .shaderInt16 = VK_TRUE, .shaderInt64 = VK_TRUE, .shaderFloat64 = VK_TRUE};
    VkInstance instance;
    if (((PFN_vkCreateInstance)layer.pfnGetInstanceProcAddr(NULL, "vkCreateInstance"))(
            &(VkInstanceCreateInfo){.pNext = &instance_link}, NULL, &instance) ||
        ((PFN_vkCreateDevice)layer.pfnGetInstanceProcAddr(instance, "vkCreateDevice"))(
            (VkPhysicalDevice)instance,
            &(VkDeviceCreateInfo){.pNext = &device_link, .pEnabledFeatures = &features}, NULL, &device))
        return false;
    create_module = (PFN_vkCreateShaderModule)layer.pfnGetDeviceProcAddr(device, "vkCreateShaderModule");
    destroy_module = (PFN_vkDestroyShaderModule)layer.pfnGetDeviceProcAddr(device, "vkDestroyShaderModule");
    return true;
}

bool layer_pass(const uint32_t *code, size_t size)
{
    VkShaderModule module;
    create_module(device, &(VkShaderModuleCreateInfo){.codeSize = size, .pCode = code}, NULL, &module);
    destroy_module(device, module, NULL);
    return (const void *)module != code;
}
