#include "cli/bisect/fixes.h"

#include "cli/common/cli.h"
#include "cli/fixes/choices.h"
#include "cli/fixes/entries.h"
#include "cli/fixes/standing.h"

#include <string.h>

static const char NO_OPTIMIZATION[] = "-cl-opt-disable";

bool fix_touches(const struct fix *fix, const struct seen_program *program)
{
    return fix->patch ? patch_changes(fix->patch, program) : program->api != API_VULKAN;
}

static bool touches_device(const struct fix *fix, const struct scene *scene, const struct device *device)
{
    list_for_each (program, scene->programs)
        if (is_on_device(program, device) && fix_touches(fix, program))
            return true;
    return false;
}

static void offer(struct fixes *fixes, const struct scene *scene, struct fix fix)
{
    fix.name = describe_effects(&fix.effects);
    list_for_each (known, *fixes)
        if (strcmp(known->name, fix.name) == 0)
            return;
    list_for_each (device, scene->devices) {
        if (touches_device(&fix, scene, device)) {
            need_memory(list_push(*fixes, fix));
            return;
        }
    }
}

static void offer_patches(struct fixes *fixes, const struct scene *scene, const char *names)
{
    for_each_word (name, names, WORD_SEPARATORS) {
        const struct patch *patch = library_patch(user_library(), name);
        if (patch)
            offer(fixes, scene,
                  (struct fix){.stem = patch->name,
                               .effects.values[KEY_PATCH] = patch->name,
                               .patch = patch,
                               .cost = patch->changes_results ? COST_CHANGED_RESULTS : COST_PATCH});
    }
}

/* Options and variables belong to one driver, whatever its version. */
static void offer_driver_settings(struct fixes *fixes, const struct scene *scene, const struct quirk *quirk)
{
    const char *option = quirk->values[KEY_OPTION], *variable = quirk->values[KEY_VARIABLE];
    if (option && !words_contain(option, NO_OPTIMIZATION))
        offer(fixes, scene,
              (struct fix){.stem = "option",
                           .effects.values[KEY_OPTION] = option,
                           .effects.values[KEY_LINK_OPTION] = quirk->values[KEY_LINK_OPTION],
                           .cost = COST_OPTION});
    if (variable)
        offer(fixes, scene,
              (struct fix){
                  .stem = "variable", .effects.values[KEY_VARIABLE] = variable, .cost = COST_VARIABLE});
}

static bool is_about_drivers(const struct quirk *quirk, const struct scene *scene)
{
    list_for_each (device, scene->devices)
        if (quirk_fits(quirk, device, ROLE_DRIVER))
            return true;
    return false;
}

struct fixes find_fixes(const struct scene *scene)
{
    struct fixes found = {0}, sorted = {0};
    /* What has helped on this driver before is the likeliest, so it goes first among its like. */
    list_for_each (quirk, user_library()->database.quirks) {
        if (is_about_drivers(quirk, scene)) {
            offer_patches(&found, scene, quirk->values[KEY_PATCH]);
            offer_driver_settings(&found, scene, quirk);
        }
    }
    AUTO_TEXT struct text names = {0};
    add_patch_names(&names);
    offer_patches(&found, scene, names.data);
    offer(&found, scene,
          (struct fix){.stem = "unoptimized",
                       .effects.values[KEY_OPTION] = NO_OPTIMIZATION,
                       .cost = COST_NO_OPTIMIZATION});

    for (enum cost cost = 0; cost < COST_COUNT; cost++)
        list_for_each (fix, found)
            need_memory(fix->cost != cost || list_push(sorted, *fix));
    list_free(found);
    return sorted;
}

static const char *host_programs(const struct scene *scene)
{
    AUTO_TEXT struct text patterns = {0};
    list_for_each (program, scene->programs)
        words_add_once(&patterns, word_pattern(span_of(program->host_program)));
    return patterns.length ? keep(&patterns).start : NULL;
}

void add_fix_entries(struct text *file, const struct fix *fix, const struct scene *scene, bool is_trial)
{
    list_for_each (device, scene->devices) {
        const char *detail = format("%s %s", fix->name, fix->kernels ? fix->kernels : "");
        struct quirk entry =
            entry_for_device(format("%s-%s", is_trial ? "trial" : "my", fix->stem), detail, device);
        if (strstr(text_string(file), entry.id) || !touches_device(fix, scene, device))
            continue;
        for_each_key (key, ROLE_EFFECT)
            entry.values[key] = fix->effects.values[key];
        entry.values[KEY_SUMMARY] = "Found by spvmend bisect";
        entry.values[KEY_KERNEL] = fix->kernels;
        /* Other programs may be right as they are. */
        if (fix->cost == COST_CHANGED_RESULTS)
            entry.values[KEY_PROGRAM] = host_programs(scene);
        text_add(file, "\n");
        quirk_add_text(&entry, file);
    }
}
