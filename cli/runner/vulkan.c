#include "cli/runner/runner.h"
#include "cli/runner/vulkan_device.h"

#include <string.h>

/* A shader has a storage buffer at binding 0, and may read the same bytes as a uniform buffer at binding 1.
 */
static const VkDescriptorSetLayoutBinding BINDINGS[] = {
    {0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT, NULL},
    {1, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT, NULL},
};

enum {
    UNIFORM_RANGE_LIMIT = 16384 /* the least that a device may offer */
};

static uint32_t find_host_memory(VkPhysicalDevice physical, uint32_t allowed)
{
    const VkMemoryPropertyFlags wanted =
        VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    VkPhysicalDeviceMemoryProperties memory;
    vkGetPhysicalDeviceMemoryProperties(physical, &memory);
    for (uint32_t i = 0; i < memory.memoryTypeCount; i++)
        if ((allowed >> i & 1) && (memory.memoryTypes[i].propertyFlags & wanted) == wanted)
            return i;
    fail(RUNNER_FAILED, "the device has no memory that the host can map");
}

static VkBuffer make_buffer(const struct vulkan_device *device, size_t size, void **mapped)
{
    VkBuffer buffer;
    VkBufferCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = size,
        .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT,
    };
    check(vkCreateBuffer(device->handle, &info, NULL, &buffer), "create the buffer");
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(device->handle, buffer, &needs);
    VkMemoryAllocateInfo allocation = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
        .allocationSize = needs.size,
        .memoryTypeIndex = find_host_memory(device->physical, needs.memoryTypeBits),
    };
    VkDeviceMemory memory;
    check(vkAllocateMemory(device->handle, &allocation, NULL, &memory), "allocate memory");
    check(vkBindBufferMemory(device->handle, buffer, memory, 0), "bind memory");
    check(vkMapMemory(device->handle, memory, 0, size, 0, mapped), "map memory");
    return buffer;
}

static VkDescriptorSet make_descriptors(VkDevice device, VkBuffer buffer, size_t size,
                                        VkPipelineLayout *layout)
{
    VkDescriptorSetLayout set_layout;
    VkDescriptorSetLayoutCreateInfo set_info = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
        .bindingCount = COUNT_OF(BINDINGS),
        .pBindings = BINDINGS,
    };
    check(vkCreateDescriptorSetLayout(device, &set_info, NULL, &set_layout), "create a set layout");
    VkPipelineLayoutCreateInfo layout_info = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
        .setLayoutCount = 1,
        .pSetLayouts = &set_layout,
    };
    check(vkCreatePipelineLayout(device, &layout_info, NULL, layout), "create a pipeline layout");

    VkDescriptorPoolCreateInfo pool_info = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
        .maxSets = 1,
        .poolSizeCount = COUNT_OF(BINDINGS),
        .pPoolSizes =
            (VkDescriptorPoolSize[]){{BINDINGS[0].descriptorType, 1}, {BINDINGS[1].descriptorType, 1}},
    };
    VkDescriptorSetAllocateInfo allocation = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
        .descriptorSetCount = 1,
        .pSetLayouts = &set_layout,
    };
    check(vkCreateDescriptorPool(device, &pool_info, NULL, &allocation.descriptorPool), "create a pool");
    VkDescriptorSet set;
    check(vkAllocateDescriptorSets(device, &allocation, &set), "allocate descriptors");

    const size_t ranges[] = {size, size < UNIFORM_RANGE_LIMIT ? size : UNIFORM_RANGE_LIMIT};
    for (uint32_t i = 0; i < COUNT_OF(BINDINGS); i++) {
        VkWriteDescriptorSet write = {
            .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
            .dstSet = set,
            .dstBinding = i,
            .descriptorCount = 1,
            .descriptorType = BINDINGS[i].descriptorType,
            .pBufferInfo = &(VkDescriptorBufferInfo){buffer, 0, ranges[i]},
        };
        vkUpdateDescriptorSets(device, 1, &write, 0, NULL);
    }
    return set;
}

static VkPipeline make_pipeline(VkDevice device, const struct text *code, VkPipelineLayout layout)
{
    VkShaderModuleCreateInfo module_info = {
        .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
        .codeSize = code->length,
        .pCode = (const uint32_t *)(const void *)code->data,
    };
    VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .pName = "main"},
        .layout = layout,
    };
    VkPipeline pipeline = VK_NULL_HANDLE;
    VkResult result = vkCreateShaderModule(device, &module_info, NULL, &info.stage.module);
    if (result == VK_SUCCESS)
        result = vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline);
    if (result != VK_SUCCESS)
        fail(RUNNER_CODE_REFUSED, "cannot build the shader: Vulkan error %d", result);
    return pipeline;
}

static VkCommandBuffer begin_commands(const struct vulkan_device *device)
{
    VkCommandPoolCreateInfo pool_info = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
        .queueFamilyIndex = device->queue_family,
    };
    VkCommandBufferAllocateInfo allocation = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
        .commandBufferCount = 1,
    };
    VkCommandBuffer commands;
    check(vkCreateCommandPool(device->handle, &pool_info, NULL, &allocation.commandPool), "create a pool");
    check(vkAllocateCommandBuffers(device->handle, &allocation, &commands), "allocate commands");
    VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    check(vkBeginCommandBuffer(commands, &begin), "begin the commands");
    return commands;
}

static void finish_commands(const struct vulkan_device *device, VkCommandBuffer commands)
{
    VkMemoryBarrier to_host = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_SHADER_WRITE_BIT,
                               VK_ACCESS_HOST_READ_BIT};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                         &to_host, 0, NULL, 0, NULL);
    check(vkEndCommandBuffer(commands), "end the commands");
    VkQueue queue;
    vkGetDeviceQueue(device->handle, device->queue_family, 0, &queue);
    VkSubmitInfo submit = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
        .commandBufferCount = 1,
        .pCommandBuffers = &commands,
    };
    check(vkQueueSubmit(queue, 1, &submit, VK_NULL_HANDLE), "start the shader");
    check(vkQueueWaitIdle(queue), "finish the shader");
}

void run_kernel(struct launch *launch)
{
    struct vulkan_device device = open_device(launch->device, launch->without);
    struct text *data = &launch->buffer;
    void *mapped;
    VkBuffer buffer = make_buffer(&device, data->length, &mapped);
    memcpy(mapped, data->data, data->length);
    VkPipelineLayout layout;
    VkDescriptorSet set = make_descriptors(device.handle, buffer, data->length, &layout);
    VkPipeline pipeline = make_pipeline(device.handle, &launch->code, layout);

    VkCommandBuffer commands = begin_commands(&device);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0, 1, &set, 0, NULL);
    vkCmdDispatch(commands, launch->groups, 1, 1);
    finish_commands(&device, commands);
    memcpy(data->data, mapped, data->length);
}
