/* Hands a shader to a real driver by one way, runs it once, and prints what it wrote. */
#include "engine/base/file.h"
#include "tests/vk_layer/work.h"

#include <stdio.h>
#include <stdlib.h>

#ifndef VK_EXT_shader_object
#define VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_OBJECT_FEATURES_EXT 1000482000
typedef void (*PFN_vkCmdBindShadersEXT)(VkCommandBuffer, uint32_t, const VkShaderStageFlagBits *,
                                        const VkShaderEXT *);
#endif

/* Either this feature or maintenance5 lets a program chain code, and the older driver has only this. */
static void open_with_libraries(void)
{
    open_instance(VK_API_VERSION_1_3);
    open_device(
        "VK_KHR_pipeline_library VK_EXT_graphics_pipeline_library",
        &(VkPhysicalDeviceGraphicsPipelineLibraryFeaturesEXT){
            TYPE(PHYSICAL_DEVICE_GRAPHICS_PIPELINE_LIBRARY_FEATURES_EXT), .graphicsPipelineLibrary = true});
}

static void dispatch(VkShaderModule module, const void *chain, VkPipelineCache cache)
{
    struct work work = work_begin(VK_PIPELINE_BIND_POINT_COMPUTE);
    VkPipeline pipeline;
    CHECK(VK(CreateComputePipelines)(client.device, cache, 1,
                                     FROZEN(VkComputePipelineCreateInfo, TYPE(COMPUTE_PIPELINE_CREATE_INFO),
                                            .stage = stage_of(VK_SHADER_STAGE_COMPUTE_BIT, module, chain),
                                            .layout = work.layout),
                                     NULL, &pipeline));
    VK(DestroyShaderModule)(client.device, module, NULL);
    VK(CmdBindPipeline)(work.commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    VK(CmdDispatch)(work.commands, 1, 1, 1);
    work_end(&work);
    VK(DestroyPipeline)(client.device, pipeline, NULL);
}

/* The argument is the minor version of Vulkan. Without one, the program gives no application info at all. */
static void by_module(const VkShaderModuleCreateInfo *code, const char *minor)
{
    open_instance(minor ? VK_MAKE_API_VERSION(0, 1, atoi(minor), 0) : 0); // NOLINT(cert-err34-c)
    open_device("", NULL);
    dispatch(make_module(code), NULL, VK_NULL_HANDLE);
}

static void by_chain(const VkShaderModuleCreateInfo *code, const char *before)
{
    open_with_libraries();
    const void *known = FROZEN(VkPipelineShaderStageModuleIdentifierCreateInfoEXT,
                               TYPE(PIPELINE_SHADER_STAGE_MODULE_IDENTIFIER_CREATE_INFO_EXT), .pNext = code);
    dispatch(VK_NULL_HANDLE, !before ? code : before[0] == 'k' ? known : after_unknown(code), VK_NULL_HANDLE);
}

/* Starts from the file, if it is there, and saves the cache in it. */
static void by_cache(const VkShaderModuleCreateInfo *code, const char *path)
{
    open_with_libraries();
    AUTO_TEXT struct text saved = {0};
    read_file(path, SIZE_MAX / 2, &saved);
    VkPipelineCache cache;
    VkPipelineCacheCreateInfo info = {TYPE(PIPELINE_CACHE_CREATE_INFO), .initialDataSize = saved.length,
                                      .pInitialData = saved.data};
    CHECK(VK(CreatePipelineCache)(client.device, &info, NULL, &cache));
    dispatch(make_module(code), NULL, cache);

    static char data[1 << 20];
    size_t size = sizeof(data);
    CHECK(VK(GetPipelineCacheData)(client.device, cache, &size, data));
    expect(replace_file(path, data, size) == 0, path);
    VK(DestroyPipelineCache)(client.device, cache, NULL);
}

static VkPipeline make_graphics(VkGraphicsPipelineCreateInfo info)
{
    VkPipeline pipeline;
    CHECK(VK(CreateGraphicsPipelines)(client.device, VK_NULL_HANDLE, 1, freeze(&info, sizeof(info)), NULL,
                                      &pipeline));
    return pipeline;
}

/* Draws one point, which goes no further than the vertex shader. With an argument, that is in a library. */
static void by_graphics(const VkShaderModuleCreateInfo *code, const char *as_library)
{
    open_with_libraries();
    struct work work = work_begin(VK_PIPELINE_BIND_POINT_GRAPHICS);
    VkRenderPass pass;
    VkRenderPassCreateInfo pass_info = {TYPE(RENDER_PASS_CREATE_INFO), .subpassCount = 1,
                                        .pSubpasses = &(VkSubpassDescription){0}};
    CHECK(VK(CreateRenderPass)(client.device, &pass_info, NULL, &pass));
    VkFramebuffer frame;
    VkFramebufferCreateInfo frame_info = {TYPE(FRAMEBUFFER_CREATE_INFO), .renderPass = pass, .width = 1,
                                          .height = 1, .layers = 1};
    CHECK(VK(CreateFramebuffer)(client.device, &frame_info, NULL, &frame));

    VkPipelineShaderStageCreateInfo stage = stage_of(VK_SHADER_STAGE_VERTEX_BIT, VK_NULL_HANDLE, code);
    VkGraphicsPipelineLibraryCreateInfoEXT parts = {TYPE(GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT),
                                                    .flags = 0xf};
    VkPipeline pipeline = make_graphics((VkGraphicsPipelineCreateInfo){
        TYPE(GRAPHICS_PIPELINE_CREATE_INFO),
        .pNext = as_library ? &parts : NULL,
        .flags = as_library ? VK_PIPELINE_CREATE_LIBRARY_BIT_KHR : 0,
        .stageCount = 1,
        .pStages = freeze(&stage, sizeof(stage)),
        .pVertexInputState =
            FROZEN(VkPipelineVertexInputStateCreateInfo, TYPE(PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO)),
        .pInputAssemblyState =
            FROZEN(VkPipelineInputAssemblyStateCreateInfo, TYPE(PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO)),
        .pRasterizationState =
            FROZEN(VkPipelineRasterizationStateCreateInfo, TYPE(PIPELINE_RASTERIZATION_STATE_CREATE_INFO),
                   .rasterizerDiscardEnable = true, .lineWidth = 1),
        .pMultisampleState =
            FROZEN(VkPipelineMultisampleStateCreateInfo, TYPE(PIPELINE_MULTISAMPLE_STATE_CREATE_INFO),
                   .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT),
        .layout = work.layout,
        .renderPass = pass,
    });
    VkPipeline library = as_library ? pipeline : VK_NULL_HANDLE;
    VkPipelineLibraryCreateInfoKHR link = {TYPE(PIPELINE_LIBRARY_CREATE_INFO_KHR), .libraryCount = 1,
                                           .pLibraries = &library};
    if (library)
        pipeline = make_graphics((VkGraphicsPipelineCreateInfo){
            TYPE(GRAPHICS_PIPELINE_CREATE_INFO), .pNext = &link, .layout = work.layout, .renderPass = pass});

    VkRenderPassBeginInfo begin = {TYPE(RENDER_PASS_BEGIN_INFO), .renderPass = pass, .framebuffer = frame,
                                   .renderArea.extent = {1, 1}};
    VK(CmdBeginRenderPass)(work.commands, &begin, VK_SUBPASS_CONTENTS_INLINE);
    VK(CmdBindPipeline)(work.commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
    VK(CmdDraw)(work.commands, 1, 1, 0, 0);
    VK(CmdEndRenderPass)(work.commands);
    work_end(&work);
    VK(DestroyPipeline)(client.device, pipeline, NULL);
    VK(DestroyPipeline)(client.device, library, NULL);
    VK(DestroyFramebuffer)(client.device, frame, NULL);
    VK(DestroyRenderPass)(client.device, pass, NULL);
}

static VkPipeline make_ray_pipeline(const VkShaderModuleCreateInfo *code, VkPipelineLayout layout,
                                    bool is_deferred)
{
    VkDeferredOperationKHR operation = VK_NULL_HANDLE;
    if (is_deferred)
        CHECK(VK(CreateDeferredOperationKHR)(client.device, NULL, &operation));
    VkPipelineShaderStageCreateInfo stage = stage_of(VK_SHADER_STAGE_RAYGEN_BIT_KHR, VK_NULL_HANDLE, code);
    VkRayTracingShaderGroupCreateInfoKHR group = {
        TYPE(RAY_TRACING_SHADER_GROUP_CREATE_INFO_KHR), .closestHitShader = VK_SHADER_UNUSED_KHR,
        .anyHitShader = VK_SHADER_UNUSED_KHR, .intersectionShader = VK_SHADER_UNUSED_KHR};
    VkPipeline pipeline;
    VkResult result = VK(CreateRayTracingPipelinesKHR)(
        client.device, operation, VK_NULL_HANDLE, 1,
        FROZEN(VkRayTracingPipelineCreateInfoKHR, TYPE(RAY_TRACING_PIPELINE_CREATE_INFO_KHR), .stageCount = 1,
               .pStages = freeze(&stage, sizeof(stage)), .groupCount = 1, .pGroups = &group,
               .maxPipelineRayRecursionDepth = 1, .layout = layout),
        NULL, &pipeline);
    expect(result >= 0, "create the pipeline");
    if (result == VK_OPERATION_DEFERRED_KHR)
        CHECK(VK(DeferredOperationJoinKHR)(client.device, operation));
    VK(DestroyDeferredOperationKHR)(client.device, operation, NULL);
    return pipeline;
}

static void by_rays(const VkShaderModuleCreateInfo *code, const char *deferred)
{
    VkPhysicalDeviceVulkan12Features addresses = {TYPE(PHYSICAL_DEVICE_VULKAN_1_2_FEATURES),
                                                  .bufferDeviceAddress = true};
    VkPhysicalDeviceRayTracingPipelineFeaturesKHR rays = {
        TYPE(PHYSICAL_DEVICE_RAY_TRACING_PIPELINE_FEATURES_KHR), &addresses, .rayTracingPipeline = true};
    open_instance(VK_API_VERSION_1_3);
    open_device("VK_KHR_ray_tracing_pipeline VK_KHR_acceleration_structure VK_KHR_deferred_host_operations "
                "VK_KHR_pipeline_library VK_EXT_graphics_pipeline_library",
                &(VkPhysicalDeviceGraphicsPipelineLibraryFeaturesEXT){
                    TYPE(PHYSICAL_DEVICE_GRAPHICS_PIPELINE_LIBRARY_FEATURES_EXT), &rays, true});
    struct work work = work_begin(VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR);
    VkPipeline pipeline = make_ray_pipeline(code, work.layout, deferred);

    enum {
        TABLE = 1024,
        HANDLE_SIZE = 32
    };
    CHECK(VK(GetRayTracingShaderGroupHandlesKHR)(client.device, pipeline, 0, 1, HANDLE_SIZE,
                                                 (char *)work.words + TABLE));
    VkDeviceAddress address = VK(GetBufferDeviceAddress)(
        client.device, &(VkBufferDeviceAddressInfo){TYPE(BUFFER_DEVICE_ADDRESS_INFO), .buffer = work.buffer});
    VkStridedDeviceAddressRegionKHR table = {address + TABLE, HANDLE_SIZE, HANDLE_SIZE}, none = {0};
    VK(CmdBindPipeline)(work.commands, VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR, pipeline);
    VK(CmdTraceRaysKHR)(work.commands, &table, &none, &none, &none, 1, 1, 1);
    work_end(&work);
    VK(DestroyPipeline)(client.device, pipeline, NULL);
}

static VkResult make_object(const struct work *work, VkShaderCodeTypeEXT type, const void *code, size_t size,
                            VkShaderEXT *shader)
{
    return VK(CreateShadersEXT)(client.device, 1,
                                FROZEN(VkShaderCreateInfoEXT, TYPE(SHADER_CREATE_INFO_EXT),
                                       .stage = VK_SHADER_STAGE_COMPUTE_BIT, .codeType = type,
                                       .codeSize = size, .pCode = freeze(code, size), .pName = "main",
                                       .setLayoutCount = 1, .pSetLayouts = &work->set_layout),
                                NULL, shader);
}

static void save_object(VkShaderEXT shader, const char *path)
{
    size_t size = 0;
    CHECK(VK(GetShaderBinaryDataEXT)(client.device, shader, &size, NULL));
    char *data = calloc(1, size);
    expect(data, "allocate");
    size_t short_sizes[] = {0, 8, 16, size - 1};
    for (size_t i = 0; i < COUNT_OF(short_sizes); i++)
        expect(VK(GetShaderBinaryDataEXT)(client.device, shader, &short_sizes[i], data) == VK_INCOMPLETE &&
                   !data[0],
               "write nothing to a short buffer");
    CHECK(VK(GetShaderBinaryDataEXT)(client.device, shader, &size, data));
    expect(replace_file(path, data, size) == 0, path);
    free(data);
}

/* With a path: tries the binary there first, with no look at the UUID, and else saves one. */
static void by_object(const VkShaderModuleCreateInfo *code, const char *path)
{
    struct {
        VkStructureType sType;
        void *pNext;
        VkBool32 is_on;
    } feature = {TYPE(PHYSICAL_DEVICE_SHADER_OBJECT_FEATURES_EXT), .is_on = true};
    open_instance(VK_API_VERSION_1_3);
    open_device("VK_EXT_shader_object", &feature);
    struct work work = work_begin(VK_PIPELINE_BIND_POINT_COMPUTE);

    AUTO_TEXT struct text saved = {0};
    VkShaderEXT shader = VK_NULL_HANDLE;
    if (path && read_file(path, SIZE_MAX / 2, &saved) == 0) {
        VkResult result =
            make_object(&work, VK_SHADER_CODE_TYPE_BINARY_EXT, saved.data, saved.length, &shader);
        expect(result == (shader ? VK_SUCCESS : VK_ERROR_INCOMPATIBLE_SHADER_BINARY_EXT), "try the binary");
        puts(shader ? "reused" : "stale");
    }
    if (!shader) {
        CHECK(make_object(&work, VK_SHADER_CODE_TYPE_SPIRV_EXT, code->pCode, code->codeSize, &shader));
        if (path)
            save_object(shader, path);
    }
    VK(CmdBindShadersEXT)(work.commands, 1, &(VkShaderStageFlagBits){VK_SHADER_STAGE_COMPUTE_BIT}, &shader);
    VK(CmdDispatch)(work.commands, 1, 1, 1);
    work_end(&work);
    VK(DestroyShaderEXT)(client.device, shader, NULL);
}

int main(int argc, char **argv)
{
    static const struct way WAYS[] = {{"module", by_module},     {"chain", by_chain}, {"cache", by_cache},
                                      {"graphics", by_graphics}, {"rays", by_rays},   {"object", by_object}};
    run_way(WAYS, COUNT_OF(WAYS), argc, argv);
    close_device();
    close_instance();
    return 0;
}
