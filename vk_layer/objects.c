/* Shader objects. A program may offer a saved binary without a look at the UUID, and count on an error if it
 * is stale. So each binary starts with a stamp of the plan that it was made under. */
#include "vk_layer/batch.h"
#include "vk_layer/hooks.h"

#include <string.h>

/* 16 bytes, which keeps the driver's part aligned. */
struct stamp {
    char name[8];
    uint64_t hash;
};

static struct stamp stamp_of(const struct vulkan_device *device)
{
    return (struct stamp){"spvmend", device->plan->hash};
}

static size_t stamp_size(const struct vulkan_device *device)
{
    return device->plan->hash ? sizeof(struct stamp) : 0;
}

static bool is_stale_binary(const struct vulkan_device *device, const VkShaderCreateInfoEXT *info)
{
    struct stamp stamp = stamp_of(device);
    size_t size = stamp_size(device);
    return info->codeType == VK_SHADER_CODE_TYPE_BINARY_EXT && size &&
           (info->codeSize <= size || memcmp(info->pCode, &stamp, size) != 0);
}

static void edit_shader(struct edit *edit, void *copy)
{
    VkShaderCreateInfoEXT *info = copy;
    const uint32_t *code = info->pCode;
    if (info->codeType == VK_SHADER_CODE_TYPE_SPIRV_EXT && edit_code(edit, &code, &info->codeSize)) {
        info->pCode = code;
    } else if (info->codeType == VK_SHADER_CODE_TYPE_BINARY_EXT) {
        edit_note_saved(edit);
        info->pCode = (const char *)info->pCode + stamp_size(edit->device);
        info->codeSize -= stamp_size(edit->device);
    }
}

static VkResult create_shaders(const struct creation *c, const void *infos)
{
    return c->device->next.CreateShadersEXT(c->device->handle, c->count, infos, c->allocator, c->objects);
}

static void destroy_shader(const struct creation *c, uint32_t index)
{
    c->device->next.DestroyShaderEXT(c->device->handle, ((VkShaderEXT *)c->objects)[index], c->allocator);
}

VkResult hook_CreateShadersEXT(VkDevice handle, uint32_t count, const VkShaderCreateInfoEXT *infos,
                               const VkAllocationCallbacks *allocator, VkShaderEXT *shaders)
{
    struct vulkan_device *device = records_find(handle);
    for (uint32_t i = 0; i < count; i++) {
        if (is_stale_binary(device, &infos[i])) {
            memset(shaders, 0, count * sizeof(*shaders));
            return VK_ERROR_INCOMPATIBLE_SHADER_BINARY_EXT;
        }
    }
    return batch_create(&(struct creation){device, edit_shader, create_shaders, destroy_shader,
                                           VK_NULL_HANDLE, VK_NULL_HANDLE, count, infos, sizeof(*infos),
                                           allocator, shaders});
}

VkResult hook_GetShaderBinaryDataEXT(VkDevice handle, VkShaderEXT shader, size_t *size, void *data)
{
    const struct vulkan_device *device = records_find(handle);
    size_t ours = stamp_size(device);
    size_t theirs = data && *size > ours ? *size - ours : 0;
    void *rest = theirs ? (char *)data + ours : data;
    VkResult result = device->next.GetShaderBinaryDataEXT(handle, shader, &theirs, rest);

    struct stamp stamp = stamp_of(device);
    if (result == VK_SUCCESS && rest != data)
        memcpy(data, &stamp, ours);
    *size = result == VK_SUCCESS ? theirs + ours : 0;
    return result;
}
