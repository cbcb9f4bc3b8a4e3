#include "mend/marker.h"

#include <stdlib.h>
#include <string.h>

static const char PREFIX[] = "spvmend ";

static struct spv_inst find_marker(const struct spv_module *module)
{
    struct spv_inst inst = spv_after_modes(module);
    bool is_marker = inst.words < spv_end(module).words && spv_opcode(inst) == SpvOpSourceExtension &&
                     has_prefix(spv_string_arg(inst, 0), PREFIX);
    return is_marker ? inst : SPV_NO_INST;
}

const char *marker_patches(const struct spv_module *module)
{
    struct spv_inst marker = find_marker(module);
    if (!spv_exists(marker))
        return "";
    char *patches;
    unsigned long size = strtoul(spv_string_arg(marker, 0) + strlen(PREFIX), &patches, 10);
    return size == module->size - spv_length(marker) ? patches : "";
}

bool marker_write(uint32_t **code, size_t *size, const char *patches)
{
    struct spv_module module; /* large, and only these two are read */
    module.words = *code;
    module.size = (uint32_t)(*size / sizeof(uint32_t));
    struct spv_inst old = find_marker(&module);
    size_t offset = (size_t)(spv_after_modes(&module).words - *code);
    size_t old_length = spv_exists(old) ? spv_length(old) : 0;

    AUTO_TEXT struct text text = {0};
    text_printf(&text, "%s%zu %s", PREFIX, module.size - old_length, patches);
    size_t length = 1 + spv_string_words(text_string(&text));
    uint32_t *words =
        text.failed || length > UINT16_MAX ? NULL : realloc(*code, *size + length * sizeof(uint32_t));
    if (!words)
        return false;

    memmove(words + offset + length, words + offset + old_length,
            (module.size - offset - old_length) * sizeof(uint32_t));
    words[offset] = (uint32_t)length << SpvWordCountShift | SpvOpSourceExtension;
    words[offset + length - 1] = 0;
    memcpy(words + offset + 1, text.data, text.length);
    *code = words;
    *size = (module.size - old_length + length) * sizeof(uint32_t);
    return true;
}
