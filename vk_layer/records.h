/* What the layer knows of each instance and device. Every function is thread-safe. */
#pragma once

#include "engine/core/plan.h"
#include "vk_layer/api.h"
#include "vk_layer/describe.h"
#include "vk_layer/switches.h"

/* The loader starts each dispatchable object with a pointer to its table. An instance shares that with its
 * physical devices. */
struct record {
    struct record *next;
    const void *table;
};

struct vulkan_instance {
    struct record record;
    VkInstance handle;
    PFN_vkGetInstanceProcAddr get_address;
    PFN_vkDestroyInstance destroy;
    struct vulkan_queries queries;
    struct switch_queries switch_queries;
};

/* The device's commands that carry code, or something that stands for code. None is used to draw or dispatch.
 */
#define VULKAN_HOOKS(X)                       \
    X(CreateShaderModule)                     \
    X(DestroyShaderModule)                    \
    X(CreateComputePipelines)                 \
    X(CreateGraphicsPipelines)                \
    X(CreateRayTracingPipelinesKHR)           \
    X(CreateRayTracingPipelinesNV)            \
    X(CreateExecutionGraphPipelinesAMDX)      \
    X(GetDeferredOperationResultKHR)          \
    X(DestroyDeferredOperationKHR)            \
    X(CreateShadersEXT)                       \
    X(GetShaderBinaryDataEXT)                 \
    X(GetShaderModuleIdentifierEXT)           \
    X(GetShaderModuleCreateInfoIdentifierEXT) \
    X(GetPipelineKeyKHR)                      \
    X(CreatePipelineBinariesKHR)
#define VULKAN_COMMANDS(X) VULKAN_HOOKS(X) X(DestroyPipeline) X(DestroyShaderEXT)

struct vulkan_device {
    struct record record;
    VkDevice handle;
    PFN_vkGetDeviceProcAddr get_address;
    PFN_vkDestroyDevice destroy;
    const struct plan *plan; /* NULL when no code needs a look, and nothing is hooked */
    struct switches switches;
    struct {
#define DECLARE_POINTER(name) PFN_vk##name name;
        VULKAN_COMMANDS(DECLARE_POINTER)
#undef DECLARE_POINTER
    } next;

    /* Both are under process_lock. */
    void *originals;        /* a tsearch tree: modules.c */
    struct batch *deferred; /* batch.c */
};

/* Zeroed room for either kind of record, or NULL. */
void *record_new(void);
void record_free(void *record);

void records_add(struct record *record, const void *handle);
/* Each gives a struct vulkan_instance or a struct vulkan_device, or NULL. */
void *records_find(const void *handle);
void *records_take(const void *handle);
