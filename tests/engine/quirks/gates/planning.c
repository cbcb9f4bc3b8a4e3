/* Makes the plan for a described device, as an entrance does, and prints its driver, facts and quirks.
 *
 * Usage: plan-for API PLATFORM ICD_SUFFIX VULKAN_ID VERSION VENDOR_ID DEVICE_ID */
#include "engine/core/process.h"
#include "engine/quirks/facts.h"

#include <stdio.h>

static uint32_t number(const char *text)
{
    return (uint32_t)strtoul(text, NULL, 0);
}

int main(int argc, char **argv)
{
    if (argc != 8)
        return 2;
    struct device device = {
        .api = api_from_name(span_of(argv[1])),
        .vulkan_id = number(argv[4]),
        .version = version_find(argv[5]),
        .vendor_id = number(argv[6]),
        .device_id = number(argv[7]),
        .features = SPV_FEATURE_INT64,
    };
    snprintf(device.platform, sizeof(device.platform), "%s", argv[2]);
    snprintf(device.icd_suffix, sizeof(device.icd_suffix), "%s", argv[3]);
    const struct plan *plan = process_plan(&device);
    if (!plan)
        return 1;

    AUTO_TEXT struct text facts = {0};
    facts_add_names(&facts, plan->device.facts);
    features_add_names(&facts, plan->device.features & ~device.features);
    printf("%s\n%s\n", plan->device.driver, text_string(&facts));
    for (size_t i = 0; i < plan->step_count; i++)
        printf("%s ", plan->steps[i].quirk->id);
    puts("");
    return 0;
}
