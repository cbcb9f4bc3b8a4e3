/* Holds all that a changed copy of one create-info points to, for as long as the driver may read it. */
#pragma once

#include "engine/core/program.h"
#include "vk_layer/records.h"

/* The account of one piece of code in the create-info. */
struct edit_account {
    struct account account;
    _Atomic bool *is_refusal_told; /* for a shader module, which many pipelines may use; else NULL */
};

struct edit {
    struct vulkan_device *device;
    bool is_retry;  /* the driver refused the mended code, so it is to get the original */
    bool is_mended; /* by a patch, or by an override */
    LIST(struct edit_account) accounts;
    bool is_incomplete; /* an account was lost for lack of memory */
    struct arena arena;
    LIST(void *) code;
    LIST(VkShaderModule) modules;
};

/* Changes the caller's copy of a create-info. */
typedef void edit_function(struct edit *edit, void *info);

/* Takes over the account. */
void edit_add_account(struct edit *edit, struct edit_account account);
/* Replaces `*code` and `*size`, if there is something to mend. */
bool edit_code(struct edit *edit, const uint32_t **code, size_t *size);
/* Sets `*module` to one that lasts as long as the edit. */
bool edit_add_module(struct edit *edit, const uint32_t *code, size_t size, VkShaderModule *module);
/* Logs that code came in a form that only this plan can have made. */
void edit_note_saved(const struct edit *edit);
/* Call this when the driver has made the object. False if it lacks a fix that the user insists on. */
bool edit_settle(struct edit *edit);
void edit_free(struct edit *edit);
