#include "vk_layer/edit.h"

#include "engine/core/events.h"

#include <stdatomic.h>

static struct plan_list plans_of(const struct edit *edit)
{
    return (struct plan_list){&edit->device->plan, 1, 1};
}

void edit_add_account(struct edit *edit, struct edit_account account)
{
    edit->is_incomplete |= account.account.is_incomplete;
    if (account.account.entries.count && list_push(edit->accounts, account))
        return;
    edit->is_incomplete |= account.account.entries.count > 0;
    account_free(&account.account);
}

bool edit_code(struct edit *edit, const uint32_t **code, size_t *size)
{
    if (edit->is_retry || !*code)
        return false;
    struct program program;
    struct plan_list plans = plans_of(edit);
    program_mend(&program, &plans, ROUTE_SPIRV, *code, *size);
    switches_note(&edit->device->switches, &program);
    bool is_mended = program.code && list_push(edit->code, program.code);
    if (is_mended) {
        edit->is_mended = true;
        *code = program.code;
        *size = program.size;
        program.code = NULL;
    } else if (program.code) {
        warn_out_of_memory();
        account_take_back(&program.account, OUTCOME_UNREAD, "out of memory");
    }
    edit_add_account(edit, (struct edit_account){.account = program.account});
    program.account = (struct account){0};
    program_free(&program);
    return is_mended;
}

void edit_note_saved(const struct edit *edit)
{
    struct plan_list plans = plans_of(edit);
    if (!edit->is_retry)
        program_record(&(struct program){.route = ROUTE_BINARY}, &plans, span_of(""));
}

static void take_back(struct edit_account *held)
{
    /* What the device was created with stays. */
    list_for_each (entry, held->account.entries)
        if (entry->outcome == OUTCOME_MENDED)
            entry->outcome = OUTCOME_REFUSED;
    if (held->is_refusal_told && atomic_exchange(held->is_refusal_told, true))
        list_for_each (entry, held->account.entries)
            entry->told = entry->outcome;
}

bool edit_settle(struct edit *edit)
{
    struct plan_list plans = plans_of(edit);
    bool is_allowed = true;
    if (!edit->accounts.count || edit->is_incomplete)
        is_allowed = account_settle(&(struct account){.is_incomplete = edit->is_incomplete}, &plans, NULL);
    if (edit->is_retry && edit->is_mended && !edit->accounts.count)
        warn("the driver refused an override, and took the program's own code");
    list_for_each (held, edit->accounts) {
        if (edit->is_retry)
            take_back(held);
        is_allowed &= account_settle(&held->account, &plans, NULL);
    }
    return is_allowed;
}

bool edit_add_module(struct edit *edit, const uint32_t *code, size_t size, VkShaderModule *module)
{
    const struct vulkan_device *device = edit->device;
    VkShaderModuleCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = size, .pCode = code};
    VkShaderModule made;
    if (device->next.CreateShaderModule(device->handle, &info, NULL, &made) != VK_SUCCESS)
        return false;
    if (!list_push(edit->modules, made)) {
        device->next.DestroyShaderModule(device->handle, made, NULL);
        return false;
    }
    *module = made;
    return true;
}

void edit_free(struct edit *edit)
{
    if (edit->arena.failed)
        warn_out_of_memory();
    list_for_each (module, edit->modules)
        edit->device->next.DestroyShaderModule(edit->device->handle, *module, NULL);
    list_for_each (code, edit->code)
        free(*code);
    list_free(edit->modules);
    list_free(edit->code);
    list_for_each (held, edit->accounts)
        account_free(&held->account);
    list_free(edit->accounts);
    arena_free(&edit->arena);
}
