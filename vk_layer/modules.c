/* Shader modules. */
#include "core/program.h"
#include "vk_layer/hooks.h"

VkResult hook_CreateShaderModule(VkDevice handle, const VkShaderModuleCreateInfo *info,
                                 const VkAllocationCallbacks *allocator, VkShaderModule *module)
{
    struct vulkan_device *device = records_find(handle);
    struct program program;
    program_mend(&program, &(struct plan_list){&device->plan, 1, 1}, ROUTE_SPIRV, info->pCode,
                 info->codeSize);
    VkShaderModuleCreateInfo mended = *info;
    mended.pCode = program.code;
    mended.codeSize = program.size;

    VkResult result =
        device->next.CreateShaderModule(handle, program.code ? &mended : info, allocator, module);
    if (result < 0 && program.code) {
        result = device->next.CreateShaderModule(handle, info, allocator, module);
        if (result == VK_SUCCESS)
            warn_refused(&program.quirks, &program.patches, true);
    }
    program_free(&program);
    return result;
}
