#include "cli/runner/vulkan_pipeline.h"

#include "engine/spirv/module.h"
#include "vk_layer/describe.h"

#include <stdlib.h>

static bool has_matrices(struct span code)
{
    struct spv_module module;
    return !spv_module_open(&module, (const void *)code.start, code.length) &&
           spv_has_capability(&module, COOPERATIVE_MATRIX_CAPABILITY);
}

struct built_code *build_code(uint32_t index, const struct build *build, struct reply *reply)
{
    /* An older validation layer complains of the extension, so a shader gets it only on demand. */
    uint32_t unused = has_matrices(build->units[0].code) ? 0 : SPV_FEATURE_COOPERATIVE_MATRIX;
    const struct vulkan_device *device = open_device(index, build->without | unused, reply);
    if (!device || (build->is_linked && !give_up(reply, LAUNCH_FAILED, "shaders cannot be linked")))
        return NULL;
    VkShaderModuleCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
        .codeSize = build->units[0].code.length,
        .pCode = (const uint32_t *)(const void *)build->units[0].code.start,
    };
    VkShaderModule module;
    VkResult result = vkCreateShaderModule(device->handle, &info, NULL, &module);
    if (result != VK_SUCCESS) {
        give_up(reply, LAUNCH_REFUSED, "cannot build the shader: Vulkan error %d", result);
        return NULL;
    }
    struct built_code *code = runner_allocate(1, sizeof(*code));
    *code =
        (struct built_code){device, module, runner_allocate(build->constant_count, sizeof(*code->constants)),
                            .constant_count = (uint32_t)build->constant_count};
    for (size_t i = 0; i < build->constant_count; i++) {
        struct span value = build->constants[i].value;
        code->constants[i] = (VkSpecializationMapEntry){build->constants[i].id,
                                                        (uint32_t)code->constant_values.length, value.length};
        text_add_bytes(&code->constant_values, value.start, value.length);
    }
    return code;
}

static void drop_pipeline(struct built_code *code)
{
    vkDestroyPipeline(code->device->handle, code->pipeline, NULL);
    vkDestroyPipelineLayout(code->device->handle, code->layout, NULL);
    vkDestroyDescriptorSetLayout(code->device->handle, code->set_layout, NULL);
    code->pipeline = VK_NULL_HANDLE;
    code->layout = VK_NULL_HANDLE;
    code->set_layout = VK_NULL_HANDLE;
}

void release_code(struct built_code *code)
{
    drop_pipeline(code);
    vkDestroyShaderModule(code->device->handle, code->module, NULL);
    text_free(&code->constant_values);
    free(code->constants);
    free(code);
}

VkDescriptorType descriptor_type(const struct argument *argument)
{
    return argument->kind == ARGUMENT_BUFFER    ? VK_DESCRIPTOR_TYPE_STORAGE_BUFFER
           : argument->kind == ARGUMENT_UNIFORM ? VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER
                                                : VK_DESCRIPTOR_TYPE_MAX_ENUM;
}

void add_push_constants(const struct launch *launch, struct text *bytes)
{
    for (size_t i = 0; i < launch->argument_count; i++)
        if (launch->arguments[i].kind == ARGUMENT_VALUE)
            text_add_bytes(bytes, launch->arguments[i].value.start, launch->arguments[i].value.length);
    text_add_bytes(bytes, &(uint32_t){0}, -bytes->length % sizeof(uint32_t));
}

static bool make_layout(struct built_code *code, const struct launch *launch, struct reply *reply)
{
    VkDescriptorSetLayoutBinding *bindings = runner_allocate(launch->argument_count, sizeof(*bindings));
    VkDescriptorSetLayoutCreateInfo set_info = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                                .pBindings = bindings};
    for (uint32_t i = 0; i < launch->argument_count; i++)
        if (descriptor_type(&launch->arguments[i]) != VK_DESCRIPTOR_TYPE_MAX_ENUM)
            bindings[set_info.bindingCount++] = (VkDescriptorSetLayoutBinding){
                i, descriptor_type(&launch->arguments[i]), 1, VK_SHADER_STAGE_COMPUTE_BIT, NULL};
    VkResult result = vkCreateDescriptorSetLayout(code->device->handle, &set_info, NULL, &code->set_layout);
    free(bindings);

    AUTO_TEXT struct text pushed = {0};
    add_push_constants(launch, &pushed);
    VkPipelineLayoutCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
        .setLayoutCount = 1,
        .pSetLayouts = &code->set_layout,
        .pushConstantRangeCount = pushed.length > 0,
        .pPushConstantRanges =
            &(VkPushConstantRange){VK_SHADER_STAGE_COMPUTE_BIT, 0, (uint32_t)pushed.length},
    };
    return succeeds(result, "create a set layout", reply) &&
           succeeds(vkCreatePipelineLayout(code->device->handle, &info, NULL, &code->layout),
                    "create a pipeline layout", reply);
}

bool prepare_pipeline(struct built_code *code, const struct launch *launch, struct reply *reply)
{
    uint64_t shape = hash_string(0, launch->kernel);
    for (size_t i = 0; i < launch->argument_count; i++) {
        const uint64_t facts[] = {launch->arguments[i].kind, launch->arguments[i].value.length};
        shape = hash_bytes(shape, facts, sizeof(facts));
    }
    if (code->pipeline && code->shape == shape)
        return true;
    drop_pipeline(code);
    code->shape = shape;
    if (!make_layout(code, launch, reply))
        return false;
    VkSpecializationInfo constants = {code->constant_count, code->constants, code->constant_values.length,
                                      code->constant_values.data};
    VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .module = code->module,
                  .pName = *launch->kernel ? launch->kernel : "main",
                  .pSpecializationInfo = code->constant_count ? &constants : NULL},
        .layout = code->layout,
    };
    VkResult result =
        vkCreateComputePipelines(code->device->handle, VK_NULL_HANDLE, 1, &info, NULL, &code->pipeline);
    return result == VK_SUCCESS ||
           give_up(reply, LAUNCH_REFUSED, "cannot build the shader: Vulkan error %d", result);
}
