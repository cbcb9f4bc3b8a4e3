/* What a device can do beyond the minimum. A patch never makes a module need a feature that is not there. */
#pragma once

enum spv_feature {
    SPV_FEATURE_INT8 = 1 << 0,
    SPV_FEATURE_INT16 = 1 << 1,
    SPV_FEATURE_INT64 = 1 << 2,
    SPV_FEATURE_FLOAT16 = 1 << 3,
    SPV_FEATURE_FLOAT64 = 1 << 4,
    SPV_FEATURE_INT64_ATOMICS = 1 << 5,
    SPV_FEATURE_SUBGROUPS = 1 << 6,
    SPV_FEATURE_SUBGROUP_SHUFFLE = 1 << 7,
    SPV_FEATURE_SUBGROUP_BALLOT = 1 << 8,
    SPV_FEATURE_SUBGROUP_ARITHMETIC = 1 << 9,
    SPV_FEATURE_WORK_GROUP_FUNCTIONS = 1 << 10,
    SPV_FEATURE_GENERIC_POINTERS = 1 << 11,
    SPV_FEATURE_SPIRV = 1 << 12,           /* the driver takes SPIR-V at all */
    SPV_FEATURE_DEVICE_POINTERS = 1 << 13, /* Vulkan's bufferDeviceAddress */
    SPV_FEATURE_COOPERATIVE_MATRIX = 1 << 14,
    SPV_ALL_FEATURES = (1 << 15) - 1,
};
