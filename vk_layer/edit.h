/* Holds all that a changed copy of one create-info points to, for as long as the driver may read it. */
#pragma once

#include "engine/core/program.h"
#include "vk_layer/records.h"

struct edit {
    struct vulkan_device *device;
    bool is_retry;  /* the driver refused the mended code, so it is to get the original */
    bool is_mended; /* by `quirks` and `patches`, or by an override */
    struct text quirks, patches;
    struct arena arena;
    LIST(void *) code;
    LIST(VkShaderModule) modules;
};

/* Changes the caller's copy of a create-info. */
typedef void edit_function(struct edit *edit, void *info);

void edit_add_names(struct edit *edit, const char *quirks, const char *patches);
/* Replaces `*code` and `*size`, if there is something to mend. */
bool edit_code(struct edit *edit, const uint32_t **code, size_t *size);
/* Sets `*module` to one that lasts as long as the edit. */
bool edit_add_module(struct edit *edit, const uint32_t *code, size_t size, VkShaderModule *module);
void edit_free(struct edit *edit);
