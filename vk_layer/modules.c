#include "vk_layer/modules.h"

#include "engine/core/process.h"
#include "vk_layer/hooks.h"

#include <search.h>
#include <string.h>

struct original {
    VkShaderModule module;
    struct account account;
    _Atomic bool is_refusal_told;
    size_t size;
    uint32_t code[];
};

static int compare(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(VkShaderModule));
}

static void free_original(void *item)
{
    struct original *original = item;
    account_free(&original->account);
    free(original);
}

/* Takes the edit's account. If memory runs out, all that is lost is the retry. */
static void keep_original(struct edit *edit, const VkShaderModuleCreateInfo *info, VkShaderModule module)
{
    struct original *original = malloc(sizeof(*original) + info->codeSize);
    if (!original)
        return;
    *original = (struct original){.module = module, .size = info->codeSize};
    if (edit->accounts.count)
        original->account = edit->accounts.items[--edit->accounts.count].account;
    memcpy(original->code, info->pCode, info->codeSize);

    process_lock();
    struct original **kept = tsearch(original, &edit->device->originals, compare);
    bool is_kept = kept && *kept == original;
    process_unlock();
    if (!is_kept)
        free_original(original);
}

static struct original *find_original(struct vulkan_device *device, VkShaderModule module)
{
    struct original **found = tfind(&module, &device->originals, compare);
    return found ? *found : NULL;
}

bool modules_restore(struct edit *edit, VkShaderModule *module)
{
    /* The program may not destroy a module while it makes a pipeline of it. */
    process_lock();
    struct original *original = find_original(edit->device, *module);
    process_unlock();
    if (!original)
        return false;
    struct edit_account copy = {.is_refusal_told = &original->is_refusal_told};
    account_inherit(&copy.account, &original->account);
    edit_add_account(edit, copy);
    edit->is_mended = true;
    return edit_add_module(edit, original->code, original->size, module);
}

void modules_forget(struct vulkan_device *device)
{
    tdestroy(device->originals, free_original);
}

VkResult hook_CreateShaderModule(VkDevice handle, const VkShaderModuleCreateInfo *info,
                                 const VkAllocationCallbacks *allocator, VkShaderModule *module)
{
    struct edit edit = {.device = records_find(handle)};
    PFN_vkCreateShaderModule create = edit.device->next.CreateShaderModule;
    VkShaderModuleCreateInfo mended = *info;
    VkResult result =
        create(handle, edit_code(&edit, &mended.pCode, &mended.codeSize) ? &mended : info, allocator, module);
    edit.is_retry = result != VK_SUCCESS && edit.is_mended;
    if (edit.is_retry)
        result = create(handle, info, allocator, module);

    if (result == VK_SUCCESS && !edit_settle(&edit)) {
        edit.device->next.DestroyShaderModule(handle, *module, allocator);
        *module = VK_NULL_HANDLE;
        result = VK_ERROR_UNKNOWN;
    } else if (result == VK_SUCCESS && edit.is_mended && !edit.is_retry) {
        keep_original(&edit, info, *module);
    }
    edit_free(&edit);
    return result;
}

void hook_DestroyShaderModule(VkDevice handle, VkShaderModule module, const VkAllocationCallbacks *allocator)
{
    /* First, as another thread may get the same handle as soon as the driver has it back. */
    struct vulkan_device *device = records_find(handle);
    process_lock();
    struct original *original = find_original(device, module);
    if (original)
        tdelete(original, &device->originals, compare);
    process_unlock();
    if (original)
        free_original(original);
    device->next.DestroyShaderModule(handle, module, allocator);
}
