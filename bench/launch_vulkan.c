#include "bench/clock.h"

#include <vulkan/vulkan.h>

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names
__typeof__(vkQueueSubmit) __real_vkQueueSubmit, __wrap_vkQueueSubmit;

VkResult __wrap_vkQueueSubmit(VkQueue queue, uint32_t count, const VkSubmitInfo *submits, VkFence fence)
{
    TIME_LAUNCHES(__real_vkQueueSubmit(queue, count, submits, VK_NULL_HANDLE); vkQueueWaitIdle(queue));
    return __real_vkQueueSubmit(queue, count, submits, fence);
}
// NOLINTEND(bugprone-reserved-identifier)
