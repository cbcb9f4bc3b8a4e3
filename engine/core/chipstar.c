#include "engine/core/chipstar.h"

#include "engine/core/environment.h"
#include "engine/core/settings.h"

#include <inttypes.h>
#include <stdio.h>

void publish_plan_for_chipstar(const struct plan *plan)
{
    /* One variable for each kind of device, so that the order in which they are found does not count. */
    const struct device *device = &plan->device;
    uint64_t kind = hash_bytes(0, (uint32_t[]){device->api, device->device_id}, 2 * sizeof(uint32_t));
    kind = hash_string(hash_string(kind, device->name), device->version_text);
    char name[32], assignment[64];
    snprintf(name, sizeof(name), "IGC_SPVMEND_%08" PRIX32, (uint32_t)kind);
    snprintf(assignment, sizeof(assignment), "%s=%016" PRIx64, name, plan->hash);
    /* An empty plan still has to replace what a mended parent left. */
    if (plan->hash || setting(name))
        publish_variable(span_of(assignment), true);
}
