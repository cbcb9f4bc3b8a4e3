#include "cli/runner/vulkan_pipeline.h"

#include <stdlib.h>
#include <string.h>

enum {
    UNIFORM_RANGE_LIMIT = 16384 /* the least that a device may offer */
};

const enum api RUNNER_API = API_VULKAN;

struct mapped_buffer {
    VkBuffer handle;
    VkDeviceMemory memory;
    void *bytes;
};

struct dispatch {
    const struct built_code *code;
    const struct launch *launch;
    struct reply *reply;
    VkDevice device;
    struct mapped_buffer *buffers;
    VkDescriptorPool descriptor_pool;
    VkDescriptorSet set;
    VkCommandPool command_pool;
    VkCommandBuffer commands;
};

/* Vulkan promises one for every buffer. */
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

static bool make_buffer(struct dispatch *dispatch, struct span content, struct mapped_buffer *buffer)
{
    VkDevice device = dispatch->device;
    struct reply *reply = dispatch->reply;
    VkBufferCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = content.length ? content.length : 1,
        .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT,
    };
    if (!succeeds(vkCreateBuffer(device, &info, NULL, &buffer->handle), "create a buffer", reply))
        return false;
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(device, buffer->handle, &needs);
    VkMemoryAllocateInfo allocation = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
        .allocationSize = needs.size,
        .memoryTypeIndex = find_host_memory(dispatch->code->device->physical, needs.memoryTypeBits),
    };
    return succeeds(vkAllocateMemory(device, &allocation, NULL, &buffer->memory), "allocate memory", reply) &&
           succeeds(vkBindBufferMemory(device, buffer->handle, buffer->memory, 0), "bind memory", reply) &&
           succeeds(vkMapMemory(device, buffer->memory, 0, info.size, 0, &buffer->bytes), "map memory",
                    reply) &&
           memcpy(buffer->bytes, content.start, content.length);
}

static bool bind_argument(struct dispatch *dispatch, uint32_t index)
{
    const struct argument *argument = &dispatch->launch->arguments[index];
    size_t size;
    if (argument->kind == ARGUMENT_LOCAL)
        return give_up(dispatch->reply, LAUNCH_FAILED, "a shader takes no local argument");
    if (descriptor_type(argument) == VK_DESCRIPTOR_TYPE_MAX_ENUM)
        return true;
    if (!argument_range(dispatch->launch, argument, &size, dispatch->reply))
        return false;
    if (argument->kind == ARGUMENT_UNIFORM && !argument->size && size > UNIFORM_RANGE_LIMIT)
        size = UNIFORM_RANGE_LIMIT;
    VkWriteDescriptorSet write = {
        .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
        .dstSet = dispatch->set,
        .dstBinding = index,
        .descriptorCount = 1,
        .descriptorType = descriptor_type(argument),
        .pBufferInfo = &(VkDescriptorBufferInfo){dispatch->buffers[argument->buffer].handle, argument->offset,
                                                 size ? size : VK_WHOLE_SIZE},
    };
    vkUpdateDescriptorSets(dispatch->device, 1, &write, 0, NULL);
    return true;
}

static bool make_descriptors(struct dispatch *dispatch)
{
    uint32_t count = (uint32_t)dispatch->launch->argument_count;
    VkDescriptorPoolCreateInfo pool_info = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
        .maxSets = 1,
        .poolSizeCount = 2,
        .pPoolSizes = (VkDescriptorPoolSize[]){{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, count + 1},
                                               {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, count + 1}},
    };
    if (!succeeds(vkCreateDescriptorPool(dispatch->device, &pool_info, NULL, &dispatch->descriptor_pool),
                  "create a pool", dispatch->reply))
        return false;
    VkDescriptorSetAllocateInfo allocation = {
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
        .descriptorPool = dispatch->descriptor_pool,
        .descriptorSetCount = 1,
        .pSetLayouts = &dispatch->code->set_layout,
    };
    bool is_made = succeeds(vkAllocateDescriptorSets(dispatch->device, &allocation, &dispatch->set),
                            "allocate descriptors", dispatch->reply);
    for (uint32_t i = 0; is_made && i < count; i++)
        is_made = bind_argument(dispatch, i);
    return is_made;
}

static bool begin_commands(struct dispatch *dispatch)
{
    VkCommandPoolCreateInfo pool_info = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
        .queueFamilyIndex = dispatch->code->device->queue_family,
    };
    if (!succeeds(vkCreateCommandPool(dispatch->device, &pool_info, NULL, &dispatch->command_pool),
                  "create a pool", dispatch->reply))
        return false;
    VkCommandBufferAllocateInfo allocation = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
        .commandPool = dispatch->command_pool,
        .commandBufferCount = 1,
    };
    VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    return succeeds(vkAllocateCommandBuffers(dispatch->device, &allocation, &dispatch->commands),
                    "allocate commands", dispatch->reply) &&
           succeeds(vkBeginCommandBuffer(dispatch->commands, &begin), "begin the commands", dispatch->reply);
}

static void record_dispatch(const struct dispatch *dispatch)
{
    const struct launch *launch = dispatch->launch;
    VkCommandBuffer commands = dispatch->commands;
    VkPipelineLayout layout = dispatch->code->layout;
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, dispatch->code->pipeline);
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0, 1, &dispatch->set, 0, NULL);
    AUTO_TEXT struct text pushed = {0};
    add_push_constants(launch, &pushed);
    if (pushed.length)
        vkCmdPushConstants(commands, layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, (uint32_t)pushed.length,
                           pushed.data);
    uint32_t groups[] = {1, 1, 1};
    for (uint32_t i = 0; i < launch->dimensions; i++)
        groups[i] = (uint32_t)(launch->global[i] / (launch->local[i] ? launch->local[i] : 1));
    vkCmdDispatch(commands, groups[0], groups[1], groups[2]);
    VkMemoryBarrier to_host = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_SHADER_WRITE_BIT,
                               VK_ACCESS_HOST_READ_BIT};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                         &to_host, 0, NULL, 0, NULL);
}

static bool finish_commands(struct dispatch *dispatch)
{
    struct reply *reply = dispatch->reply;
    VkQueue queue;
    vkGetDeviceQueue(dispatch->device, dispatch->code->device->queue_family, 0, &queue);
    VkSubmitInfo submit = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
        .commandBufferCount = 1,
        .pCommandBuffers = &dispatch->commands,
    };
    double start = runner_clock();
    bool is_done = succeeds(vkEndCommandBuffer(dispatch->commands), "end the commands", reply) &&
                   succeeds(vkQueueSubmit(queue, 1, &submit, VK_NULL_HANDLE), "start the shader", reply) &&
                   succeeds(vkQueueWaitIdle(queue), "finish the shader", reply);
    reply->run_seconds = runner_clock() - start;
    return is_done;
}

void run_kernel(struct built_code *code, const struct launch *launch, struct reply *reply)
{
    struct dispatch dispatch = {code, launch, reply, code->device->handle,
                                .buffers =
                                    runner_allocate(launch->buffer_count, sizeof(struct mapped_buffer))};
    bool is_going = !(launch->offset[0] | launch->offset[1] | launch->offset[2]) ||
                    give_up(reply, LAUNCH_FAILED, "a shader takes no offset");
    is_going = is_going && prepare_pipeline(code, launch, reply);
    for (size_t i = 0; is_going && i < launch->buffer_count; i++)
        is_going = make_buffer(&dispatch, launch->buffers[i].bytes, &dispatch.buffers[i]);
    is_going = is_going && make_descriptors(&dispatch) && begin_commands(&dispatch);
    if (is_going)
        record_dispatch(&dispatch);
    is_going = is_going && finish_commands(&dispatch);

    vkDestroyCommandPool(dispatch.device, dispatch.command_pool, NULL);
    vkDestroyDescriptorPool(dispatch.device, dispatch.descriptor_pool, NULL);
    for (size_t i = 0; i < launch->buffer_count; i++) {
        if (is_going)
            memcpy((char *)launch->buffers[i].bytes.start, dispatch.buffers[i].bytes,
                   launch->buffers[i].bytes.length);
        vkDestroyBuffer(dispatch.device, dispatch.buffers[i].handle, NULL);
        vkFreeMemory(dispatch.device, dispatch.buffers[i].memory, NULL);
    }
    free(dispatch.buffers);
}
