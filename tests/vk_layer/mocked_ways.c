/* Takes the ways that only the mock has. The mock prints what it is given, and this adds the results. */
#include "engine/base/file.h"
#include "tests/vk_layer/client.h"

#include <stdio.h>
#include <string.h>

/* NOLINTNEXTLINE(performance-no-int-to-ptr): the specification lets an ignored pointer point anywhere */
static const void *const NOWHERE = (const void *)1;

static void report(VkResult result, const VkPipeline *pipelines, uint32_t count)
{
    printf("=%d ", result);
    for (uint32_t i = 0; i < count; i++)
        VK(DestroyPipeline)(client.device, pipelines[i], NULL);
}

static void print_bytes(const uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        printf("%02x", bytes[i]);
    putchar(' ');
}

static VkComputePipelineCreateInfo compute_of(VkShaderModule module, const void *chain)
{
    return (VkComputePipelineCreateInfo){TYPE(COMPUTE_PIPELINE_CREATE_INFO),
                                         .stage = stage_of(VK_SHADER_STAGE_COMPUTE_BIT, module, chain)};
}

static void create_compute(VkComputePipelineCreateInfo info)
{
    VkPipeline pipeline;
    report(VK(CreateComputePipelines)(client.device, VK_NULL_HANDLE, 1, freeze(&info, sizeof(info)), NULL,
                                      &pipeline),
           &pipeline, 1);
}

static void create_graphics(VkGraphicsPipelineCreateInfo info)
{
    VkPipeline pipeline;
    info.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO;
    report(VK(CreateGraphicsPipelines)(client.device, VK_NULL_HANDLE, 1, freeze(&info, sizeof(info)), NULL,
                                       &pipeline),
           &pipeline, 1);
}

/* The second needs a temporary module. */
static const VkPipelineShaderStageCreateInfo *two_stages(const VkShaderModuleCreateInfo *code)
{
    VkPipelineShaderStageCreateInfo stages[] = {
        stage_of(VK_SHADER_STAGE_ALL, VK_NULL_HANDLE, code),
        stage_of(VK_SHADER_STAGE_ALL, VK_NULL_HANDLE, after_unknown(code))};
    return freeze(stages, sizeof(stages));
}

/* In one call: the code as a module, the other file's code, and the code chained. */
static void by_batch(const VkShaderModuleCreateInfo *code, const char *other)
{
    VkShaderModule module = make_module(code);
    VkComputePipelineCreateInfo infos[] = {compute_of(module, NULL),
                                           compute_of(VK_NULL_HANDLE, read_code(other)),
                                           compute_of(VK_NULL_HANDLE, code)};
    VkPipeline pipelines[3];
    report(VK(CreateComputePipelines)(client.device, VK_NULL_HANDLE, 3, freeze(infos, sizeof(infos)), NULL,
                                      pipelines),
           pipelines, 3);
    VK(DestroyShaderModule)(client.device, module, NULL);
}

static void by_objects(const VkShaderModuleCreateInfo *code, const char *other)
{
    const VkShaderModuleCreateInfo *codes[] = {read_code(other), code};
    VkShaderCreateInfoEXT infos[2];
    VkShaderEXT shaders[2];
    for (int i = 0; i < 2; i++)
        infos[i] =
            (VkShaderCreateInfoEXT){TYPE(SHADER_CREATE_INFO_EXT), .codeType = VK_SHADER_CODE_TYPE_SPIRV_EXT,
                                    .codeSize = codes[i]->codeSize, .pCode = codes[i]->pCode};
    report(DEVICE_VK(CreateShadersEXT)(client.device, 2, freeze(infos, sizeof(infos)), NULL, shaders), NULL,
           0);
    for (int i = 0; i < 2; i++)
        DEVICE_VK(DestroyShaderEXT)(client.device, shaders[i], NULL);
}

static void by_vendors(const VkShaderModuleCreateInfo *code, const char *argument)
{
    (void)argument;
    const VkPipelineShaderStageCreateInfo *stages = two_stages(code);
    VkPipeline pipeline;
    report(DEVICE_VK(CreateRayTracingPipelinesNV)(client.device, VK_NULL_HANDLE, 1,
                                                  FROZEN(VkRayTracingPipelineCreateInfoNV,
                                                         TYPE(RAY_TRACING_PIPELINE_CREATE_INFO_NV),
                                                         .stageCount = 2, .pStages = stages),
                                                  NULL, &pipeline),
           &pipeline, 1);
    report(DEVICE_VK(CreateExecutionGraphPipelinesAMDX)(
               client.device, VK_NULL_HANDLE, 1,
               FROZEN(VkExecutionGraphPipelineCreateInfoAMDX, TYPE(EXECUTION_GRAPH_PIPELINE_CREATE_INFO_AMDX),
                      .stageCount = 2, .pStages = stages),
               NULL, &pipeline),
           &pipeline, 1);

    VkGraphicsShaderGroupCreateInfoNV groups[] = {{.stageCount = 1, .pStages = stages},
                                                  {.stageCount = 1, .pStages = stages + 1}};
    const void *chain = FROZEN(VkGraphicsPipelineShaderGroupsCreateInfoNV,
                               TYPE(GRAPHICS_PIPELINE_SHADER_GROUPS_CREATE_INFO_NV), .groupCount = 2,
                               .pGroups = freeze(groups, sizeof(groups)));
    create_graphics((VkGraphicsPipelineCreateInfo){
        .pNext = FROZEN(VkPipelineRenderingCreateInfo, TYPE(PIPELINE_RENDERING_CREATE_INFO), .pNext = chain),
        .stageCount = 1,
        .pStages = stages});
}

static void with_ignored_stages(const VkShaderModuleCreateInfo *code, const char *argument)
{
    (void)code, (void)argument;
    const void *chains[] = {
        FROZEN(VkGraphicsPipelineLibraryCreateInfoEXT, TYPE(GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT),
               .flags = VK_GRAPHICS_PIPELINE_LIBRARY_VERTEX_INPUT_INTERFACE_BIT_EXT),
        FROZEN(VkPipelineLibraryCreateInfoKHR, TYPE(PIPELINE_LIBRARY_CREATE_INFO_KHR), .libraryCount = 1),
        FROZEN(VkPipelineCreateFlags2CreateInfoKHR, TYPE(PIPELINE_CREATE_FLAGS_2_CREATE_INFO_KHR),
               .flags = VK_PIPELINE_CREATE_LIBRARY_BIT_KHR),
    };
    for (size_t i = 0; i < COUNT_OF(chains); i++)
        create_graphics(
            (VkGraphicsPipelineCreateInfo){.pNext = chains[i], .stageCount = 1, .pStages = NOWHERE});

    VkComputePipelineCreateInfo info =
        compute_of(VK_NULL_HANDLE, FROZEN(VkShaderModuleCreateInfo, TYPE(SHADER_MODULE_CREATE_INFO),
                                          .codeSize = 400, .pCode = NOWHERE));
    info.pNext = FROZEN(VkPipelineBinaryInfoKHR, TYPE(PIPELINE_BINARY_INFO_KHR), .binaryCount = 1);
    create_compute(info);
}

/* Uses one operation twice, and leaves it for the device to clean up. */
static void by_deferral(const VkShaderModuleCreateInfo *code, const char *argument)
{
    (void)argument;
    VkDeferredOperationKHR operation = (VkDeferredOperationKHR)&operation;
    for (int i = 0; i < 2; i++) {
        VkPipeline pipeline;
        VkResult result = DEVICE_VK(CreateRayTracingPipelinesKHR)(
            client.device, operation, VK_NULL_HANDLE, 1,
            FROZEN(VkRayTracingPipelineCreateInfoKHR, TYPE(RAY_TRACING_PIPELINE_CREATE_INFO_KHR),
                   .stageCount = 2, .pStages = two_stages(code)),
            NULL, &pipeline);
        expect(result == VK_OPERATION_DEFERRED_KHR, "defer");
        CHECK(DEVICE_VK(DeferredOperationJoinKHR)(client.device, operation));
        report(DEVICE_VK(GetDeferredOperationResultKHR)(client.device, operation), &pipeline, 1);
    }
}

/* Uses the identifier in the file, with no look at the UUID, and then saves the present one there. */
static void by_identifier(const VkShaderModuleCreateInfo *code, const char *path)
{
    VkShaderModuleIdentifierEXT of_code = {TYPE(SHADER_MODULE_IDENTIFIER_EXT)}, of_module = of_code;
    VkShaderModule module = make_module(code);
    DEVICE_VK(GetShaderModuleIdentifierEXT)(client.device, module, &of_module);
    DEVICE_VK(GetShaderModuleCreateInfoIdentifierEXT)(client.device, code, &of_code);
    VK(DestroyShaderModule)(client.device, module, NULL);
    expect(memcmp(of_code.identifier, of_module.identifier, sizeof(of_code.identifier)) == 0,
           "one identifier");

    AUTO_TEXT struct text saved = {0};
    if (read_file(path, sizeof(of_code.identifier), &saved) == 0) {
        const void *chain =
            FROZEN(VkPipelineShaderStageModuleIdentifierCreateInfoEXT,
                   TYPE(PIPELINE_SHADER_STAGE_MODULE_IDENTIFIER_CREATE_INFO_EXT),
                   .identifierSize = (uint32_t)saved.length, .pIdentifier = freeze(saved.data, saved.length));
        create_compute(compute_of(VK_NULL_HANDLE, chain));
        create_compute(compute_of(VK_NULL_HANDLE, after_unknown(chain)));
    }
    expect(replace_file(path, of_code.identifier, of_code.identifierSize) == 0, path);
}

static void by_binaries(const VkShaderModuleCreateInfo *code, const char *argument)
{
    (void)argument;
    VkComputePipelineCreateInfo compute = compute_of(VK_NULL_HANDLE, code);
    const VkPipelineCreateInfoKHR *info = FROZEN(VkPipelineCreateInfoKHR, TYPE(PIPELINE_CREATE_INFO_KHR),
                                                 (void *)freeze(&compute, sizeof(compute)));
    CHECK(DEVICE_VK(GetPipelineKeyKHR)(client.device, info,
                                       &(VkPipelineBinaryKeyKHR){TYPE(PIPELINE_BINARY_KEY_KHR)}));
    CHECK(DEVICE_VK(CreatePipelineBinariesKHR)(client.device,
                                               FROZEN(VkPipelineBinaryCreateInfoKHR,
                                                      TYPE(PIPELINE_BINARY_CREATE_INFO_KHR),
                                                      .pPipelineCreateInfo = info),
                                               NULL, NULL));
}

/* What a program compares before it trusts saved identifiers, shader binaries and pipeline binaries. */
static void print_keys(const VkShaderModuleCreateInfo *code, const char *argument)
{
    (void)code, (void)argument;
    VkPhysicalDeviceShaderObjectPropertiesEXT objects = {TYPE(PHYSICAL_DEVICE_SHADER_OBJECT_PROPERTIES_EXT)};
    VkPhysicalDeviceShaderModuleIdentifierPropertiesEXT identifiers = {
        TYPE(PHYSICAL_DEVICE_SHADER_MODULE_IDENTIFIER_PROPERTIES_EXT), .pNext = &objects};
    VK(GetPhysicalDeviceProperties2)
    (client.physical,
     &(VkPhysicalDeviceProperties2){TYPE(PHYSICAL_DEVICE_PROPERTIES_2), .pNext = &identifiers});
    VkPipelineBinaryKeyKHR key = {TYPE(PIPELINE_BINARY_KEY_KHR)};
    CHECK(DEVICE_VK(GetPipelineKeyKHR)(client.device, NULL, &key));
    print_bytes(identifiers.shaderModuleIdentifierAlgorithmUUID, VK_UUID_SIZE);
    print_bytes(objects.shaderBinaryUUID, VK_UUID_SIZE);
    print_bytes(key.key, key.keySize);
}

int main(int argc, char **argv)
{
    static const struct way WAYS[] = {
        {"batch", by_batch},       {"objects", by_objects},
        {"vendors", by_vendors},   {"ignored", with_ignored_stages},
        {"deferral", by_deferral}, {"identifier", by_identifier},
        {"binaries", by_binaries}, {"keys", print_keys},
    };
    open_instance(VK_API_VERSION_1_3);
    open_device("", NULL);
    run_way(WAYS, COUNT_OF(WAYS), argc, argv);
    close_device();
    close_instance();
    return 0;
}
