#include "cli/verify/judge/meeting.h"

#include "cli/common/cli.h"

enum {
    COMMON_LOCAL_SIZE = 64,
    COMMON_SUBGROUP_SIZE = 8,
    /* Two results that are within their bound can still be cut to different values, but seldom twice. */
    FIRST_STRICT_BITS = 42,
    LAST_STRICT_BITS = 28,
    STRICT_BITS_STEP = 7,
    /* Rounding twice, first to double, gives another float about once in 2^27 calls. */
    VALUES_FOR_EACH_STRAY = 1 << 14,
};

struct variant first_strict_variant(const struct trial *trial, const struct side *reference)
{
    uint32_t features =
        trial->suspect->device->features & (reference ? reference->device->features : SPV_ALL_FEATURES);
    return (struct variant){FIRST_STRICT_BITS, .lacks_doubles = !(features & SPV_FEATURE_FLOAT64)};
}

struct variant sized_variant(struct trial *trial)
{
    bool is_open = !trial->saved.launch.local[0] && trial_traits(trial)->knows_its_group;
    return (struct variant){.local_size = is_open ? COMMON_LOCAL_SIZE : 0};
}

bool coarsen(struct variant *strict)
{
    strict->strict_bits -= STRICT_BITS_STEP;
    return strict->strict_bits >= LAST_STRICT_BITS;
}

/* False unless both ran it. */
static bool compare_variant(struct trial *trial, struct side *reference, struct variant variant,
                            struct comparison *comparison)
{
    const struct launch_result *wanted = replay(trial, reference, variant);
    const struct launch_result *found =
        wanted->ending == LAUNCH_DONE ? replay(trial, trial->suspect, variant) : wanted;
    if (found->ending == LAUNCH_DONE)
        *comparison = compare_in(trial, found, wanted);
    return found->ending == LAUNCH_DONE;
}

static void compare_strictly(struct trial *trial, struct meeting *m)
{
    m->strict = first_strict_variant(trial, m->reference);
    m->strict.local_size = m->plain.local_size;
    m->strict.subgroup_size = m->plain.subgroup_size;
    m->has_strict = compare_variant(trial, m->reference, m->strict, &m->in_strict);
    if (!m->has_strict) {
        m->strict.loose_division = true;
        m->has_strict = compare_variant(trial, m->reference, m->strict, &m->in_strict);
    }
    const struct traits *traits = &trial->traits;
    struct variant coarser = m->strict;
    struct comparison comparison;
    while (m->has_strict && m->in_strict.likeness > LIKE_OTHER_NANS && traits->has_doubles &&
           traits->has_inexact && !traits->has_atomics && coarsen(&coarser) &&
           compare_variant(trial, m->reference, coarser, &comparison)) {
        if (comparison.likeness <= LIKE_OTHER_NANS) {
            m->strict = coarser;
            m->in_strict = comparison;
        }
    }
}

static void settle(struct meeting *m, enum accord accord, const char *reason)
{
    m->accord = accord;
    m->reason = reason;
}

/* Judges `in_plain`. */
static void weigh(struct trial *trial, struct meeting *m)
{
    const struct traits *traits = &trial->traits;
    enum likeness likeness = m->in_plain.likeness;
    m->has_strict = false;
    if (likeness <= LIKE_REORDERED) {
        settle(m, ACCORD_AGREES,
               likeness == LIKE_REORDERED ? "the same values, in an order that atomics decide" : "");
        return;
    }
    if (likeness == LIKE_OTHER_NANS || (likeness == LIKE_CLOSE && traits->has_atomics)) {
        settle(m, ACCORD_PRECISION,
               likeness == LIKE_CLOSE ? "close, in a kernel whose atomics may add in any order"
                                      : "only the bits of NaNs differ");
        return;
    }
    settle(m, ACCORD_NONE, "");
    if (traits->has_floats)
        compare_strictly(trial, m);
    if (m->has_strict && m->in_strict.likeness <= (traits->has_atomics ? LIKE_CLOSE : LIKE_OTHER_NANS))
        settle(m, ACCORD_PRECISION, "it goes away when both sides round alike");
    else if (!m->has_strict && likeness == LIKE_CLOSE)
        settle(m, ACCORD_PRECISION, "close; it could not be built strictly on both sides");
}

static void weigh_with_sizes(struct trial *trial, struct meeting *m, struct variant sizes, const char *reason)
{
    struct meeting sized = *m;
    sized.plain = sizes;
    if (!compare_variant(trial, m->reference, sizes, &sized.in_plain))
        return;
    weigh(trial, &sized);
    if (sized.accord != ACCORD_NONE) {
        sized.in_plain = m->in_plain;
        sized.plain = m->plain;
        sized.has_strict = false;
        settle(&sized, ACCORD_PRECISION, reason);
    }
    *m = sized;
}

static uint64_t subgroup_size(struct trial *trial, struct side *side, struct variant variant)
{
    variant.repeat = side->is_suspect && !variant.local_size && !variant.subgroup_size;
    return replay(trial, side, variant)->subgroup_size;
}

static void match_subgroups(struct trial *trial, struct meeting *m)
{
    uint64_t own = subgroup_size(trial, trial->suspect, m->plain);
    m->has_other_subgroups = !own || own != subgroup_size(trial, m->reference, m->plain);
    const uint64_t sizes[] = {own, COMMON_SUBGROUP_SIZE};
    for (size_t i = 0; i < COUNT_OF(sizes) && m->has_other_subgroups && trial->traits.is_source; i++) {
        struct variant sized = m->plain;
        sized.subgroup_size = (uint32_t)sizes[i];
        if (!sizes[i] || subgroup_size(trial, m->reference, sized) != sizes[i] ||
            subgroup_size(trial, trial->suspect, sized) != sizes[i])
            continue;
        m->has_other_subgroups = false;
        weigh_with_sizes(trial, m, sized,
                         "it depends on the size of a sub-group, which is the driver's choice");
    }
}

struct meeting meet(struct trial *trial, struct side *reference)
{
    struct meeting m = {reference, .reason = ""};
    const struct launch_result *wanted = replay(trial, reference, m.plain),
                               *found = replay(trial, trial->suspect, m.plain);
    if (wanted->ending != LAUNCH_DONE) {
        settle(&m, ACCORD_UNKNOWN, describe_ending(reference, wanted));
        return m;
    }
    m.in_plain = compare_in(trial, found, wanted);
    if (found->ending != LAUNCH_DONE)
        return m;
    weigh(trial, &m);
    const struct traits *traits = &trial->traits;
    if (m.accord == ACCORD_NONE && sized_variant(trial).local_size) {
        weigh_with_sizes(trial, &m, sized_variant(trial),
                         "it depends on the local size, which the program leaves to the driver");
        m.has_other_groups = !m.plain.local_size;
    }
    if (m.accord == ACCORD_NONE && traits->has_subgroups && !traits->states_subgroup_size)
        match_subgroups(trial, &m);
    return m;
}

bool is_sensitive(struct trial *trial, const struct meeting *m)
{
    const struct launch_result *plain = replay(trial, m->reference, m->plain);
    if (!trial_traits(trial)->has_floats)
        return false;
    struct variant shaken = m->plain;
    shaken.is_shaken = true;
    const struct launch_result *strict =
        replay(trial, m->reference, m->strict.strict_bits ? m->strict : m->plain);
    return (strict->ending == LAUNCH_DONE && compare_in(trial, strict, plain).likeness == LIKE_FAR) ||
           compare_in(trial, replay(trial, m->reference, shaken), plain).likeness == LIKE_FAR;
}

bool may_round_freely(struct trial *trial, const struct meeting *m)
{
    const struct traits *traits = trial_traits(trial);
    bool is_rare = m->in_strict.differing <= m->in_strict.values / VALUES_FOR_EACH_STRAY;
    return !m->has_strict || m->strict.loose_division || traits->has_group_functions || traits->has_halves ||
           (traits->has_inexact &&
            (m->strict.lacks_doubles || is_rare || (!traits->is_source && traits->has_doubles)));
}
