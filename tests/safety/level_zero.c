/* It finds the loader's functions with dlsym, so that the auditor has work too. */
#include "tests/safety/host.h"

#include <dlfcn.h>
#include <level_zero/ze_api.h>

#define CALL(name, ...) require(((__typeof__(&(name)))dlsym(session->loader, #name))(__VA_ARGS__) == 0)

struct session {
    void *loader;
    ze_device_handle_t device;
    ze_context_handle_t context;
};

struct session *session_open(void)
{
    struct session *session = malloc(sizeof(*session));
    require(session);
    session->loader = dlopen("libze_loader.so.1", RTLD_LAZY);
    require(session->loader);
    uint32_t one = 1;
    ze_driver_handle_t driver;
    CALL(zeInit, 0);
    CALL(zeDriverGet, &one, &driver);
    CALL(zeDeviceGet, driver, &one, &session->device);
    CALL(zeContextCreate, driver, &(ze_context_desc_t){.stype = ZE_STRUCTURE_TYPE_CONTEXT_DESC},
         &session->context);
    return session;
}

/* The mock driver keeps nothing for a context or a module. */
void session_close(struct session *session)
{
    free(session);
}

void session_cycle(struct session *session, struct span code, enum fate fate)
{
    (void)fate;
    ze_module_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_MODULE_DESC,
                             .format = ZE_MODULE_FORMAT_IL_SPIRV,
                             .inputSize = code.length,
                             .pInputModule = (const uint8_t *)code.start};
    ze_module_handle_t module;
    CALL(zeModuleCreate, session->context, session->device, &desc, &module, NULL);
}
