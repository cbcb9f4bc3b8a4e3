#include "tests/vk_layer/work.h"

#include <stdio.h>

enum {
    BUFFER_SIZE = 4096
};

/* Lavapipe has one memory type, which serves for everything. */
static void make_buffer(struct work *work, bool is_for_rays)
{
    VkBufferUsageFlags table =
        VK_BUFFER_USAGE_SHADER_BINDING_TABLE_BIT_KHR | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
    VkBufferCreateInfo buffer = {TYPE(BUFFER_CREATE_INFO), .size = BUFFER_SIZE,
                                 .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | (is_for_rays ? table : 0)};
    VkMemoryAllocateFlagsInfo flags = {TYPE(MEMORY_ALLOCATE_FLAGS_INFO),
                                       .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    VkMemoryAllocateInfo memory = {TYPE(MEMORY_ALLOCATE_INFO), .pNext = is_for_rays ? &flags : NULL,
                                   .allocationSize = BUFFER_SIZE};
    CHECK(VK(CreateBuffer)(client.device, &buffer, NULL, &work->buffer));
    CHECK(VK(AllocateMemory)(client.device, &memory, NULL, &work->memory));
    CHECK(VK(BindBufferMemory)(client.device, work->buffer, work->memory, 0));
    CHECK(VK(MapMemory)(client.device, work->memory, 0, BUFFER_SIZE, 0, (void **)&work->words));
    work->words[0] = work->words[1] = work->words[2] = -5;
}

static void make_set(struct work *work)
{
    VkDescriptorSetLayoutBinding binding = {0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_ALL,
                                            NULL};
    VkDescriptorSetLayoutCreateInfo set_layout = {TYPE(DESCRIPTOR_SET_LAYOUT_CREATE_INFO), .bindingCount = 1,
                                                  .pBindings = &binding};
    VkPipelineLayoutCreateInfo layout = {TYPE(PIPELINE_LAYOUT_CREATE_INFO), .setLayoutCount = 1,
                                         .pSetLayouts = &work->set_layout};
    VkDescriptorPoolCreateInfo pool = {TYPE(DESCRIPTOR_POOL_CREATE_INFO), .maxSets = 1, .poolSizeCount = 1,
                                       .pPoolSizes = &(VkDescriptorPoolSize){binding.descriptorType, 1}};
    CHECK(VK(CreateDescriptorSetLayout)(client.device, &set_layout, NULL, &work->set_layout));
    CHECK(VK(CreatePipelineLayout)(client.device, &layout, NULL, &work->layout));
    CHECK(VK(CreateDescriptorPool)(client.device, &pool, NULL, &work->pool));

    VkDescriptorSetAllocateInfo set = {TYPE(DESCRIPTOR_SET_ALLOCATE_INFO), .descriptorPool = work->pool,
                                       .descriptorSetCount = 1, .pSetLayouts = &work->set_layout};
    CHECK(VK(AllocateDescriptorSets)(client.device, &set, &work->set));
    VkWriteDescriptorSet write = {TYPE(WRITE_DESCRIPTOR_SET), .dstSet = work->set, .descriptorCount = 1,
                                  .descriptorType = binding.descriptorType,
                                  .pBufferInfo = &(VkDescriptorBufferInfo){work->buffer, 0, BUFFER_SIZE}};
    VK(UpdateDescriptorSets)(client.device, 1, &write, 0, NULL);
}

struct work work_begin(VkPipelineBindPoint bind_point)
{
    struct work work;
    make_buffer(&work, bind_point == VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR);
    make_set(&work);
    CHECK(VK(CreateCommandPool)(client.device, &(VkCommandPoolCreateInfo){TYPE(COMMAND_POOL_CREATE_INFO)},
                                NULL, &work.command_pool));
    VkCommandBufferAllocateInfo commands = {TYPE(COMMAND_BUFFER_ALLOCATE_INFO),
                                            .commandPool = work.command_pool, .commandBufferCount = 1};
    CHECK(VK(AllocateCommandBuffers)(client.device, &commands, &work.commands));
    CHECK(
        VK(BeginCommandBuffer)(work.commands, &(VkCommandBufferBeginInfo){TYPE(COMMAND_BUFFER_BEGIN_INFO)}));
    VK(CmdBindDescriptorSets)(work.commands, bind_point, work.layout, 0, 1, &work.set, 0, NULL);
    return work;
}

void work_end(const struct work *work)
{
    VkQueue queue;
    VkSubmitInfo submit = {TYPE(SUBMIT_INFO), .commandBufferCount = 1, .pCommandBuffers = &work->commands};
    VK(GetDeviceQueue)(client.device, 0, 0, &queue);
    CHECK(VK(EndCommandBuffer)(work->commands));
    CHECK(VK(QueueSubmit)(queue, 1, &submit, VK_NULL_HANDLE));
    CHECK(VK(QueueWaitIdle)(queue));
    printf("%d %d %d\n", work->words[0], work->words[1], work->words[2]);

    VK(DestroyCommandPool)(client.device, work->command_pool, NULL);
    VK(DestroyDescriptorPool)(client.device, work->pool, NULL);
    VK(DestroyPipelineLayout)(client.device, work->layout, NULL);
    VK(DestroyDescriptorSetLayout)(client.device, work->set_layout, NULL);
    VK(DestroyBuffer)(client.device, work->buffer, NULL);
    VK(FreeMemory)(client.device, work->memory, NULL);
}
