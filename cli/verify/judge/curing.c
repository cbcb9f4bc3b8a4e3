#include "cli/verify/judge/curing.h"

#include "cli/common/cli.h"
#include "cli/verify/judge/meeting.h"

#include <math.h>
#include <string.h>

/* A cure for a hang is given this long, and some times what the reference took. */
#define LEAST_TIME_LIMIT 10.0
#define TIME_LIMIT_FACTOR 20.0

const char *cure_names(const struct side *side)
{
    AUTO_TEXT struct text names = {0};
    for (size_t i = 0; i < side->cure_count; i++)
        text_join(&names, ", ", side->cures[i].name);
    return keep(&names).start;
}

enum cost cure_cost(const struct side *side)
{
    return side->cures[side->cure_count - 1].cost;
}

static struct cures cures_for_launch(const struct trial *trial)
{
    const struct device *device = trial->suspect->device;
    const struct build *build = trial->saved.launch.build;
    struct cures cures = cures_for_device(device);
    size_t kept = 0;
    list_for_each (cure, cures) {
        bool can_change = false;
        for (const struct unit *unit = build->units; unit < build->units + build->unit_count; unit++)
            can_change |= cure_can_change(cure, device, is_spirv(unit->code) ? ROUTE_SPIRV : ROUTE_SOURCE,
                                          unit->code, build->is_linked ? unit->options : build->options);
        if (can_change)
            cures.items[kept++] = *cure;
    }
    cures.count = kept;
    return cures;
}

/* Those that come first, and can be given together at little cost. */
static size_t count_up_to(const struct cures *cures, enum cost cost)
{
    size_t count = 0;
    while (count < cures->count && cures->items[count].cost <= cost)
        count++;
    return count;
}

/* Twice, so that luck is no cure. */
bool is_right_on(const struct search *search, struct side *side, const struct symptom *symptom)
{
    struct trial *trial = search->trial;
    const struct launch_result *wanted = replay(trial, search->reference, symptom->variant);
    for (struct variant variant = symptom->variant; variant.repeat < (side->driver ? 2 : 1); variant.repeat++)
        if (compare_in(trial, replay(trial, side, variant), wanted).likeness > symptom->right)
            return false;
    return true;
}

static struct side *try_cures(struct search *search, const struct cure *cures, size_t count)
{
    struct side *side = cured_side(search->trial, cures, count);
    for (size_t i = 0; i < search->symptom_count; i++) {
        if (is_right_on(search, side, &search->symptoms[i])) {
            search->cured = &search->symptoms[i];
            return side;
        }
    }
    forget_replays(search->trial, side);
    return NULL;
}

/* Reorders `cures`. */
static struct side *try_together(struct search *search, struct cure *cures, size_t count)
{
    struct side *best = count > 1 ? try_cures(search, cures, count) : NULL;
    for (size_t i = count; best && count > 2 && i-- > 0;) {
        struct cure left_out = cures[i];
        memmove(cures + i, cures + i + 1, (count - 1 - i) * sizeof(*cures));
        struct side *fewer = try_cures(search, cures, count - 1);
        if (fewer) {
            best = fewer;
            count--;
        } else {
            memmove(cures + i + 1, cures + i, (count - 1 - i) * sizeof(*cures));
            cures[i] = left_out;
        }
    }
    return best;
}

const struct side *search_cures(struct search *search)
{
    struct trial *trial = search->trial;
    const struct launch_result *wanted = replay(trial, search->reference, search->symptoms[0].variant);
    if (replay(trial, trial->suspect, search->symptoms[0].variant)->ending == LAUNCH_HUNG)
        trial->time_limit =
            fmin(trial->session->time_limit, LEAST_TIME_LIMIT + TIME_LIMIT_FACTOR * wanted->run_seconds);
    struct cures cures = cures_for_launch(trial);
    size_t cheap = count_up_to(&cures, COST_OPTION);
    struct side *found = NULL;
    for (size_t i = 0; !found && i <= cures.count; i++) {
        if (i == cheap)
            found = try_together(search, cures.items, count_up_to(&cures, COST_PATCH));
        if (i == cheap && !found)
            found = try_together(search, cures.items, count_up_to(&cures, COST_VARIABLE));
        if (i < cures.count && !found)
            found = try_cures(search, &cures.items[i], 1);
    }
    trial->time_limit = 0;
    list_free(cures);
    return found;
}

void store_replays(struct trial *trial)
{
    struct variant plain = {0};
    const struct launch_result *own = replay(trial, trial->suspect, (struct variant){.repeat = 1});
    replay(trial, trial->suspect, plain);
    replay(trial, trial->suspect, sized_variant(trial));
    /* The traits are made without the arguments' types, which only a comparison needs. */
    struct variant strict = first_strict_variant(trial, NULL);
    if (trial_traits(trial)->has_floats && replay(trial, trial->suspect, strict)->ending == LAUNCH_REFUSED) {
        strict.loose_division = true;
        replay(trial, trial->suspect, strict);
    }
    while (trial->traits.has_doubles && trial->traits.has_inexact && coarsen(&strict))
        replay(trial, trial->suspect, strict);
    struct cures cures = cures_for_launch(trial);
    size_t patches = count_up_to(&cures, COST_PATCH);
    /* All the device's patches, so that every launch can use one process. */
    struct cures all = cures_for_device(trial->suspect->device);
    bool do_patches_matter =
        patches &&
        !have_same_bits(replay(trial, cured_side(trial, all.items, count_up_to(&all, COST_PATCH)), plain),
                        own);
    list_free(all);
    for (size_t i = do_patches_matter ? 0 : patches; i < cures.count; i++) {
        struct side *side = cured_side(trial, &cures.items[i], 1);
        if (cures.items[i].cost != COST_CHANGED_RESULTS)
            replay(trial, side, plain);
        forget_replays(trial, side);
    }
    list_free(cures);
}
