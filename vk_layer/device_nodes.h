/* The structures that may extend VkDeviceCreateInfo. generate_features.py writes the table. */
#pragma once

#include "vk_layer/api.h"

struct device_node {
    uint32_t type, size;
    const char *features; /* words: the VkBool32 members that follow pNext */
};

/* What is newer than Debian 12's registry, and named by a shipped quirk. */
#define NEWER_DEVICE_NODES {1000574000, sizeof(VkBaseInStructure) + sizeof(uint64_t), "maintenance8"},

/* A whole version's features come after the same in a structure of their own. Ends with a size of 0. */
extern const struct device_node DEVICE_NODES[];
