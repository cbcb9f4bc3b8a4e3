#include "vk_layer/edit.h"

#include "engine/core/events.h"

static void add_words(struct text *list, const char *words)
{
    for_each_word (word, words, " ") {
        AUTO_TEXT struct text name = {0};
        text_add_bytes(&name, word.start, word.length);
        words_add_once(list, text_string(&name));
    }
}

void edit_add_names(struct edit *edit, const char *quirks, const char *patches)
{
    edit->is_mended = true;
    add_words(&edit->quirks, quirks);
    add_words(&edit->patches, patches);
}

bool edit_code(struct edit *edit, const uint32_t **code, size_t *size)
{
    if (edit->is_retry || !*code)
        return false;
    struct program program;
    program_mend(&program, &(struct plan_list){&edit->device->plan, 1, 1}, ROUTE_SPIRV, *code, *size);
    bool is_mended = program.code && list_push(edit->code, program.code);
    if (is_mended) {
        edit_add_names(edit, text_string(&program.quirks), text_string(&program.patches));
        *code = program.code;
        *size = program.size;
        program.code = NULL;
    } else if (program.code) {
        warn_out_of_memory();
    }
    program_free(&program);
    return is_mended;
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
    text_free(&edit->quirks);
    text_free(&edit->patches);
    arena_free(&edit->arena);
}
