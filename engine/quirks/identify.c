#include "engine/quirks/database.h"
#include "engine/quirks/facts.h"

#include <stdio.h>

enum certainty {
    NOT_THIS_DRIVER,
    BY_SUFFIX,
    BY_NAME,
    BY_SUFFIX_UNDER_FALSE_NAME,
};

static enum certainty recognise(const struct quirk *driver, const struct device *device)
{
    if (device->api == API_VULKAN)
        return ranges_contain(driver->values[KEY_VULKAN_ID], device->vulkan_id) ? BY_NAME : NOT_THIS_DRIVER;
    bool has_suffix = words_contain(driver->values[KEY_ICD_SUFFIX], device->icd_suffix);
    /* The user may have given it another driver's name. */
    if (has_suffix && driver->values[KEY_RENAMED_BY] && secure_getenv(driver->values[KEY_RENAMED_BY]))
        return BY_SUFFIX_UNDER_FALSE_NAME;
    if (patterns_match(driver, KEY_PLATFORM, device->platform))
        return BY_NAME;
    return has_suffix ? BY_SUFFIX : NOT_THIS_DRIVER;
}

/* Of two rows that fit as well, the later counts, so that a drop-in can correct the shipped table. */
static const char *driver_of(const struct database *database, const struct device *device)
{
    const char *name = UNKNOWN_DRIVER;
    enum certainty best = BY_SUFFIX;
    list_for_each (driver, database->drivers) {
        enum certainty certainty = recognise(driver, device);
        if (certainty >= best) {
            best = certainty;
            name = driver->id;
        }
    }
    return name;
}

void database_identify(const struct database *database, struct device *device)
{
    /* Level Zero's drivers have no names, so its entrance goes by the hardware. */
    if (device->api != API_LEVEL_ZERO)
        snprintf(device->driver, sizeof(device->driver), "%s", driver_of(database, device));
    device->facts = 0;
    list_for_each (entry, database->facts) {
        if (!quirk_fits(entry, device, ROLE_DEVICE))
            continue;
        for_each_word (name, entry->values[KEY_FACTS], WORD_SEPARATORS)
            device->facts |= fact_from_name(name);
        for_each_word (name, entry->values[KEY_FEATURES], WORD_SEPARATORS)
            device->features |= feature_from_name(name);
    }
}
