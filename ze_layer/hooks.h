/* The Level Zero calls that spvmend steps into. */
#pragma once

#include "engine/core/account.h"

#include <level_zero/ze_ddi.h>

/* X(type, name): the loader's functions that we use. */
#define LOADER_FUNCTIONS(X)                                           \
    X(ze_pfnDeviceGet_t, zeDeviceGet)                                 \
    X(ze_pfnDeviceGetModuleProperties_t, zeDeviceGetModuleProperties) \
    X(ze_pfnDeviceGetProperties_t, zeDeviceGetProperties)             \
    X(ze_pfnDriverGetProperties_t, zeDriverGetProperties)             \
    X(ze_pfnModuleBuildLogDestroy_t, zeModuleBuildLogDestroy)         \
    X(ze_pfnModuleBuildLogGetString_t, zeModuleBuildLogGetString)     \
    X(ze_pfnModuleCreate_t, zeModuleCreate)                           \
    X(ze_pfnModuleDestroy_t, zeModuleDestroy)                         \
    X(ze_pfnModuleGetNativeBinary_t, zeModuleGetNativeBinary)

struct loader {
#define DECLARE_FUNCTION(type, name) type name;
    LOADER_FUNCTIONS(DECLARE_FUNCTION)
#undef DECLARE_FUNCTION
};

/* A device does not tell its driver, so we note that when the program lists the driver's devices. */
void devices_found(const struct loader *loader, ze_driver_handle_t driver, const ze_device_handle_t *devices,
                   uint32_t count);
/* NULL for a bad handle, or without memory. */
const struct plan *plan_of_device(const struct loader *loader, ze_device_handle_t device);

/* The arguments of zeModuleCreate. */
struct module_call {
    ze_context_handle_t context;
    ze_device_handle_t device;
    const ze_module_desc_t *desc;
    ze_module_handle_t *module;
    ze_module_build_log_handle_t *log;
};

ze_result_t create_mended_module(const struct loader *loader, ze_pfnModuleCreate_t create,
                                 const struct module_call *call);

/* Call this for every new module, as its handle may have been another's. Takes over `account`. With no plan,
 * the module is only forgotten. */
void binaries_expect(ze_module_handle_t module, const struct plan *plan, struct account account);
ze_result_t get_native_binary(ze_pfnModuleGetNativeBinary_t get, ze_module_handle_t module, size_t *size,
                              uint8_t *binary);
