/* zeModuleCreate takes one module, or several to link. The driver gets copies of the program's structures. */
#include "engine/core/build.h"
#include "engine/core/events.h"
#include "ze_layer/hooks.h"

#include <string.h>

struct input {
    struct program program;
    struct build build;
};

/* The arrays are laid out as ze_module_program_exp_desc_t wants them. */
struct inputs {
    size_t count;
    struct input *each;
    size_t *sizes;
    const uint8_t **codes;
    const char **options;
};

static const ze_module_program_exp_desc_t *find_linked_inputs(const ze_module_desc_t *desc)
{
    const ze_base_desc_t *node = desc->pNext;
    while (node && node->stype != ZE_STRUCTURE_TYPE_MODULE_PROGRAM_EXP_DESC)
        node = node->pNext;
    return (const void *)node;
}

/* False if the call should pass as it is. The driver has its own errors for what is missing. */
static bool copy_inputs(struct inputs *inputs, struct arena *arena, const ze_module_desc_t *desc)
{
    const ze_module_program_exp_desc_t *linked = find_linked_inputs(desc);
    if (linked && linked != desc->pNext) {
        /* We would have to copy the structures before it, whose sizes we do not know. */
        warn(
            "linked modules go to the driver unmended, because another extension comes first in their chain");
        return false;
    }
    if (linked && (!linked->count || !linked->inputSizes || !linked->pInputModules))
        return false;

    size_t count = linked ? linked->count : 1;
    *inputs =
        (struct inputs){count, arena_new(arena, struct input, count), arena_new(arena, size_t, count),
                        arena_new(arena, const uint8_t *, count), arena_new(arena, const char *, count)};
    if (arena->failed) {
        warn_out_of_memory();
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        inputs->sizes[i] = linked ? linked->inputSizes[i] : desc->inputSize;
        inputs->codes[i] = linked ? linked->pInputModules[i] : desc->pInputModule;
        inputs->options[i] = !linked               ? desc->pBuildFlags
                             : linked->pBuildFlags ? linked->pBuildFlags[i]
                                                   : NULL;
        if (!inputs->codes[i] || !inputs->sizes[i])
            return false;
    }
    return true;
}

/* Returns whether anything changed. */
static bool mend_inputs(struct inputs *inputs, const struct plan_list *plans, enum route route)
{
    bool changed = false;
    for (size_t i = 0; i < inputs->count; i++) {
        struct input *input = &inputs->each[i];
        program_mend(&input->program, plans, route, inputs->codes[i], inputs->sizes[i]);
        input->build.given = inputs->options[i];
        build_add_program(&input->build, &input->program, plans, false);
        const char *options = build_options(&input->build);
        inputs->options[i] = options ? options : "";
        if (input->program.code) {
            inputs->codes[i] = input->program.code;
            inputs->sizes[i] = input->program.size;
        }
        changed |= input->program.code || input->build.parts.count;
    }
    return changed;
}

static void read_log(const struct loader *loader, ze_module_build_log_handle_t log, struct text *message)
{
    size_t size = 0;
    char *room = loader->zeModuleBuildLogGetString(log, &size, NULL) == ZE_RESULT_SUCCESS && size
                     ? text_extend(message, size)
                     : NULL;
    if (room)
        text_truncate(message, loader->zeModuleBuildLogGetString(log, &size, room) == ZE_RESULT_SUCCESS
                                   ? strlen(room)
                                   : 0);
}

/* Some of Intel's drivers return success, and a module that crashes them when it is used. Only the log tells.
 */
static bool is_built(ze_result_t result, const struct text *message)
{
    return result == ZE_RESULT_SUCCESS && !strstr(text_string(message), "backend compiler failed build");
}

static ze_result_t attempt(const struct loader *loader, ze_pfnModuleCreate_t create,
                           const struct module_call *call, const ze_module_desc_t *desc, struct text *message)
{
    ze_module_build_log_handle_t log = NULL;
    ze_result_t result = create(call->context, call->device, desc, call->module, &log);
    if (log)
        read_log(loader, log, message);
    if (call->log)
        *call->log = log;
    else if (log)
        loader->zeModuleBuildLogDestroy(log);
    return result;
}

static ze_result_t create_from(const struct loader *loader, ze_pfnModuleCreate_t create,
                               const struct module_call *call, const struct inputs *inputs,
                               struct text *message)
{
    ze_module_desc_t desc = *call->desc;
    ze_module_program_exp_desc_t linked;
    if (find_linked_inputs(&desc)) {
        linked = *find_linked_inputs(&desc);
        linked.inputSizes = inputs->sizes;
        linked.pInputModules = inputs->codes;
        linked.pBuildFlags = inputs->options;
        desc.pNext = &linked;
    } else {
        desc.inputSize = inputs->sizes[0];
        desc.pInputModule = inputs->codes[0];
        desc.pBuildFlags = inputs->options[0];
    }
    return attempt(loader, create, call, &desc, message);
}

static void discard(const struct loader *loader, const struct module_call *call, ze_result_t result)
{
    if (result == ZE_RESULT_SUCCESS)
        loader->zeModuleDestroy(*call->module);
    if (call->log && *call->log)
        loader->zeModuleBuildLogDestroy(*call->log);
}

static void drop_fixes(struct inputs *inputs, const struct text *refusal)
{
    for (struct input *input = inputs->each; input < inputs->each + inputs->count; input++) {
        account_take_back(&input->program.account, OUTCOME_REFUSED, refusal->data);
        list_for_each (part, input->build.parts)
            part->is_on = false;
    }
}

/* The log is the driver's own object, so the reason for a failure goes to stderr alone. */
static ze_result_t finish(const struct loader *loader, const struct module_call *call,
                          const struct plan *plan, struct account whole, bool is_allowed)
{
    if (is_allowed) {
        binaries_expect(*call->module, plan, whole);
        return ZE_RESULT_SUCCESS;
    }
    account_free(&whole);
    loader->zeModuleDestroy(*call->module);
    *call->module = NULL;
    return ZE_RESULT_ERROR_MODULE_BUILD_FAILURE;
}

static ze_result_t create_mended(const struct loader *loader, ze_pfnModuleCreate_t create,
                                 const struct module_call *call, const struct plan_list *plans,
                                 struct inputs *inputs)
{
    AUTO_TEXT struct text refusal = {0}, message = {0};
    enum route route = call->desc->format == ZE_MODULE_FORMAT_IL_SPIRV ? ROUTE_SPIRV : ROUTE_BINARY;
    bool changed = mend_inputs(inputs, plans, route);
    ze_result_t result =
        changed ? create_from(loader, create, call, inputs, &refusal) : ZE_RESULT_ERROR_UNKNOWN;
    if (!is_built(result, &refusal)) {
        if (changed) {
            discard(loader, call, result);
            drop_fixes(inputs, &refusal);
        }
        result = attempt(loader, create, call, call->desc, &message);
    }

    struct account whole = {0};
    bool has_built = is_built(result, &message), is_allowed = true;
    for (struct input *input = inputs->each; input < inputs->each + inputs->count; input++) {
        is_allowed &= !has_built || account_settle(&input->program.account, plans, NULL);
        account_inherit(&whole, &input->program.account);
        build_record(&input->build, &input->program, !has_built);
        build_free(&input->build);
        program_free(&input->program);
    }
    if (result == ZE_RESULT_SUCCESS)
        return finish(loader, call, plans->items[0], whole, is_allowed);
    account_free(&whole);
    return result;
}

ze_result_t create_mended_module(const struct loader *loader, ze_pfnModuleCreate_t create,
                                 const struct module_call *call)
{
    const struct plan *plan = call->desc && call->module ? plan_of_device(loader, call->device) : NULL;
    const struct plan_list plans = {.items = &plan, .count = plan ? 1 : 0};
    AUTO_ARENA struct arena arena = {0};
    struct inputs inputs;
    bool needs_code = plan && plans_need_code(&plans);
    if (needs_code && copy_inputs(&inputs, &arena, call->desc))
        return create_mended(loader, create, call, &plans, &inputs);

    ze_result_t result = create(call->context, call->device, call->desc, call->module, call->log);
    if (result != ZE_RESULT_SUCCESS || !call->module)
        return result;
    struct account account = {.route = ROUTE_SPIRV};
    if (needs_code)
        account_note_all(&account, &plans, OUTCOME_UNREAD, "its linked modules could not be copied");
    bool is_allowed = account_settle(&account, &plans, NULL);
    return finish(loader, call, plan, account, is_allowed);
}
