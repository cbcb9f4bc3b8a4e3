/* Puts the binaries that a program saves into the ledger. A cache asks for one soon after the build, so only
 * the latest modules are remembered. */
#include "engine/core/ledger.h"
#include "engine/core/process.h"
#include "ze_layer/hooks.h"

enum {
    MODULE_LIMIT = 256
};

static struct built {
    ze_module_handle_t module;
    const struct plan *plan;
    struct account account;
} modules[MODULE_LIMIT];

static struct built *find(ze_module_handle_t module)
{
    for (struct built *built = modules; built < modules + MODULE_LIMIT; built++)
        if (built->module == module)
            return built;
    return NULL;
}

void binaries_expect(ze_module_handle_t module, const struct plan *plan, struct account account)
{
    static size_t next;
    process_lock();
    struct built *built = find(module);
    built = built ? built : &modules[next++ % MODULE_LIMIT];
    struct account old = built->account;
    *built = (struct built){module, plan, account};
    process_unlock();
    account_free(&old);
}

ze_result_t get_native_binary(ze_pfnModuleGetNativeBinary_t get, ze_module_handle_t module, size_t *size,
                              uint8_t *binary)
{
    size_t room = size && binary ? *size : 0;
    ze_result_t result = get(module, size, binary);
    if (result != ZE_RESULT_SUCCESS || !room || *size > room)
        return result;

    struct account account = {0};
    process_lock();
    const struct built *built = find(module);
    const struct plan *plan = built ? built->plan : NULL;
    if (plan)
        account_inherit(&account, &built->account);
    process_unlock();
    if (plan)
        ledger_remember(&account, plan, (struct span){(const char *)binary, *size});
    account_free(&account);
    return result;
}
