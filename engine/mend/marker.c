#include "engine/mend/marker.h"

#include <stdio.h>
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

void marker_write(struct spv_builder *b, const char *patches)
{
    struct spv_inst old = find_marker(b->module);
    if (spv_exists(old))
        spv_remove(b, old);
    char size[24];
    snprintf(size, sizeof(size), "%zu ", spv_output_size(b));

    AUTO_TEXT struct text text = {0};
    text_add(&text, PREFIX);
    text_add(&text, size);
    text_add(&text, patches);
    if (text.failed)
        spv_fail_memory(b);
    spv_insert_string(b, spv_section(b, SPV_SECTION_MARKER), SpvOpSourceExtension, text_string(&text));
}
