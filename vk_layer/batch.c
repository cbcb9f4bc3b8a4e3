#include "vk_layer/batch.h"

#include "engine/core/events.h"
#include "engine/core/process.h"
#include "vk_layer/hooks.h"

#include <string.h>

struct batch {
    struct batch *next;
    VkDeferredOperationKHR operation;
    uint32_t count;
    char *infos; /* the copies, which lie after `edits` */
    struct edit edits[];
};

static const uint64_t NO_HANDLE = 0; /* such handles have 64 bits everywhere */

static void edit_info(struct batch *batch, const struct creation *creation, uint32_t index)
{
    size_t offset = index * creation->info_size;
    memcpy(batch->infos + offset, (const char *)creation->infos + offset, creation->info_size);
    creation->edit(&batch->edits[index], batch->infos + offset);
}

static struct batch *batch_new(const struct creation *creation)
{
    struct batch *batch =
        calloc(1, sizeof(*batch) + creation->count * (sizeof(struct edit) + creation->info_size));
    if (!batch)
        return NULL;
    batch->operation = creation->operation;
    batch->count = creation->count;
    batch->infos = (char *)(batch->edits + batch->count);
    for (uint32_t i = 0; i < batch->count; i++) {
        batch->edits[i].device = creation->device;
        edit_info(batch, creation, i);
    }
    return batch;
}

static void batch_free(struct batch *batch)
{
    for (uint32_t i = 0; batch && i < batch->count; i++)
        edit_free(&batch->edits[i]);
    free(batch);
}

static void warn_of_late_failure(const struct batch *batch)
{
    AUTO_TEXT struct text quirks = {0}, patches = {0};
    for (const struct edit *edit = batch->edits; edit < batch->edits + batch->count; edit++)
        list_for_each (held, edit->accounts)
            account_add_names(&held->account, OUTCOME_MENDED, &quirks, &patches);
    if (quirks.length)
        warn("the driver refused code mended by quirk %s; to see whether that is the cause, run with "
             "SPVMEND_DISABLE='%s'",
             quirks.data, quirks.data);
    else if (patches.length)
        warn("the driver refused code mended by patch %s; to see whether that is the cause, run without it",
             patches.data);
}

static bool was_made(const struct creation *creation, uint32_t index)
{
    return memcmp((const char *)creation->objects + index * sizeof(NO_HANDLE), &NO_HANDLE,
                  sizeof(NO_HANDLE)) != 0;
}

/* The whole call is repeated, as its objects may refer to each other by index, or be linked. */
static VkResult retry(struct batch *batch, const struct creation *creation, VkResult result)
{
    bool may_help = false;
    for (uint32_t i = 0; i < batch->count; i++) {
        if (was_made(creation, i))
            continue;
        batch->edits[i].is_retry = true;
        edit_info(batch, creation, i);
        may_help |= batch->edits[i].is_mended;
    }
    if (!may_help)
        return result;

    for (uint32_t i = 0; i < batch->count; i++)
        if (was_made(creation, i))
            creation->destroy(creation, i);
    return creation->create(creation, batch->infos);
}

/* An object that lacks a required fix is taken away again. */
static VkResult settle(struct batch *batch, const struct creation *creation, VkResult result)
{
    for (uint32_t i = 0; i < batch->count; i++) {
        if (!was_made(creation, i) || edit_settle(&batch->edits[i]))
            continue;
        creation->destroy(creation, i);
        memset((char *)creation->objects + i * sizeof(NO_HANDLE), 0, sizeof(NO_HANDLE));
        result = VK_ERROR_UNKNOWN;
    }
    return result;
}

/* A deferred operation cannot be called off, so its code is judged before the driver has it. */
static bool may_defer(struct batch *batch)
{
    bool is_allowed = true;
    for (uint32_t i = 0; i < batch->count; i++)
        is_allowed &= edit_settle(&batch->edits[i]);
    return is_allowed;
}

static VkResult make_none(const struct creation *creation, VkResult result)
{
    memset(creation->objects, 0, creation->count * sizeof(NO_HANDLE));
    return result;
}

static struct batch **link_to_deferred(struct vulkan_device *device, VkDeferredOperationKHR operation)
{
    struct batch **link = &device->deferred;
    while (*link && (*link)->operation != operation)
        link = &(*link)->next;
    return link;
}

/* The driver reads the copies until the operation is complete. That is certain when the program asks for
 * another, or destroys it. `batch` may be NULL. */
static void replace_deferred(struct vulkan_device *device, VkDeferredOperationKHR operation,
                             struct batch *batch)
{
    process_lock();
    struct batch **link = link_to_deferred(device, operation), *old = *link;
    if (old)
        *link = old->next;
    if (batch) {
        batch->next = device->deferred;
        device->deferred = batch;
    }
    process_unlock();
    batch_free(old);
}

VkResult batch_create(const struct creation *creation)
{
    struct batch *batch = batch_new(creation);
    if (!batch) {
        warn_out_of_memory();
        return settings_insist(process_settings()) ? make_none(creation, VK_ERROR_OUT_OF_HOST_MEMORY)
                                                   : creation->create(creation, creation->infos);
    }
    if (creation->operation && !may_defer(batch)) {
        batch_free(batch);
        return make_none(creation, VK_ERROR_UNKNOWN);
    }
    VkResult result = creation->create(creation, batch->infos);
    if (result < 0)
        result = retry(batch, creation, result);

    bool is_deferred = result == VK_OPERATION_DEFERRED_KHR;
    if (!is_deferred)
        result = settle(batch, creation, result);
    if (creation->operation)
        replace_deferred(creation->device, creation->operation, is_deferred ? batch : NULL);
    if (!creation->operation || !is_deferred)
        batch_free(batch);
    return result;
}

void batch_free_deferred(struct vulkan_device *device)
{
    while (device->deferred)
        replace_deferred(device, device->deferred->operation, NULL);
}

/* By now it is too late for a retry. */
VkResult hook_GetDeferredOperationResultKHR(VkDevice handle, VkDeferredOperationKHR operation)
{
    struct vulkan_device *device = records_find(handle);
    VkResult result = device->next.GetDeferredOperationResultKHR(handle, operation);
    if (result >= 0)
        return result;
    process_lock();
    const struct batch *batch = *link_to_deferred(device, operation);
    process_unlock();
    if (batch)
        warn_of_late_failure(batch);
    return result;
}

void hook_DestroyDeferredOperationKHR(VkDevice handle, VkDeferredOperationKHR operation,
                                      const VkAllocationCallbacks *allocator)
{
    struct vulkan_device *device = records_find(handle);
    replace_deferred(device, operation, NULL);
    device->next.DestroyDeferredOperationKHR(handle, operation, allocator);
}
