#pragma once

#include "engine/quirks/device.h"
#include "icd_layer/hooks/api.h"

/* What a mended driver's version ends with, before the plan's hash. */
#define DRIVER_VERSION_SUFFIX " spvmend-"

/* Needs only the table's clGetDeviceInfo and clGetPlatformInfo. False for a bad handle, or without memory. */
bool opencl_describe(const cl_icd_dispatch *cl, cl_device_id id, struct device *device);
