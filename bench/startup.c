/* Prints the nanoseconds from before vkCreateInstance to after vkCreateDevice. */
#include "bench/clock.h"

#include <unistd.h>
#include <vulkan/vulkan.h>

int main(void)
{
    VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                     .apiVersion = VK_API_VERSION_1_3};
    VkInstanceCreateInfo instance_info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                          .pApplicationInfo = &application};
    VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                     .queueCount = 1,
                                     .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo device_info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                      .queueCreateInfoCount = 1,
                                      .pQueueCreateInfos = &queue,
                                      .pEnabledFeatures =
                                          &(VkPhysicalDeviceFeatures){.shaderInt64 = VK_TRUE}};
    VkInstance instance;
    VkPhysicalDevice physical;
    VkDevice device;

    uint64_t start = nanoseconds(CLOCK_THREAD_CPUTIME_ID);
    if (vkCreateInstance(&instance_info, NULL, &instance) < 0 ||
        vkEnumeratePhysicalDevices(instance, &(uint32_t){1}, &physical) < 0 ||
        vkCreateDevice(physical, &device_info, NULL, &device) < 0)
        return 1;
    printf("%llu\n", (unsigned long long)(nanoseconds(CLOCK_THREAD_CPUTIME_ID) - start));
    fflush(stdout);
    _exit(0);
}
