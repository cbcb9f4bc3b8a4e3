#include "engine/core/plan.h"

#include "engine/core/environment.h"

#include <time.h>
#include <unistd.h>

static enum quirk_state own_state(const struct settings *settings, const struct quirk *quirk,
                                  const struct device *device)
{
    if (quirk_device_mismatch(quirk, device) != KEY_COUNT)
        return QUIRK_OTHER_DEVICE;
    if (words_contain(settings->disable, quirk->id))
        return QUIRK_DISABLED;
    if (words_contain(settings->enable, quirk->id))
        return QUIRK_ENABLED;
    if (words_contain(settings->disable, "all"))
        return QUIRK_DISABLED;
    if (!quirk_is_on_by_default(quirk))
        return QUIRK_OFF_BY_DEFAULT;
    return quirk_covers_program(quirk, settings->program_names) ? QUIRK_ON : QUIRK_OTHER_PROGRAM;
}

const struct quirk *find_disabling_entry(const struct database *database, const struct settings *settings,
                                         const struct quirk *quirk, const struct device *device)
{
    uint32_t cursor = 0;
    for (const struct quirk *entry; (entry = database_next_disabler(database, quirk, &cursor));)
        if (own_state(settings, entry, device) >= QUIRK_ON)
            return entry;
    return NULL;
}

enum quirk_state quirk_state(const struct database *database, const struct settings *settings,
                             const struct quirk *quirk, const struct device *device)
{
    enum quirk_state state = own_state(settings, quirk, device);
    bool may_be_on = state == QUIRK_ON || state == QUIRK_OTHER_PROGRAM;
    return may_be_on && find_disabling_entry(database, settings, quirk, device) ? QUIRK_DISABLED_BY_ENTRY
                                                                                : state;
}

struct planner {
    struct library *library;
    LIST(struct step) steps;
    bool failed;
};

static void add_step(struct planner *planner, struct step step)
{
    planner->failed |= !list_push(planner->steps, step);
}

static void add_patches(struct planner *planner, const char *names, struct step step)
{
    struct library *library = planner->library;
    for_each_word (name, names, WORD_SEPARATORS) {
        step.patch = library_patch(library, name);
        if (step.patch)
            add_step(planner, step);
        else if (!patch_exists(&library->folders, name))
            report(library->reporter, step.quirk ? step.quirk->path : "SPVMEND_PATCH",
                   step.quirk ? step.quirk->line : 1, "unknown patch '%.*s'", SPAN_ARGS(name));
    }
}

bool step_gives_way(const struct step *step)
{
    if (!step->patch || !step->quirk || !step->quirk->values[KEY_PREFER])
        return false;
    for_each_word (assignment, step->quirk->values[KEY_VARIABLE], " \t")
        if (variable_conflicts(assignment))
            return false;
    return true;
}

uint64_t step_hash(const struct step *step)
{
    uint64_t hash = hash_string(0, SPVMEND_VERSION);
    if (step->patch && !step_gives_way(step))
        hash =
            hash_bytes(hash_string(hash, step->patch->name), &step->patch->hash, sizeof(step->patch->hash));
    unsigned roles = ROLE_CONDITION | ROLE_FIX | (step->has_limits ? ROLE_CODE : 0);
    for_each_key (key, step->quirk ? roles : 0)
        hash = hash_string(hash, step->quirk->values[key]);
    return hash;
}

static uint64_t hash_steps(const struct settings *settings, const struct step *steps, size_t count)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < count; i++)
        hash = hash_bytes(hash, &(uint64_t){step_hash(&steps[i])}, sizeof(uint64_t));
    /* A program's own cache would hide its code from a dump, and keep an override that has been edited since.
     */
    if (settings->dump || settings->override)
        return hash_bytes(hash, (long[]){getpid(), (long)time(NULL)}, 2 * sizeof(long)) | 1;
    return count ? hash | 1 : 0;
}

static bool has_other_effects(const struct quirk *quirk)
{
    for_each_key (key, ROLE_FIX)
        if (quirk->values[key] && key != KEY_PATCH && key != KEY_PREFER)
            return true;
    return quirk->values[KEY_WARNING] && !quirk->values[KEY_PATCH];
}

const struct plan *plan_make(struct library *library, const struct settings *settings,
                             const struct device *device)
{
    struct planner planner = {.library = library};
    bool has_quirks_off = false;
    add_patches(&planner, settings->patch, (struct step){0});
    list_for_each (quirk, library->database.quirks) {
        enum quirk_state state = quirk_state(&library->database, settings, quirk, device);
        has_quirks_off |= state > QUIRK_OTHER_DEVICE && state < QUIRK_OTHER_PROGRAM;
        if (state < QUIRK_ON)
            continue;
        struct step step = {.quirk = quirk, .has_limits = state == QUIRK_ON};
        add_patches(&planner, quirk->values[KEY_PATCH], step);
        if (has_other_effects(quirk))
            add_step(&planner, step);
    }

    struct arena *arena = &library->database.arena;
    struct plan plan = {
        .device = *device,
        .database = &library->database,
        .steps = arena_copy(arena, planner.steps.items, planner.steps.count * sizeof(struct step)),
        .step_count = planner.steps.count,
        .has_quirks_off = has_quirks_off,
        .hash = hash_steps(settings, planner.steps.items, planner.steps.count),
    };
    list_free(planner.steps);
    return planner.failed || !plan.steps ? NULL : arena_copy(arena, &plan, sizeof(plan));
}

void step_add_names(const struct step *step, struct text *quirks, struct text *patches)
{
    if (step->quirk)
        words_add_once(quirks, step->quirk->id);
    if (step->patch)
        words_add_once(patches, step->patch->name);
}
