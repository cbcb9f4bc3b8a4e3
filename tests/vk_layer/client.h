/* What the Vulkan test programs share. They open the loader themselves, so that they can close it again. */
#pragma once

#include "engine/base/macros.h"
#include "vk_layer/api.h"

#include <stdbool.h>

struct client {
    void *loader;
    PFN_vkGetInstanceProcAddr get_address;
    VkInstance instance;
    VkPhysicalDevice physical;
    VkDevice device;
};

extern _Thread_local struct client client;

/* Commands come from the instance, and so through the loader's stubs, as for a program that links it. */
#define VK(name) ((PFN_vk##name)instance_command("vk" #name))
#define DEVICE_VK(name) ((PFN_vk##name)VK(GetDeviceProcAddr)(client.device, "vk" #name))
#define TYPE(name) .sType = (VkStructureType)VK_STRUCTURE_TYPE_##name
/* A copy in read-only memory, so that a layer that writes to it crashes. */
#define FROZEN(type, ...) ((const type *)freeze(&(type){__VA_ARGS__}, sizeof(type)))
#define CHECK(call) expect((call) == VK_SUCCESS, #call)

void expect(bool condition, const char *what);
PFN_vkVoidFunction instance_command(const char *name);
const void *freeze(const void *data, size_t size);

void open_instance(uint32_t api_version);
/* `extensions` is a list of words. Every core feature is on, and those in `features`. */
void open_device(const char *extensions, void *features);
void close_device(void);
void close_instance(void);

const VkShaderModuleCreateInfo *read_code(const char *path);
VkShaderModule make_module(const VkShaderModuleCreateInfo *code);
VkPipelineShaderStageCreateInfo stage_of(VkShaderStageFlagBits kind, VkShaderModule module,
                                         const void *chain);
/* Puts a structure that no header knows at the start of a chain. */
const void *after_unknown(const void *chain);

struct way {
    const char *name;
    void (*run)(const VkShaderModuleCreateInfo *code, const char *argument);
};

/* Takes the command line WAY CODE.spv [ARGUMENT]. */
void run_way(const struct way *ways, size_t count, int argc, char **argv);
