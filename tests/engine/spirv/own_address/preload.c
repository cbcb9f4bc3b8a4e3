/* Preloaded into the Vulkan runner: puts the buffer's own address in its first two words. On lavapipe, a
 * device address is the address at which the memory is mapped. */
#include "engine/base/macros.h"

#include <dlfcn.h>
#include <string.h>
#include <vulkan/vulkan.h>

static void *mapped;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): Vulkan's names are not in our style
EXPORT VkResult vkMapMemory(VkDevice device, VkDeviceMemory memory, VkDeviceSize offset, VkDeviceSize size,
                            VkMemoryMapFlags flags, void **bytes)
{
    VkResult result =
        ((PFN_vkMapMemory)dlsym(RTLD_NEXT, __func__))(device, memory, offset, size, flags, bytes);
    mapped = *bytes;
    return result;
}

EXPORT VkResult vkQueueSubmit(VkQueue queue, uint32_t count, const VkSubmitInfo *submits, VkFence fence)
{
    memcpy(mapped, &mapped, sizeof(mapped));
    return ((PFN_vkQueueSubmit)dlsym(RTLD_NEXT, __func__))(queue, count, submits, fence);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
