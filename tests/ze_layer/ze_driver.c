/* A mock Level Zero driver with one GPU and one sub-device, as the tests have no Intel card.
 *
 *   MOCK_ZE_DEVICE_ID   the GPU's PCI id
 *   MOCK_ZE_FOLDER      if set, gets the latest inputs as N.spv and N.options, and a file of events
 *   MOCK_ZE_REFUSES     a build fails if a module or its options hold this text
 *   MOCK_ZE_IS_LAZY     such a build still returns success, and only its log tells */
#include "engine/base/words.h"

#include <level_zero/ze_ddi.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A handle is the address of one of these. */
static char the_driver, the_device, the_sub_device, the_context, the_module, the_log;
static const char *log_text = "";
static uint64_t native_binary; /* a hash of the latest inputs */

static void save(const char *name, const char *mode, const void *data, size_t size)
{
    const char *folder = getenv("MOCK_ZE_FOLDER");
    if (!folder)
        return;
    char path[PATH_MAX];
    snprintf(path, sizeof(path), "%s/%s", folder, name);
    FILE *file = fopen(path, mode);
    if (!file || fwrite(data, 1, size, file) != size || fclose(file) != 0)
        abort();
}

static ze_result_t note(const char *event, ze_result_t result)
{
    save("events", "ae", event, strlen(event));
    return result;
}

static ze_result_t list_one(void *handle, uint32_t *count, void *handles)
{
    if (handles && *count)
        memcpy(handles, &handle, sizeof(handle));
    *count = 1;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t init(ze_init_flags_t flags)
{
    return ZE_RESULT_SUCCESS;
}

static ze_result_t get_drivers(uint32_t *count, ze_driver_handle_t *drivers)
{
    return list_one(&the_driver, count, drivers);
}

static ze_result_t get_driver_properties(ze_driver_handle_t driver, ze_driver_properties_t *properties)
{
    properties->driverVersion = 0x01030000 + 37435;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t get_extensions(ze_driver_handle_t driver, uint32_t *count,
                                  ze_driver_extension_properties_t *extensions)
{
    *count = 0;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t get_devices(ze_driver_handle_t driver, uint32_t *count, ze_device_handle_t *devices)
{
    return list_one(&the_device, count, devices);
}

static ze_result_t get_sub_devices(ze_device_handle_t device, uint32_t *count, ze_device_handle_t *devices)
{
    return list_one(&the_sub_device, count, devices);
}

static ze_result_t get_device_properties(ze_device_handle_t device, ze_device_properties_t *properties)
{
    const char *id = getenv("MOCK_ZE_DEVICE_ID");
    properties->type = ZE_DEVICE_TYPE_GPU;
    properties->vendorId = 0x8086;
    properties->deviceId = id ? (uint32_t)strtoul(id, NULL, 0) : 0;
    snprintf(properties->name, sizeof(properties->name), "Mock GPU");
    return ZE_RESULT_SUCCESS;
}

static ze_result_t get_module_properties(ze_device_handle_t device, ze_device_module_properties_t *properties)
{
    properties->flags = ZE_DEVICE_MODULE_FLAG_INT64_ATOMICS;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t create_context(ze_driver_handle_t driver, const ze_context_desc_t *desc,
                                  ze_context_handle_t *context)
{
    *context = (void *)&the_context;
    return ZE_RESULT_SUCCESS;
}

static bool take_input(uint32_t index, const uint8_t *code, size_t size, const char *options)
{
    char name[32];
    options = options ? options : "";
    snprintf(name, sizeof(name), "%u.spv", index);
    save(name, "we", code, size);
    snprintf(name, sizeof(name), "%u.options", index);
    save(name, "we", options, strlen(options));
    native_binary = hash_bytes(index ? native_binary : 0, code, size);
    const char *refused = getenv("MOCK_ZE_REFUSES");
    return !refused || (!memmem(code, size, refused, strlen(refused)) && !strstr(options, refused));
}

static ze_result_t create_module(ze_context_handle_t context, ze_device_handle_t device,
                                 const ze_module_desc_t *desc, ze_module_handle_t *module,
                                 ze_module_build_log_handle_t *log)
{
    const ze_module_program_exp_desc_t *linked = desc->pNext;
    while (linked && linked->stype != ZE_STRUCTURE_TYPE_MODULE_PROGRAM_EXP_DESC)
        linked = linked->pNext;
    bool is_built = linked || take_input(0, desc->pInputModule, desc->inputSize, desc->pBuildFlags);
    for (uint32_t i = 0; linked && i < linked->count; i++)
        is_built &= take_input(i, linked->pInputModules[i], linked->inputSizes[i],
                               linked->pBuildFlags ? linked->pBuildFlags[i] : NULL);
    if (log)
        *log = (void *)&the_log;
    log_text = is_built ? "" : "error: backend compiler failed build.";
    if (!is_built && !getenv("MOCK_ZE_IS_LAZY"))
        return note("refused ", ZE_RESULT_ERROR_MODULE_BUILD_FAILURE);
    *module = (void *)&the_module;
    return note("built ", ZE_RESULT_SUCCESS);
}

static ze_result_t destroy_log(ze_module_build_log_handle_t log)
{
    return note("log-destroyed ", ZE_RESULT_SUCCESS);
}

static ze_result_t give(const void *answer, size_t answer_size, size_t *size, void *room)
{
    if (room)
        memcpy(room, answer, answer_size);
    *size = answer_size;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t get_log(ze_module_build_log_handle_t log, size_t *size, char *text)
{
    return give(log_text, strlen(log_text) + 1, size, text);
}

static ze_result_t get_binary(ze_module_handle_t module, size_t *size, uint8_t *binary)
{
    return give(&native_binary, sizeof(native_binary), size, binary);
}

static ze_result_t destroy_module(ze_module_handle_t module)
{
    return note("module-destroyed ", ZE_RESULT_SUCCESS);
}

#define TABLE(function, type, ...)                                     \
    EXPORT ze_result_t function(ze_api_version_t version, type *table) \
    {                                                                  \
        *table = (type){__VA_ARGS__};                                  \
        return ZE_RESULT_SUCCESS;                                      \
    }
// NOLINTBEGIN(bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name)
TABLE(zeGetGlobalProcAddrTable, ze_global_dditable_t, .pfnInit = init)
TABLE(zeGetDriverProcAddrTable, ze_driver_dditable_t, .pfnGet = get_drivers,
      .pfnGetProperties = get_driver_properties, .pfnGetExtensionProperties = get_extensions)
TABLE(zeGetDeviceProcAddrTable, ze_device_dditable_t, .pfnGet = get_devices,
      .pfnGetSubDevices = get_sub_devices, .pfnGetProperties = get_device_properties,
      .pfnGetModuleProperties = get_module_properties)
TABLE(zeGetContextProcAddrTable, ze_context_dditable_t, .pfnCreate = create_context)
TABLE(zeGetModuleProcAddrTable, ze_module_dditable_t, .pfnCreate = create_module,
      .pfnDestroy = destroy_module, .pfnGetNativeBinary = get_binary)
TABLE(zeGetModuleBuildLogProcAddrTable, ze_module_build_log_dditable_t, .pfnDestroy = destroy_log,
      .pfnGetString = get_log)
// NOLINTEND(bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name)
