#include "cli/run/absent.h"

#include "cli/common/cli.h"
#include "cli/fixes/choices.h"
#include "cli/fixes/cures.h"
#include "cli/fixes/standing.h"
#include "engine/base/file.h"
#include "engine/core/require.h"
#include "engine/core/tally.h"

#include <string.h>

enum {
    IDS_SHOWN = 8
};

enum concern {
    CONCERN_NONE,
    CONCERN_UNKNOWN,
    CONCERN_SEEN,
};

const char *why_off(const struct quirk *quirk, const struct device *device)
{
    AUTO_TEXT struct text reason = {0};
    add_why_off(&reason, &user_library()->database, user_settings(), quirk, device);
    return reason.length ? keep(&reason).start : "the program's own environment or drop-ins turn it off";
}

/* A device's name often holds its driver's version, so only the keys before `driver-version` count. */
const char *advice_if_pinned(const struct quirk *quirk, const struct device *device)
{
    if (!has_prefix(value_or_empty(quirk, KEY_DRIVER_VERSION), "=") || !quirk_has_role(quirk, ROLE_FIX) ||
        quirk->path == user_library()->database.files.items[0].path ||
        quirk_device_mismatch(quirk, device) != KEY_DRIVER_VERSION)
        return NULL;
    return format("It is pinned at %s:%u. Widen its keys there, or run %s again on this driver", quirk->path,
                  quirk->line,
                  has_prefix(base_name(quirk->path), "probed-") ? "`spvmend probe --save`"
                                                                : "`spvmend bisect` or `spvmend verify`");
}

static enum concern try_on_sample(const struct patch *patch, const struct device *device,
                                  const struct sample *sample)
{
    AUTO_TEXT struct text code = {0};
    if (read_file(sample->path, SAMPLE_SIZE_LIMIT, &code) != 0)
        return CONCERN_UNKNOWN;
    if (!cure_can_change(&(struct cure){.patch = patch}, device, sample->route,
                         (struct span){code.data, code.length}, NULL))
        return CONCERN_NONE;
    /* Source was saved without its options and headers. */
    return sample->route == ROUTE_SOURCE ? CONCERN_UNKNOWN : CONCERN_SEEN;
}

static bool covers_a_route(const struct quirk *quirk, const struct device_use *use)
{
    for (unsigned route = 0; use->routes >> route; route++)
        if (use->routes >> route & 1 && quirk_covers_route(quirk, route))
            return true;
    return !use->routes;
}

static enum concern concern_of(const struct quirk *quirk, const struct device_use *use)
{
    if (!covers_a_route(quirk, use))
        return CONCERN_NONE;
    bool is_all_tried = use->programs && use->samples.count == use->programs;
    for_each_key (key, ROLE_FIX | ROLE_WARNING)
        is_all_tried &= key == KEY_PATCH || !quirk->values[key];
    enum concern concern = is_all_tried ? CONCERN_NONE : CONCERN_UNKNOWN;
    for_each_word (name, quirk->values[KEY_PATCH], WORD_SEPARATORS) {
        const struct patch *patch = use->samples.count ? library_patch(user_library(), name) : NULL;
        list_for_each (sample, use->samples) {
            enum concern found = patch && concern != CONCERN_SEEN && quirk_covers_route(quirk, sample->route)
                                     ? try_on_sample(patch, &use->device, sample)
                                     : CONCERN_NONE;
            concern = found > concern ? found : concern;
        }
    }
    return concern;
}

static bool has_twin_on(const struct quirk *quirk, const struct device_use *use)
{
    for_each_word (id, use->quirks, " ") {
        const struct quirk *twin = database_find(&user_library()->database, id);
        bool is_same = twin;
        for_each_key (key, twin ? ROLE_FIX | ROLE_CODE | ROLE_CONDITION : 0)
            is_same &= strcmp(value_or_empty(twin, key), value_or_empty(quirk, key)) == 0;
        if (is_same)
            return true;
    }
    return false;
}

struct untried {
    struct text ids;
    size_t count;
};

static void add_untried(struct strings *lines, struct untried *untried, const char *state, const char *advice)
{
    if (untried->count)
        strings_add(
            lines,
            format("%s, and may concern this code: %s%s. If results are wrong, %s", state,
                   text_string(&untried->ids),
                   untried->count > IDS_SHOWN ? format(" and %zu more", untried->count - IDS_SHOWN) : "",
                   advice),
            NULL);
    text_free(&untried->ids);
}

void add_absent_quirks(struct strings *lines, const struct device_use *use)
{
    const struct database *database = &user_library()->database;
    struct untried off = {0}, disabled = {0};
    list_for_each (quirk, database->quirks) {
        const char *advice = advice_if_pinned(quirk, &use->device);
        enum quirk_state state = quirk_state(database, user_settings(), quirk, &use->device);
        if ((state == QUIRK_OTHER_DEVICE && !advice) || state == QUIRK_OTHER_PROGRAM ||
            !quirk_has_role(quirk, ROLE_FIX) || words_contain(use->quirks, quirk->id) ||
            (quirk->values[KEY_PROGRAM] && !advice && !words_contain(user_settings()->disable, quirk->id)) ||
            has_twin_on(quirk, use))
            continue;
        if (advice) {
            strings_add(lines,
                        format("%s was not applied: %s. %s", quirk->id, why_off(quirk, &use->device), advice),
                        NULL);
            continue;
        }
        enum concern concern = concern_of(quirk, use);
        struct untried *untried = quirk_is_on_by_default(quirk) ? &disabled : &off;
        if (concern == CONCERN_SEEN)
            strings_add(lines,
                        format("%s would change this program's code, but %s%s%s", quirk->id,
                               why_off(quirk, &use->device),
                               quirk->values[KEY_SUMMARY] ? ". The fault: " : "",
                               value_or_empty(quirk, KEY_SUMMARY)),
                        NULL);
        else if (concern == CONCERN_UNKNOWN && ++untried->count <= IDS_SHOWN)
            text_join(&untried->ids, ", ", quirk->id);
    }
    add_untried(lines, &disabled, "disabled", "`spvmend doctor` shows what turns them off");
    add_untried(lines, &off, "off by default", "try --enable ID");
}
