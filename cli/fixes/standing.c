#include "cli/fixes/standing.h"

#include "cli/common/cli.h"
#include "cli/fixes/choices.h"

const char *value_or_empty(const struct quirk *quirk, enum key key)
{
    return quirk->values[key] ? quirk->values[key] : "";
}

static const char *describe_keys(const struct quirk *quirk, unsigned roles)
{
    AUTO_TEXT struct text text = {0};
    for_each_key (key, roles)
        if (quirk->values[key])
            text_join(&text, ", ", format("%s %s", key_name(key), quirk->values[key]));
    return keep(&text).start;
}

const char *describe_effects(const struct quirk *quirk)
{
    return describe_keys(quirk, ROLE_EFFECT);
}

static const char *device_value(const struct device *device, enum key key)
{
    AUTO_TEXT struct text version = {0};
    version_add_to(&version, &device->version);
    switch (key) {
    case KEY_API:
        return api_name(device->api);
    case KEY_DRIVER:
        return device->driver;
    case KEY_DRIVER_VERSION:
        return version.length ? keep(&version).start : "unknown";
    case KEY_PLATFORM:
        return device->platform;
    case KEY_DEVICE:
        return device->name;
    default:
        return format("0x%04x", key == KEY_VENDOR_ID ? device->vendor_id : device->device_id);
    }
}

static struct standing of_other_device(const struct quirk *quirk, const struct device *device)
{
    enum key key = quirk_device_mismatch(quirk, device);
    const char *reason =
        key == KEY_MISSING_FEATURE
            ? format("only for a program that opens the device without %s", quirk->values[key])
            : format("it is for %s %s, and this is %s", key_name(key), quirk->values[key],
                     device_value(device, key));
    bool is_near =
        !key_has_role(key, ROLE_DRIVER) && (quirk->values[KEY_DRIVER] || key == KEY_MISSING_FEATURE);
    return (struct standing){QUIRK_OTHER_DEVICE, "other-device", reason, is_near};
}

struct standing standing_of(const struct quirk *quirk, const struct device *device,
                            const struct settings *settings)
{
    const struct database *database = &user_library()->database;
    enum quirk_state state = quirk_state(database, settings, quirk, device);
    const char *limits =
        describe_keys(quirk, state == QUIRK_ON ? ROLE_LIMIT | ROLE_CONDITION : ROLE_CONDITION);
    const struct quirk *entry = find_disabling_entry(database, settings, quirk, device);
    switch (state) {
    case QUIRK_OTHER_DEVICE:
        return of_other_device(quirk, device);
    case QUIRK_DISABLED:
        return (struct standing){state, "disabled", "by --disable or SPVMEND_DISABLE", true};
    case QUIRK_DISABLED_BY_ENTRY:
        return (struct standing){state, "disabled",
                                 format("by %s at %s:%u", entry->id, entry->path, entry->line), true};
    case QUIRK_OFF_BY_DEFAULT:
        return (struct standing){state, "off", format("off by default; --enable %s turns it on", quirk->id),
                                 true};
    case QUIRK_OTHER_PROGRAM:
        return (struct standing){state, "other-program",
                                 format("only for programs named %s; --enable %s turns it on for others",
                                        quirk->values[KEY_PROGRAM], quirk->id),
                                 true};
    default:
        return (struct standing){state, "on", *limits ? format("for %s", limits) : "", true};
    }
}
