#include "vk_layer/stages.h"

#include "engine/core/events.h"
#include "vk_layer/chain.h"
#include "vk_layer/modules.h"
#include "vk_layer/saved.h"

static bool edit_chained_code(struct edit *edit, VkPipelineShaderStageCreateInfo *stage,
                              const VkShaderModuleCreateInfo *info)
{
    const uint32_t *code = info->pCode;
    size_t size = info->codeSize;
    if (!edit_code(edit, &code, &size))
        return false;
    VkShaderModuleCreateInfo *copy = chain_copy_through(&edit->arena, &stage->pNext, info);
    if (copy) {
        copy->pCode = code;
        copy->codeSize = size;
        return true;
    }
    /* The chain has to stay as it is, but a stage's module counts before its chain. */
    if (edit_add_module(edit, code, size, &stage->module))
        return true;
    if (edit->accounts.count)
        account_take_back(&edit->accounts.items[edit->accounts.count - 1].account, OUTCOME_REFUSED, NULL);
    return false;
}

static bool edit_identifier(struct edit *edit, VkPipelineShaderStageCreateInfo *stage,
                            const VkPipelineShaderStageModuleIdentifierCreateInfoEXT *info)
{
    uint64_t hash = edit->device->plan->hash;
    uint8_t *bytes = hash ? arena_copy(&edit->arena, info->pIdentifier, info->identifierSize) : NULL;
    if (!bytes)
        return false;
    edit_note_saved(edit);
    VkPipelineShaderStageModuleIdentifierCreateInfoEXT *copy =
        chain_copy_through(&edit->arena, &stage->pNext, info);
    if (copy) {
        saved_unmask(bytes, info->identifierSize, hash);
    } else if ((copy = arena_copy(&edit->arena, info, sizeof(*info)))) {
        /* Past an unknown structure, ask for a module that nobody has. The program then comes with code. */
        saved_mask(bytes, info->identifierSize, hash);
        copy->pNext = NULL;
        stage->pNext = copy;
    } else {
        return false;
    }
    copy->pIdentifier = bytes;
    return true;
}

static bool edit_stage(struct edit *edit, VkPipelineShaderStageCreateInfo *stage)
{
    if (stage->module)
        return edit->is_retry && modules_restore(edit, &stage->module);
    const VkShaderModuleCreateInfo *code =
        chain_find(stage->pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
    if (code)
        return edit_chained_code(edit, stage, code);
    const VkPipelineShaderStageModuleIdentifierCreateInfoEXT *identifier =
        chain_find(stage->pNext, VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_MODULE_IDENTIFIER_CREATE_INFO_EXT);
    return identifier && identifier->identifierSize && edit_identifier(edit, stage, identifier);
}

/* Returns `stages`, or a changed copy. */
static const VkPipelineShaderStageCreateInfo *edit_stages(struct edit *edit, uint32_t count,
                                                          const VkPipelineShaderStageCreateInfo *stages)
{
    VkPipelineShaderStageCreateInfo *copies = NULL;
    for (uint32_t i = 0; stages && i < count; i++) {
        VkPipelineShaderStageCreateInfo stage = stages[i];
        if (edit_stage(edit, &stage) &&
            (copies || (copies = arena_copy(&edit->arena, stages, count * sizeof(*stages)))))
            copies[i] = stage;
    }
    return copies ? copies : stages;
}

/* The first group repeats the pipeline's own stages, which were `given`. */
static void edit_shader_groups(struct edit *edit, VkGraphicsPipelineCreateInfo *pipeline,
                               const VkPipelineShaderStageCreateInfo *given)
{
    const VkGraphicsPipelineShaderGroupsCreateInfoNV *info =
        chain_find(pipeline->pNext, VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_SHADER_GROUPS_CREATE_INFO_NV);
    VkGraphicsShaderGroupCreateInfoNV *groups =
        info ? arena_copy(&edit->arena, info->pGroups, info->groupCount * sizeof(*groups)) : NULL;
    bool has_changed = false;
    for (uint32_t i = 0; groups && i < info->groupCount; i++) {
        bool is_repeat = groups[i].pStages == given && groups[i].stageCount == pipeline->stageCount;
        groups[i].pStages =
            is_repeat ? pipeline->pStages : edit_stages(edit, groups[i].stageCount, groups[i].pStages);
        has_changed |= groups[i].pStages != info->pGroups[i].pStages;
    }
    if (!has_changed)
        return;
    VkGraphicsPipelineShaderGroupsCreateInfoNV *copy =
        chain_copy_through(&edit->arena, &pipeline->pNext, info);
    if (copy) {
        copy->pGroups = groups;
        return;
    }
    if (!edit->arena.failed)
        warn("shader groups go to the driver unmended, because an unknown structure comes before them");
    list_for_each (held, edit->accounts)
        account_take_back(&held->account, OUTCOME_UNREAD,
                          "an unknown structure comes before its shader groups");
}

/* Otherwise pStages is ignored, and may point anywhere. */
static bool has_shader_state(const VkGraphicsPipelineCreateInfo *info)
{
    const VkGraphicsPipelineLibraryCreateInfoEXT *parts =
        chain_find(info->pNext, VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT);
    if (parts)
        return parts->flags & (VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT |
                               VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT);
    const VkPipelineLibraryCreateInfoKHR *libraries =
        chain_find(info->pNext, VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR);
    const VkPipelineCreateFlags2CreateInfoKHR *newer =
        chain_find(info->pNext, VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO_KHR);
    return !(libraries && libraries->libraryCount) &&
           !((newer ? newer->flags : info->flags) & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR);
}

static void edit_graphics(struct edit *edit, VkGraphicsPipelineCreateInfo *info)
{
    if (!has_shader_state(info))
        return;
    const VkPipelineShaderStageCreateInfo *given = info->pStages;
    info->pStages = edit_stages(edit, info->stageCount, given);
    edit_shader_groups(edit, info, given);
}

void edit_pipeline(struct edit *edit, void *info)
{
    const VkPipelineBinaryInfoKHR *binaries = chain_find(info, VK_STRUCTURE_TYPE_PIPELINE_BINARY_INFO_KHR);
    if (binaries && binaries->binaryCount) {
        edit_note_saved(edit);
        return;
    }

    VkRayTracingPipelineCreateInfoKHR *rays = info;
    VkRayTracingPipelineCreateInfoNV *nvidia_rays = info;
    VkExecutionGraphPipelineCreateInfoAMDX *graph = info;
    switch ((uint32_t)((const VkBaseInStructure *)info)->sType) {
    case VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO:
        edit_stage(edit, &((VkComputePipelineCreateInfo *)info)->stage);
        break;
    case VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO:
        edit_graphics(edit, info);
        break;
    case VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR:
        rays->pStages = edit_stages(edit, rays->stageCount, rays->pStages);
        break;
    case VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_NV:
        nvidia_rays->pStages = edit_stages(edit, nvidia_rays->stageCount, nvidia_rays->pStages);
        break;
    case VK_STRUCTURE_TYPE_EXECUTION_GRAPH_PIPELINE_CREATE_INFO_AMDX:
        graph->pStages = edit_stages(edit, graph->stageCount, graph->pStages);
        break;
    default:
        break;
    }
}
