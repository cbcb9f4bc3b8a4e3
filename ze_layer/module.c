/* zeModuleCreate takes one module, or several to link. The driver gets copies of the program's structures. */
#include "engine/core/build.h"
#include "engine/core/events.h"
#include "ze_layer/hooks.h"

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

static ze_result_t create_from(ze_pfnModuleCreate_t create, const struct module_call *call,
                               const struct inputs *inputs)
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
    /* A failed build may leave a log, which is ours to destroy if we try again. */
    if (call->log)
        *call->log = NULL;
    return create(call->context, call->device, &desc, call->module, call->log);
}

static void add_words(struct text *list, const char *words)
{
    for_each_word (word, words, " ") {
        AUTO_TEXT struct text copy = {0};
        text_add_bytes(&copy, word.start, word.length);
        words_add_once(list, text_string(&copy));
    }
}

static void drop_fixes(struct inputs *inputs, bool is_their_fault)
{
    AUTO_TEXT struct text quirks = {0}, patches = {0};
    for (struct input *input = inputs->each; input < inputs->each + inputs->count; input++) {
        add_words(&quirks, input->program.quirks.data);
        add_words(&patches, input->program.patches.data);
        list_for_each (part, input->build.parts) {
            step_add_names(part->step, &quirks, &patches);
            part->is_on = false;
        }
    }
    if (is_their_fault)
        warn_refused(&quirks, &patches, true);
}

ze_result_t create_mended_module(const struct loader *loader, ze_pfnModuleCreate_t create,
                                 const struct module_call *call)
{
    const struct plan *plan = call->desc ? plan_of_device(loader, call->device) : NULL;
    const struct plan_list plans = {.items = &plan, .count = plan ? 1 : 0};
    AUTO_ARENA struct arena arena = {0};
    struct inputs inputs;
    if (!plan || !plans_need_code(&plans) || !copy_inputs(&inputs, &arena, call->desc))
        return create(call->context, call->device, call->desc, call->module, call->log);

    enum route route = call->desc->format == ZE_MODULE_FORMAT_IL_SPIRV ? ROUTE_SPIRV : ROUTE_BINARY;
    bool changed = mend_inputs(&inputs, &plans, route);
    ze_result_t result = changed ? create_from(create, call, &inputs) : ZE_RESULT_ERROR_UNKNOWN;
    if (result != ZE_RESULT_SUCCESS) {
        if (changed && call->log && *call->log) {
            loader->zeModuleBuildLogDestroy(*call->log);
            *call->log = NULL;
        }
        result = create(call->context, call->device, call->desc, call->module, call->log);
        drop_fixes(&inputs, changed && result == ZE_RESULT_SUCCESS);
    }
    for (struct input *input = inputs.each; input < inputs.each + inputs.count; input++) {
        build_record(&input->build, &input->program, result != ZE_RESULT_SUCCESS);
        build_free(&input->build);
        program_free(&input->program);
    }
    return result;
}
