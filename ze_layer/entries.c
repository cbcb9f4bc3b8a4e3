/* Level Zero has no layers, so we come in by LD_PRELOAD, in two places. The loader fills its tables by
 * calling its own exported functions; a hook there sees every caller, even one that uses dlsym. A loader
 * linked with -Bsymbolic-functions, as Ubuntu links, hides those calls, and then we hook the program's own.
 */
#include "engine/core/events.h"
#include "engine/core/interpose.h"
#include "ze_layer/hooks.h"

#include <stdatomic.h>
#include <string.h>

#define LOADER_FILE "libze_loader"

static const struct loader *_Atomic the_loader;
/* What the loader's tables held, once we are in them. */
static _Atomic ze_pfnDeviceGet_t tables_device_get;
static _Atomic ze_pfnModuleCreate_t tables_module_create;
static _Atomic ze_pfnModuleGetNativeBinary_t tables_get_binary;

/* Threads may race here, and the first wins. A lock could deadlock with the dynamic linker's. */
static const struct loader *open_loader(void *library)
{
    struct loader found;
#define FIND_FUNCTION(type, name)                     \
    found.name = (type)find_function(library, #name); \
    if (!found.name)                                  \
        return NULL;
    LOADER_FUNCTIONS(FIND_FUNCTION)

    struct loader *loader = malloc(sizeof(*loader));
    const struct loader *earlier = NULL;
    if (!loader) {
        warn_out_of_memory();
        return NULL;
    }
    *loader = found;
    if (!atomic_compare_exchange_strong(&the_loader, &earlier, loader)) {
        free(loader);
        return earlier;
    }
    event_loaded("level-zero", (const void *)loader->zeModuleCreate);
    return loader;
}

/* The function that the caller would have got without us. Opens the loader too, if that can be done. */
static void *find_next(const char *name, const void *caller)
{
    void *library;
    if (!find_next_library(name, caller, LOADER_FILE, &library))
        return NULL;
    if (!the_loader)
        open_loader(library);
    return find_function(library, name);
}

static ze_result_t get_devices(ze_pfnDeviceGet_t get, ze_driver_handle_t driver, uint32_t *count,
                               ze_device_handle_t *devices)
{
    uint32_t room = count && devices ? *count : 0;
    ze_result_t result = get(driver, count, devices);
    if (result == ZE_RESULT_SUCCESS && room)
        devices_found(the_loader, driver, devices, room < *count ? room : *count);
    return result;
}

static ze_result_t device_get_in_table(ze_driver_handle_t driver, uint32_t *count,
                                       ze_device_handle_t *devices)
{
    return get_devices(tables_device_get, driver, count, devices);
}

static ze_result_t module_create_in_table(ze_context_handle_t context, ze_device_handle_t device,
                                          const ze_module_desc_t *desc, ze_module_handle_t *module,
                                          ze_module_build_log_handle_t *log)
{
    return create_mended_module(the_loader, tables_module_create,
                                &(struct module_call){context, device, desc, module, log});
}

static ze_result_t get_binary_in_table(ze_module_handle_t module, size_t *size, uint8_t *binary)
{
    return get_native_binary(tables_get_binary, module, size, binary);
}

static ze_result_t fill_device_table(ze_api_version_t version, ze_device_dditable_t *table)
{
    ze_pfnGetDeviceProcAddrTable_t fill = find_next("zeGetDeviceProcAddrTable", __builtin_return_address(0));
    ze_result_t result = fill ? fill(version, table) : ZE_RESULT_ERROR_UNINITIALIZED;
    if (result == ZE_RESULT_SUCCESS && the_loader && table->pfnGet && table->pfnGet != device_get_in_table) {
        tables_device_get = table->pfnGet;
        table->pfnGet = device_get_in_table;
    }
    return result;
}

static ze_result_t fill_module_table(ze_api_version_t version, ze_module_dditable_t *table)
{
    ze_pfnGetModuleProcAddrTable_t fill = find_next("zeGetModuleProcAddrTable", __builtin_return_address(0));
    ze_result_t result = fill ? fill(version, table) : ZE_RESULT_ERROR_UNINITIALIZED;
    if (result == ZE_RESULT_SUCCESS && the_loader && table->pfnCreate &&
        table->pfnCreate != module_create_in_table) {
        tables_module_create = table->pfnCreate;
        table->pfnCreate = module_create_in_table;
        tables_get_binary = table->pfnGetNativeBinary;
        table->pfnGetNativeBinary = tables_get_binary ? get_binary_in_table : NULL;
    }
    return result;
}

static ze_result_t device_get(ze_driver_handle_t driver, uint32_t *count, ze_device_handle_t *devices)
{
    ze_pfnDeviceGet_t get = the_loader
                                ? the_loader->zeDeviceGet
                                : (ze_pfnDeviceGet_t)find_next("zeDeviceGet", __builtin_return_address(0));
    if (!get)
        return ZE_RESULT_ERROR_UNINITIALIZED;
    return the_loader && !tables_device_get ? get_devices(get, driver, count, devices)
                                            : get(driver, count, devices);
}

static ze_result_t module_create(ze_context_handle_t context, ze_device_handle_t device,
                                 const ze_module_desc_t *desc, ze_module_handle_t *module,
                                 ze_module_build_log_handle_t *log)
{
    ze_pfnModuleCreate_t create =
        the_loader ? the_loader->zeModuleCreate
                   : (ze_pfnModuleCreate_t)find_next("zeModuleCreate", __builtin_return_address(0));
    if (!create)
        return ZE_RESULT_ERROR_UNINITIALIZED;
    if (!the_loader || tables_module_create)
        return create(context, device, desc, module, log);
    return create_mended_module(the_loader, create,
                                &(struct module_call){context, device, desc, module, log});
}

static ze_result_t get_binary(ze_module_handle_t module, size_t *size, uint8_t *binary)
{
    ze_pfnModuleGetNativeBinary_t get =
        the_loader ? the_loader->zeModuleGetNativeBinary
                   : (ze_pfnModuleGetNativeBinary_t)find_next("zeModuleGetNativeBinary",
                                                              __builtin_return_address(0));
    if (!get)
        return ZE_RESULT_ERROR_UNINITIALIZED;
    return tables_get_binary ? get(module, size, binary) : get_native_binary(get, module, size, binary);
}

INTERPOSE(fill_device_table, "zeGetDeviceProcAddrTable@SPVMEND")
INTERPOSE(fill_module_table, "zeGetModuleProcAddrTable@SPVMEND")
INTERPOSE(device_get, "zeDeviceGet@SPVMEND")
INTERPOSE(module_create, "zeModuleCreate@SPVMEND")
INTERPOSE(get_binary, "zeModuleGetNativeBinary@SPVMEND")

EXPORT redirect_function spvmend_redirect_level_zero;
void *spvmend_redirect_level_zero(const char *name, void *function)
{
    void *ours = strcmp(name, "zeDeviceGet") == 0               ? (void *)device_get
                 : strcmp(name, "zeModuleCreate") == 0          ? (void *)module_create
                 : strcmp(name, "zeModuleGetNativeBinary") == 0 ? (void *)get_binary
                                                                : NULL;
    if (!ours || !is_in_library_named(function, LOADER_FILE))
        return function;
    void *library = the_loader ? NULL : keep_library_of(function);
    const struct loader *loader = library ? open_loader(library) : the_loader;
    bool leads_there =
        loader && (function == (void *)loader->zeDeviceGet || function == (void *)loader->zeModuleCreate ||
                   function == (void *)loader->zeModuleGetNativeBinary);
    return leads_there ? ours : function;
}

__attribute__((constructor)) static void start(void)
{
    show_to_auditor(REDIRECT_PREFIX "level_zero");
}
