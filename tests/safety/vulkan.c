#include "tests/safety/host.h"

#include <vulkan/vulkan.h>

struct session {
    VkInstance instance;
    VkDevice device;
};

struct session *session_open(void)
{
    struct session *session = malloc(sizeof(*session));
    VkInstanceCreateInfo instance = {
        .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
        .pApplicationInfo = &(VkApplicationInfo){.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                                 .apiVersion = VK_API_VERSION_1_2},
    };
    require(session && vkCreateInstance(&instance, NULL, &session->instance) == VK_SUCCESS);

    VkPhysicalDevice physical;
    uint32_t count = 1;
    require(vkEnumeratePhysicalDevices(session->instance, &count, &physical) >= VK_SUCCESS && count);
    VkDeviceCreateInfo device = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
        .queueCreateInfoCount = 1,
        .pQueueCreateInfos = &(VkDeviceQueueCreateInfo){.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                                        .queueCount = 1,
                                                        .pQueuePriorities = &(float){1}},
    };
    require(vkCreateDevice(physical, &device, NULL, &session->device) == VK_SUCCESS);
    return session;
}

void session_close(struct session *session)
{
    vkDestroyDevice(session->device, NULL);
    vkDestroyInstance(session->instance, NULL);
    free(session);
}

void session_cycle(struct session *session, struct span code, enum fate fate)
{
    VkShaderModuleCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                     .codeSize = code.length,
                                     .pCode = (const uint32_t *)(const void *)code.start};
    VkShaderModule module;
    require(vkCreateShaderModule(session->device, &info, NULL, &module) == VK_SUCCESS);
    if (fate != KEEP)
        vkDestroyShaderModule(session->device, module, NULL);
}
