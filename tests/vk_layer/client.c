#include "tests/vk_layer/client.h"

#include "engine/base/file.h"
#include "engine/base/words.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

_Thread_local struct client client;

void expect(bool condition, const char *what)
{
    if (!condition) {
        fprintf(stderr, "failed: %s\n", what);
        exit(1);
    }
}

PFN_vkVoidFunction instance_command(const char *name)
{
    PFN_vkVoidFunction command = client.get_address(client.instance, name);
    expect(command, name);
    return command;
}

const void *freeze(const void *data, size_t size)
{
    void *copy = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    expect(copy != MAP_FAILED && mprotect(memcpy(copy, data, size), size, PROT_READ) == 0, "freeze");
    return copy;
}

void open_instance(uint32_t api_version)
{
    client = (struct client){.loader = dlopen("libvulkan.so.1", RTLD_NOW)};
    expect(client.loader, "open the loader");
    client.get_address = (PFN_vkGetInstanceProcAddr)dlsym(client.loader, "vkGetInstanceProcAddr");
    const VkApplicationInfo *application =
        FROZEN(VkApplicationInfo, TYPE(APPLICATION_INFO), .apiVersion = api_version);
    CHECK(VK(CreateInstance)(FROZEN(VkInstanceCreateInfo, TYPE(INSTANCE_CREATE_INFO),
                                    .pApplicationInfo = api_version ? application : NULL),
                             NULL, &client.instance));
    expect(VK(EnumeratePhysicalDevices)(client.instance, &(uint32_t){1}, &client.physical) >= 0,
           "find a device");
}

void open_device(const char *extensions, void *features)
{
    char names[16][VK_MAX_EXTENSION_NAME_SIZE];
    const char *pointers[COUNT_OF(names)];
    uint32_t count = 0;
    for_each_word (name, extensions, " ") {
        snprintf(names[count], sizeof(names[count]), "%.*s", SPAN_ARGS(name));
        pointers[count] = names[count];
        count++;
    }
    VkPhysicalDeviceFeatures core;
    VK(GetPhysicalDeviceFeatures)(client.physical, &core);
    VkDeviceQueueCreateInfo queue = {TYPE(DEVICE_QUEUE_CREATE_INFO), .queueCount = 1,
                                     .pQueuePriorities = &(float){1}};
    CHECK(VK(CreateDevice)(client.physical,
                           FROZEN(VkDeviceCreateInfo, TYPE(DEVICE_CREATE_INFO), .pNext = features,
                                  .queueCreateInfoCount = 1, .pQueueCreateInfos = &queue,
                                  .enabledExtensionCount = count, .ppEnabledExtensionNames = pointers,
                                  .pEnabledFeatures = &core),
                           NULL, &client.device));
}

void close_device(void)
{
    VK(DestroyDevice)(client.device, NULL);
}

void close_instance(void)
{
    VK(DestroyInstance)(client.instance, NULL);
    dlclose(client.loader);
}

const VkShaderModuleCreateInfo *read_code(const char *path)
{
    AUTO_TEXT struct text code = {0};
    expect(read_file(path, SIZE_MAX / 2, &code) == 0, path);
    return FROZEN(VkShaderModuleCreateInfo, TYPE(SHADER_MODULE_CREATE_INFO), .codeSize = code.length,
                  .pCode = freeze(code.data, code.length));
}

VkShaderModule make_module(const VkShaderModuleCreateInfo *code)
{
    VkShaderModule module;
    CHECK(VK(CreateShaderModule)(client.device, code, NULL, &module));
    return module;
}

VkPipelineShaderStageCreateInfo stage_of(VkShaderStageFlagBits kind, VkShaderModule module, const void *chain)
{
    return (VkPipelineShaderStageCreateInfo){TYPE(PIPELINE_SHADER_STAGE_CREATE_INFO), .pNext = chain,
                                             .stage = kind, .module = module, .pName = "main"};
}

const void *after_unknown(const void *chain)
{
    return FROZEN(VkBaseInStructure, (VkStructureType)1000999999, chain);
}

void run_way(const struct way *ways, size_t count, int argc, char **argv)
{
    expect(argc >= 3, "usage: WAY CODE.spv [ARGUMENT]");
    const struct way *way = ways;
    while (way < ways + count && strcmp(way->name, argv[1]) != 0)
        way++;
    expect(way < ways + count, argv[1]);
    way->run(read_code(argv[2]), argv[3]);
}
