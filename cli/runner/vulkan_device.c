#include "cli/runner/vulkan_device.h"

#include "engine/base/list.h"
#include "vk_layer/describe.h"

#include <string.h>

enum {
    DEVICE_LIMIT = 256,
    EXTENSION_LIMIT = 1024,
    QUEUE_FAMILY_LIMIT = 32,
};

static const char *const WANTED_EXTENSIONS[] = {
    VK_EXT_SHADER_ATOMIC_FLOAT_EXTENSION_NAME, VK_EXT_SHADER_SUBGROUP_BALLOT_EXTENSION_NAME,
    VK_EXT_SHADER_SUBGROUP_VOTE_EXTENSION_NAME, COOPERATIVE_MATRIX_EXTENSION, /* last, to be left out */
};

/* Its parts point at each other, so it cannot be copied. */
struct request {
    VkDeviceCreateInfo info;
    VkPhysicalDeviceFeatures2 core;
    VkPhysicalDeviceVulkan11Features version_11;
    VkPhysicalDeviceVulkan12Features version_12;
    VkPhysicalDeviceVulkan13Features version_13;
    VkPhysicalDeviceShaderAtomicFloatFeaturesEXT float_atomics;
    struct cooperative_matrix_features matrices;
    const char *extensions[COUNT_OF(WANTED_EXTENSIONS)];
};

bool succeeds(VkResult result, const char *what, struct reply *reply)
{
    return result == VK_SUCCESS || give_up(reply, LAUNCH_FAILED, "cannot %s: Vulkan error %d", what, result);
}

static uint32_t find_devices(VkPhysicalDevice devices[DEVICE_LIMIT])
{
    VkApplicationInfo application = {
        .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
        .pApplicationName = "spvmend",
        .apiVersion = VK_API_VERSION_1_3,
    };
    VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                 .pApplicationInfo = &application};
    VkInstance instance;
    uint32_t count = DEVICE_LIMIT;
    bool is_found = vkCreateInstance(&info, NULL, &instance) == VK_SUCCESS &&
                    vkEnumeratePhysicalDevices(instance, &count, devices) >= VK_SUCCESS;
    return is_found ? count : 0;
}

static void chain(struct request *request, void *node, VkStructureType type)
{
    *(VkBaseOutStructure *)node = (VkBaseOutStructure){type, request->core.pNext};
    request->core.pNext = node;
}

static bool is_requested(const struct request *request, const char *extension)
{
    for (uint32_t i = 0; i < request->info.enabledExtensionCount; i++)
        if (strcmp(request->extensions[i], extension) == 0)
            return true;
    return false;
}

static void request_extensions(struct request *request, VkPhysicalDevice physical, uint32_t without)
{
    static VkExtensionProperties offered[EXTENSION_LIMIT];
    uint32_t count = EXTENSION_LIMIT;
    if (vkEnumerateDeviceExtensionProperties(physical, NULL, &count, offered) < VK_SUCCESS)
        return;
    size_t wanted = COUNT_OF(WANTED_EXTENSIONS) - (without & SPV_FEATURE_COOPERATIVE_MATRIX ? 1 : 0);
    for (size_t i = 0; i < wanted; i++)
        for (uint32_t j = 0; j < count; j++)
            if (strcmp(offered[j].extensionName, WANTED_EXTENSIONS[i]) == 0)
                request->extensions[request->info.enabledExtensionCount++] = WANTED_EXTENSIONS[i];
    if (is_requested(request, VK_EXT_SHADER_ATOMIC_FLOAT_EXTENSION_NAME))
        chain(request, &request->float_atomics,
              VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_FEATURES_EXT);
    if (is_requested(request, COOPERATIVE_MATRIX_EXTENSION))
        chain(request, &request->matrices, (VkStructureType)COOPERATIVE_MATRIX_FEATURES);
}

static void request_features(struct request *request, VkPhysicalDevice physical, uint32_t without)
{
    *request = (struct request){
        .info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                 .pNext = &request->core,
                 .ppEnabledExtensionNames = request->extensions},
        .core = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2},
    };
    VkPhysicalDeviceProperties properties;
    vkGetPhysicalDeviceProperties(physical, &properties);
    if (properties.apiVersion >= VK_API_VERSION_1_2) {
        chain(request, &request->version_11, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES);
        chain(request, &request->version_12, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
    }
    if (properties.apiVersion >= VK_API_VERSION_1_3)
        chain(request, &request->version_13, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES);
    request_extensions(request, physical, without);
    vkGetPhysicalDeviceFeatures2(physical, &request->core);

    /* Robustness changes the code that a driver makes, and compute programs seldom ask for it. */
    request->core.features.robustBufferAccess = request->version_13.robustImageAccess = VK_FALSE;
    request->matrices.cooperativeMatrixRobustBufferAccess = VK_FALSE;
    request->core.features.shaderInt16 &= !(without & SPV_FEATURE_INT16);
    request->core.features.shaderInt64 &= !(without & SPV_FEATURE_INT64);
    request->core.features.shaderFloat64 &= !(without & SPV_FEATURE_FLOAT64);
    request->version_12.shaderInt8 &= !(without & SPV_FEATURE_INT8);
    request->version_12.shaderFloat16 &= !(without & SPV_FEATURE_FLOAT16);
    if (without & SPV_FEATURE_DEVICE_POINTERS)
        request->version_12.bufferDeviceAddress = VK_FALSE;
    if (without & (SPV_FEATURE_INT64 | SPV_FEATURE_INT64_ATOMICS))
        request->version_12.shaderBufferInt64Atomics = request->version_12.shaderSharedInt64Atomics =
            VK_FALSE;
}

void list_devices(struct text *records)
{
    const struct vulkan_queries vk = {VK_API_VERSION_1_3, vkGetPhysicalDeviceProperties,
                                      vkGetPhysicalDeviceProperties2};
    add_loader_record(records, (const void *)vkCreateInstance);
    VkPhysicalDevice devices[DEVICE_LIMIT];
    for (uint32_t i = 0, count = find_devices(devices); i < count; i++) {
        struct request request;
        struct device device;
        request_features(&request, devices[i], 0);
        vulkan_describe(&vk, devices[i], &request.info, &device);
        add_device_record(records, i, &device);
    }
}

static uint32_t find_compute_family(VkPhysicalDevice physical)
{
    VkQueueFamilyProperties families[QUEUE_FAMILY_LIMIT];
    uint32_t count = QUEUE_FAMILY_LIMIT;
    vkGetPhysicalDeviceQueueFamilyProperties(physical, &count, families);
    for (uint32_t i = 0; i < count; i++)
        if (families[i].queueFlags & VK_QUEUE_COMPUTE_BIT)
            return i;
    return VK_QUEUE_FAMILY_IGNORED;
}

static bool create_device(uint32_t index, uint32_t without, struct vulkan_device *device, struct reply *reply)
{
    VkPhysicalDevice devices[DEVICE_LIMIT];
    if (index >= find_devices(devices))
        return give_up(reply, LAUNCH_FAILED, "there is no Vulkan device %u", index);
    *device = (struct vulkan_device){devices[index], .queue_family = find_compute_family(devices[index])};
    if (device->queue_family == VK_QUEUE_FAMILY_IGNORED)
        return give_up(reply, LAUNCH_FAILED, "the device has no compute queue");

    struct request request;
    request_features(&request, device->physical, without);
    request.info.queueCreateInfoCount = 1;
    request.info.pQueueCreateInfos = &(VkDeviceQueueCreateInfo){
        .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
        .queueFamilyIndex = device->queue_family,
        .queueCount = 1,
        .pQueuePriorities = &(float){1},
    };
    return succeeds(vkCreateDevice(device->physical, &request.info, NULL, &device->handle),
                    "create the device", reply);
}

const struct vulkan_device *open_device(uint32_t index, uint32_t without, struct reply *reply)
{
    static LIST(struct opened {
        uint32_t without;
        struct vulkan_device *device;
    }) all;
    list_for_each (opened, all)
        if (opened->without == without)
            return opened->device;
    struct vulkan_device *device = runner_allocate(1, sizeof(*device));
    if (create_device(index, without, device, reply) &&
        (list_push(all, (struct opened){without, device}) || give_up(reply, LAUNCH_FAILED, "out of memory")))
        return device;
    free(device);
    return NULL;
}
