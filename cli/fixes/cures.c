#include "cli/fixes/cures.h"

#include "cli/common/cli.h"
#include "cli/common/scratch.h"
#include "cli/fixes/choices.h"
#include "cli/fixes/entries.h"
#include "cli/fixes/standing.h"
#include "engine/base/file.h"
#include "engine/core/program.h"
#include "engine/mend/ptx.h"
#include "engine/mend/source_route.h"
#include "engine/quirks/facts.h"

#include <string.h>

static const char NO_OPTIMIZATION[] = "-cl-opt-disable";

static void offer(struct cures *cures, struct cure cure)
{
    cure.name = describe_effects(&cure.effects);
    list_for_each (known, *cures)
        if (strcmp(known->name, cure.name) == 0)
            return;
    need_memory(list_push(*cures, cure));
}

static bool only_suspects(const struct patch *patch)
{
    list_for_each (quirk, user_library()->database.quirks)
        if (quirk->values[KEY_WARNING] && words_contain(quirk->values[KEY_PATCH], patch->name))
            return true;
    return false;
}

static void offer_patches(struct cures *cures, const char *names)
{
    for_each_word (name, names, WORD_SEPARATORS) {
        const struct patch *patch = library_patch(user_library(), name);
        if (patch && !only_suspects(patch))
            offer(cures, (struct cure){.stem = patch->name,
                                       .effects.values[KEY_PATCH] = patch->name,
                                       .patch = patch,
                                       .cost = patch->changes_results ? COST_CHANGED_RESULTS : COST_PATCH});
    }
}

/* Options and variables belong to one driver, whatever its version. */
static void offer_quirk(struct cures *cures, const struct quirk *quirk)
{
    const char *option = quirk->values[KEY_OPTION], *variable = quirk->values[KEY_VARIABLE];
    offer_patches(cures, quirk->values[KEY_PATCH]);
    if (option && !words_contain(option, NO_OPTIMIZATION))
        offer(cures, (struct cure){.stem = "option",
                                   .effects.values[KEY_OPTION] = option,
                                   .effects.values[KEY_LINK_OPTION] = quirk->values[KEY_LINK_OPTION],
                                   .cost = COST_OPTION});
    if (variable)
        offer(cures, (struct cure){.stem = "variable",
                                   .effects.values[KEY_VARIABLE] = variable,
                                   .cost = COST_VARIABLE});
}

static void offer_entry(struct cures *cures, const struct quirk *entry)
{
    struct cure cure = {.stem = entry->id, .cost = entry->values[KEY_VARIABLE] ? COST_VARIABLE : COST_OPTION};
    for_each_key (key, ROLE_FIX)
        cure.effects.values[key] = entry->values[key];
    if (same_name(value_or_empty(entry, KEY_COST), "high"))
        cure.cost = COST_NO_OPTIMIZATION;
    offer(cures, cure);
}

struct cures cures_for_device(const struct device *device)
{
    struct cures found = {0}, sorted = {0};
    list_for_each (quirk, user_library()->database.quirks)
        if (quirk_fits(quirk, device, ROLE_DRIVER))
            offer_quirk(&found, quirk);
    list_for_each (entry, user_library()->database.cures)
        if (quirk_fits(entry, device, ROLE_DEVICE))
            offer_entry(&found, entry);
    AUTO_TEXT struct text names = {0};
    add_patch_names(&names);
    offer_patches(&found, names.data);
    if (device->api != API_VULKAN)
        offer(&found, (struct cure){.stem = "unoptimized",
                                    .effects.values[KEY_OPTION] = NO_OPTIMIZATION,
                                    .cost = COST_NO_OPTIMIZATION});

    for (enum cost cost = 0; cost < COST_COUNT; cost++)
        list_for_each (cure, found)
            need_memory(cure->cost != cost || list_push(sorted, *cure));
    list_free(found);
    return sorted;
}

static bool changes_module(const struct patch *patch, struct span code)
{
    AUTO_TEXT struct text aligned = {0};
    text_add_bytes(&aligned, code.start, code.length);
    need_memory(!aligned.failed);
    struct spv_module module;
    if (spv_module_open(&module, (const void *)aligned.data, code.length))
        return false;
    struct job job = {.patch = patch};
    free(pipeline_run(&module, SPV_ALL_FEATURES, &job, 1, &(size_t){0}));
    return job.changed;
}

static bool is_for_shaders_only(const struct patch *patch)
{
    bool is_named = false;
    list_for_each (quirk, user_library()->database.quirks) {
        if (!words_contain(quirk->values[KEY_PATCH], patch->name))
            continue;
        if (!same_name(value_or_empty(quirk, KEY_API), api_name(API_VULKAN)))
            return false;
        is_named = true;
    }
    return is_named;
}

static bool is_had_by_lifting(const struct patch *patch, const struct device *device)
{
    return device->facts & FACT_SPIRV_FRONT_END && patch_takes_spirv(patch) && !patch_takes_source(patch) &&
           !is_for_shaders_only(patch);
}

static bool is_had_by_binaries(const struct patch *patch, const struct device *device)
{
    return patch_acts_on_binaries(patch, device->facts) && (patch->ptx || !is_for_shaders_only(patch));
}

bool patch_reaches(const struct patch *patch, const struct device *device, enum route route)
{
    if (route == ROUTE_SOURCE)
        return patch_takes_source(patch) || is_had_by_lifting(patch, device) ||
               is_had_by_binaries(patch, device);
    return route == ROUTE_PTX ? patch->ptx != NULL : route == ROUTE_SPIRV && patch_takes_spirv(patch);
}

/* What the driver will make of the source cannot be known here, so a patch on that may always change it. */
static bool changes_source(const struct patch *patch, const struct device *device, struct span code,
                           const char *options)
{
    if (is_had_by_binaries(patch, device))
        return true;
    AUTO_SURVEY struct survey survey;
    need_memory(survey_make(&survey, &(struct source_input){.text = code, .options = options}));
    if (is_had_by_lifting(patch, device))
        return patch->rules || !patch->pass->source_can_need || survey.blind_spot[0] ||
               patch->pass->source_can_need(&survey, true);
    struct job job = {.patch = patch};
    free(source_route_run(&survey, device->features, &job, 1, &(size_t){0}));
    return job.changed;
}

bool cure_can_change(const struct cure *cure, const struct device *device, enum route route, struct span code,
                     const char *options)
{
    if (!cure->patch)
        return device->api != API_VULKAN;
    if (!patch_reaches(cure->patch, device, route))
        return false;
    if (route == ROUTE_SOURCE)
        return changes_source(cure->patch, device, code, options);
    if (route == ROUTE_SPIRV)
        return changes_module(cure->patch, code);
    struct job job = {.patch = cure->patch};
    free(ptx_mend(code, &job, 1, &(size_t){0}, NULL));
    return job.changed;
}

struct quirk cure_entry(const struct cure *cure, const struct device *device, const char *prefix,
                        const char *kernels)
{
    struct quirk entry = entry_for_device(format("%s-%s", prefix, cure->stem),
                                          format("%s %s", cure->name, kernels ? kernels : ""), device);
    for_each_key (key, ROLE_FIX)
        entry.values[key] = cure->effects.values[key];
    entry.values[KEY_KERNEL] = kernels;
    return entry;
}

static const char *assignment(const char *variable, const char *value)
{
    return value ? format("%s=%s", variable, value) : variable;
}

void add_trial_variables(struct strings *variables, const struct cure *cures, size_t count,
                         const struct device *device)
{
    const struct settings *settings = user_settings();
    AUTO_TEXT struct text file = {0}, enabled = {0};
    add_database_header(&file);
    text_add(&enabled, settings->enable ? settings->enable : "");
    for (const struct cure *cure = cures; cure < cures + count; cure++) {
        struct quirk entry = cure_entry(cure, device, "trial", NULL);
        text_add(&file, "\n");
        quirk_add_text(&entry, &file);
        text_join(&enabled, ",", entry.id);
    }
    const char *path = scratch_file(".db", keep(&file));
    strings_add(variables, assignment("SPVMEND_PATCH", settings->patch),
                assignment("SPVMEND_DISABLE", settings->disable),
                assignment("SPVMEND_ENABLE", keep(&enabled).start),
                format("SPVMEND_DB=%s:%s", settings->db ? settings->db : "", path), NULL);
}

static void copy_file(const char *path, const char *folder)
{
    AUTO_TEXT struct text content = {0};
    const char *copy = format("%s/%s", folder, base_name(path));
    int error = read_file(path, DATA_FILE_LIMIT, &content);
    if (error || (error = put_file(copy, content.data, content.length)))
        die("cannot copy %s to %s: %s", path, copy, strerror(error));
}

void cure_copy_patch(const struct cure *cure, const char *folder)
{
    const struct folders *all = &user_library()->folders;
    /* The first folder holds what is shipped. */
    const struct folders own = {.items = all->items + 1, .count = all->count - 1};
    for_each_word (ending, cure->patch ? ".rule .cl .ptxrule" : NULL, " ") {
        AUTO_TEXT struct text path = {0};
        if (find_data_file(&own, "patches", span_of(cure->patch->name), format("%.*s", SPAN_ARGS(ending)),
                           &path))
            copy_file(text_string(&path), folder);
    }
}
