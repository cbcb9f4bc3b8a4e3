/* A real device, through the real loader and whatever layers that finds. */
#include "bench/modules.h"

#include <vulkan/vulkan.h>

static VkDevice device;

bool driver_open(void)
{
    VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                     .apiVersion = VK_API_VERSION_1_3};
    VkInstanceCreateInfo instance_info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                          .pApplicationInfo = &application};
    VkInstance instance;
    VkPhysicalDevice physical;
    if (vkCreateInstance(&instance_info, NULL, &instance) < 0 ||
        vkEnumeratePhysicalDevices(instance, &(uint32_t){1}, &physical) < 0)
        return false;

    /* As llama.cpp does, turn on what the device has. */
    VkPhysicalDeviceVulkan12Features newer = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES};
    VkPhysicalDeviceFeatures2 features = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &newer, {0}};
    vkGetPhysicalDeviceFeatures2(physical, &features);
    VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                     .queueCount = 1,
                                     .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo device_info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                      .pNext = &features,
                                      .queueCreateInfoCount = 1,
                                      .pQueueCreateInfos = &queue};
    return vkCreateDevice(physical, &device_info, NULL, &device) == VK_SUCCESS;
}

bool driver_pass(const uint32_t *code, size_t size)
{
    VkShaderModuleCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = size, .pCode = code};
    VkShaderModule module;
    if (vkCreateShaderModule(device, &info, NULL, &module) != VK_SUCCESS)
        return false;
    vkDestroyShaderModule(device, module, NULL);
    return true;
}
