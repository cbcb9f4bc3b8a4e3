/* Turns on the extensions and features that quirks name, when a device is created. */
#pragma once

#include "engine/core/program.h"
#include "vk_layer/api.h"

struct switch_queries {
    PFN_vkEnumerateDeviceExtensionProperties list_extensions;
    PFN_vkGetPhysicalDeviceFeatures2 get_features; /* may be NULL */
};

/* What came of each step that names some. */
struct switches {
    struct arena arena;
    LIST(struct switch_result {
        const struct step *step;
        enum outcome outcome;
        const char *detail;
    })
    results;
};

/* Points `info`, a copy of the program's, at longer lists, which live as long as `switches`. A quirk gets all
 * that it names, or nothing. Returns whether `info` has changed. */
bool switches_add(struct switches *switches, const struct plan *plan, const struct switch_queries *vk,
                  VkPhysicalDevice physical, VkDeviceCreateInfo *info);
/* For when the device could be created only as the program asked for it. */
void switches_take_back(struct switches *switches, VkResult refusal);
/* Notes the results in the account of a module on that device. */
void switches_note(const struct switches *switches, struct program *program);
void switches_free(struct switches *switches);
