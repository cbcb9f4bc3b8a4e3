#include "engine/core/chipstar.h"
#include "engine/core/events.h"
#include "engine/core/process.h"
#include "ze_layer/hooks.h"

#include <stdio.h>

enum {
    VENDOR_INTEL = 0x8086,
    /* Level Zero's SPIR-V environment requires these of every device. */
    REQUIRED_FEATURES = SPV_FEATURE_SPIRV | SPV_FEATURE_INT8 | SPV_FEATURE_INT16 | SPV_FEATURE_INT64 |
                        SPV_FEATURE_GENERIC_POINTERS | SPV_FEATURE_WORK_GROUP_FUNCTIONS |
                        SPV_FEATURE_SUBGROUPS,
};

struct known_device {
    ze_device_handle_t handle;
    const struct plan *plan;
};

static LIST(struct known_device) known_devices;

static bool get_properties(const struct loader *loader, ze_device_handle_t handle,
                           ze_device_properties_t *properties)
{
    *properties = (ze_device_properties_t){.stype = ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES};
    return handle && loader->zeDeviceGetProperties(handle, properties) == ZE_RESULT_SUCCESS;
}

static uint32_t optional_features(const struct loader *loader, ze_device_handle_t handle)
{
    ze_device_module_properties_t module = {.stype = ZE_STRUCTURE_TYPE_DEVICE_MODULE_PROPERTIES};
    if (loader->zeDeviceGetModuleProperties(handle, &module) != ZE_RESULT_SUCCESS)
        return 0;
    return (module.flags & ZE_DEVICE_MODULE_FLAG_FP16 ? SPV_FEATURE_FLOAT16 : 0u) |
           (module.flags & ZE_DEVICE_MODULE_FLAG_FP64 ? SPV_FEATURE_FLOAT64 : 0u) |
           (module.flags & ZE_DEVICE_MODULE_FLAG_INT64_ATOMICS ? SPV_FEATURE_INT64_ATOMICS : 0u);
}

/* Intel's driver packs 1.3.BUILD, where BUILD is the third number of its release, as in 26.09.37435.1. */
static void describe_version(const struct loader *loader, ze_driver_handle_t driver, struct device *device)
{
    ze_driver_properties_t properties = {.stype = ZE_STRUCTURE_TYPE_DRIVER_PROPERTIES};
    if (!driver || loader->zeDriverGetProperties(driver, &properties) != ZE_RESULT_SUCCESS)
        return;
    uint32_t packed = properties.driverVersion;
    snprintf(device->version_text, sizeof(device->version_text), "%u.%u.%u", packed >> 24,
             packed >> 16 & 0xff, packed & 0xffff);
    device->version = version_find(device->version_text);
}

static const struct plan *make_plan(const struct loader *loader, ze_driver_handle_t driver,
                                    ze_device_handle_t handle, const ze_device_properties_t *properties)
{
    bool is_intel_gpu = properties->vendorId == VENDOR_INTEL && properties->type == ZE_DEVICE_TYPE_GPU;
    struct device device = {
        .api = API_LEVEL_ZERO,
        .platform = "Level Zero",
        .vendor_id = properties->vendorId,
        .device_id = properties->deviceId,
        .features = REQUIRED_FEATURES | optional_features(loader, handle),
    };
    snprintf(device.driver, sizeof(device.driver), "%s", is_intel_gpu ? "intel-gpu" : "unknown");
    snprintf(device.name, sizeof(device.name), "%.*s", (int)sizeof(device.name) - 1, properties->name);
    describe_version(loader, driver, &device);
    return process_plan(&device);
}

/* With `properties`, a sub-device gets the plan of a device of its model. */
static const struct plan *find_plan(ze_device_handle_t handle, const ze_device_properties_t *properties)
{
    const struct plan *found = NULL;
    process_lock();
    list_for_each (known, known_devices)
        if (known->handle == handle ||
            (!found && properties && known->plan->device.vendor_id == properties->vendorId &&
             known->plan->device.device_id == properties->deviceId))
            found = known->plan;
    process_unlock();
    return found;
}

static void remember(ze_device_handle_t handle, const struct plan *plan)
{
    process_lock();
    bool has_memory = list_push(known_devices, (struct known_device){handle, plan});
    process_unlock();
    if (!has_memory)
        warn_out_of_memory();
    publish_plan_for_chipstar(plan);
}

void devices_found(const struct loader *loader, ze_driver_handle_t driver, const ze_device_handle_t *devices,
                   uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        ze_device_properties_t properties;
        if (find_plan(devices[i], NULL) || !get_properties(loader, devices[i], &properties))
            continue;
        const struct plan *plan = make_plan(loader, driver, devices[i], &properties);
        if (plan)
            remember(devices[i], plan);
    }
}

const struct plan *plan_of_device(const struct loader *loader, ze_device_handle_t device)
{
    ze_device_properties_t properties;
    if (!get_properties(loader, device, &properties))
        return NULL;
    const struct plan *plan = find_plan(device, &properties);
    return plan ? plan : make_plan(loader, NULL, device, &properties);
}
