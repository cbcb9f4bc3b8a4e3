#include "cli/bisect/blame.h"

#include "cli/bisect/search.h"
#include "cli/common/cli.h"
#include "cli/fixes/choices.h"
#include "cli/fixes/entries.h"

#include <string.h>

struct inquiry {
    struct check *check;
    const struct scene *scene;
    struct strings suspects;
};

static const char *name_chosen(const struct inquiry *inquiry, const bool *chosen)
{
    AUTO_TEXT struct text ids = {0};
    for (size_t i = 0; i < inquiry->suspects.count; i++)
        if (chosen[i])
            text_join(&ids, " ", inquiry->suspects.items[i]);
    return keep(&ids).start;
}

static void add_entries(struct text *file, const struct scene *scene, const char *stem, const char *ids)
{
    list_for_each (device, scene->devices) {
        struct quirk entry = entry_for_device(stem, ids, device);
        entry.values[KEY_SUMMARY] = "spvmend bisect found that this quirk makes a check fail";
        entry.values[KEY_DISABLES] = ids;
        text_add(file, "\n");
        quirk_add_text(&entry, file);
    }
}

static bool passes_without(void *context, const bool *chosen)
{
    struct inquiry *inquiry = context;
    const char *ids = name_chosen(inquiry, chosen);
    AUTO_TEXT struct text trial = {0};
    add_entries(&trial, inquiry->scene, "trial", ids);
    return check_passes(inquiry->check, format("without %s", ids), keep(&trial).start);
}

void find_blame(struct check *check, const struct scene *scene, const char *quirks, struct text *file,
                struct text *trial, struct text *finding)
{
    struct inquiry inquiry = {check, scene, {0}};
    for_each_word (id, quirks, " ")
        strings_add(&inquiry.suspects, format("%.*s", SPAN_ARGS(id)), NULL);
    bool *chosen = memset(allocate(inquiry.suspects.count + 1, sizeof(bool)), true, inquiry.suspects.count);
    /* No entry can turn off what the user forced. */
    const struct settings *settings = user_settings();
    if ((settings->patch || settings->enable) &&
        !(inquiry.suspects.count && passes_without(&inquiry, chosen)))
        die("the check passes bare, and what you forced makes it fail: %s %s. Leave that out; no file was "
            "written",
            settings->patch ? settings->patch : "", settings->enable ? settings->enable : "");

    shrink(&(struct search){inquiry.suspects.count, passes_without, &inquiry}, chosen);
    const char *ids = name_chosen(&inquiry, chosen);
    add_entries(file, scene, "my-disabled-quirks", ids);
    add_entries(trial, scene, "trial", ids);
    text_printf(finding,
                "The check passes bare, and fails when mended. The quirk at fault is %s.\n"
                "The file turns it off on this device. Please tell whoever wrote that quirk.\n",
                ids);
    list_free(inquiry.suspects);
}
