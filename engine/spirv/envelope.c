#include "engine/spirv/envelope.h"

#include "engine/spirv/module.h"

#include <string.h>

enum {
    /* A header may hold the device's name. */
    LONGEST_HEADER = 1024
};

struct layout {
    size_t size_offset, module_offset;
};

static bool find_layout(struct span binary, struct layout *layout)
{
    size_t start = 0;
    while (start < binary.length && start < LONGEST_HEADER &&
           !spv_has_magic(binary.start + start, binary.length - start))
        start++;
    if (!spv_has_magic(binary.start + start, binary.length - start))
        return false;
    for (size_t words = start / sizeof(uint32_t); words-- > 0;) {
        uint32_t word;
        *layout = (struct layout){words * sizeof(word), start};
        memcpy(&word, binary.start + layout->size_offset, sizeof(word));
        if (word == binary.length - start)
            return true;
    }
    return false;
}

struct span spv_envelope_content(struct span binary)
{
    struct layout layout;
    if (!find_layout(binary, &layout))
        return span_of("");
    return (struct span){binary.start + layout.module_offset, binary.length - layout.module_offset};
}

void spv_envelope_refill(struct text *output, struct span binary, struct span module)
{
    struct layout layout;
    if (!find_layout(binary, &layout)) {
        output->failed = true;
        return;
    }
    size_t after_size = layout.size_offset + sizeof(uint32_t);
    text_add_bytes(output, binary.start, layout.size_offset);
    text_add_bytes(output, &(uint32_t){(uint32_t)module.length}, sizeof(uint32_t));
    text_add_bytes(output, binary.start + after_size, layout.module_offset - after_size);
    text_add_bytes(output, module.start, module.length);
}
