/* The commands that create pipelines. */
#include "vk_layer/batch.h"
#include "vk_layer/hooks.h"
#include "vk_layer/stages.h"

static void destroy_pipeline(const struct creation *c, uint32_t index)
{
    c->device->next.DestroyPipeline(c->device->handle, ((VkPipeline *)c->objects)[index], c->allocator);
}

// NOLINTBEGIN(bugprone-macro-parentheses): `type` is a type
#define DEFINE_HOOK(name, type)                                                                              \
    static VkResult call_##name(const struct creation *c, const void *infos)                                 \
    {                                                                                                        \
        return c->device->next.name(c->device->handle, c->cache, c->count, infos, c->allocator, c->objects); \
    }                                                                                                        \
    VkResult hook_##name(VkDevice handle, VkPipelineCache cache, uint32_t count, const type *infos,          \
                         const VkAllocationCallbacks *allocator, VkPipeline *pipelines)                      \
    {                                                                                                        \
        return batch_create(&(struct creation){records_find(handle), edit_pipeline, call_##name,             \
                                               destroy_pipeline, VK_NULL_HANDLE, cache, count, infos,        \
                                               sizeof(*infos), allocator, pipelines});                       \
    }
// NOLINTEND(bugprone-macro-parentheses)

DEFINE_HOOK(CreateComputePipelines, VkComputePipelineCreateInfo)
DEFINE_HOOK(CreateGraphicsPipelines, VkGraphicsPipelineCreateInfo)
DEFINE_HOOK(CreateRayTracingPipelinesNV, VkRayTracingPipelineCreateInfoNV)
DEFINE_HOOK(CreateExecutionGraphPipelinesAMDX, VkExecutionGraphPipelineCreateInfoAMDX)

static VkResult call_deferrable(const struct creation *c, const void *infos)
{
    return c->device->next.CreateRayTracingPipelinesKHR(c->device->handle, c->operation, c->cache, c->count,
                                                        infos, c->allocator, c->objects);
}

VkResult hook_CreateRayTracingPipelinesKHR(VkDevice handle, VkDeferredOperationKHR operation,
                                           VkPipelineCache cache, uint32_t count,
                                           const VkRayTracingPipelineCreateInfoKHR *infos,
                                           const VkAllocationCallbacks *allocator, VkPipeline *pipelines)
{
    return batch_create(&(struct creation){records_find(handle), edit_pipeline, call_deferrable,
                                           destroy_pipeline, operation, cache, count, infos, sizeof(*infos),
                                           allocator, pipelines});
}
