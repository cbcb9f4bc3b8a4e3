#include "cli/verify/analysis/compare.h"

#include "cli/common/cli.h"
#include "cli/probe_file/numbers.h"
#include "cli/verify/analysis/layout.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

struct sides {
    const struct traits *traits;
    const struct stretch *stretch;
    const char *before, *found, *wanted;
    double scale; /* of the floats that the launch wrote; negative until it is needed */
};

bool next_stretch(const struct launch *launch, const struct traits *traits, struct stretch *stretch)
{
    size_t buffer = stretch->buffer, start = stretch->end;
    for (; buffer < launch->buffer_count && start >= launch->buffers[buffer].bytes.length; buffer++)
        start = 0;
    if (buffer >= launch->buffer_count)
        return false;
    *stretch =
        (struct stretch){buffer, start, SIZE_MAX, launch->argument_count, SIZE_MAX, .layout = UNKNOWN_LAYOUT};
    /* The first argument's stretch reaches back to the buffer's start. */
    for (size_t i = 0; i < launch->argument_count; i++) {
        const struct argument *argument = &launch->arguments[i];
        if (argument->kind != ARGUMENT_BUFFER || argument->buffer != buffer || argument->offset < start ||
            argument->offset == stretch->origin || argument->offset >= stretch->end)
            continue;
        stretch->end = argument->offset < stretch->origin ? stretch->origin : argument->offset;
        if (argument->offset < stretch->origin)
            *stretch = (struct stretch){
                buffer, start, stretch->end, i, argument->offset, .layout = traits->layouts[i]};
    }
    stretch->origin = stretch->origin == SIZE_MAX ? 0 : stretch->origin;
    stretch->end = stretch->end == SIZE_MAX ? launch->buffers[buffer].bytes.length : stretch->end;
    stretch->stride = strlen(stretch->layout);
    return true;
}

static size_t phase_of(const struct stretch *stretch, size_t offset)
{
    return (offset + stretch->stride - stretch->origin % stretch->stride) % stretch->stride;
}

char value_at(const struct stretch *stretch, size_t offset, size_t *size)
{
    const char *kind = stretch->layout + phase_of(stretch, offset);
    for (*size = 1; kind[*size] == LAYOUT_MORE;)
        ++*size;
    if (*kind != LAYOUT_MORE && offset + *size <= stretch->end)
        return *kind;
    *size = 1;
    return LAYOUT_UNSIGNED;
}

/* A sum that cancels is only as exact as its terms, and the values around it tell their size: this is the
 * upper quartile of those that the launch wrote. */
static double find_scale(const struct sides *sides)
{
    enum {
        LEAST = DBL_MIN_EXP - DBL_MANT_DIG
    };
    size_t counts[DBL_MAX_EXP - LEAST] = {0}, total = 0, size;
    for (size_t at = sides->stretch->start; at < sides->stretch->end; at += size) {
        double value = value_at(sides->stretch, at, &size) == LAYOUT_FLOAT &&
                               memcmp(sides->wanted + at, sides->before + at, size) != 0
                           ? float_at(sides->wanted + at, size)
                           : 0;
        if (value != 0 && isfinite(value) && ++total)
            counts[ilogb(value) - LEAST]++;
    }
    size_t bin = 0;
    for (size_t below = counts[0]; total && below <= (total - 1) * 3 / 4; below += counts[bin])
        bin++;
    return total ? ldexp(1, (int)bin + LEAST) : 0;
}

/* Atomic sums add up in any order, and long ones stray far. */
static double tolerance(const struct traits *traits, size_t size)
{
    return size == 2             ? 0x1p-7
           : size == 4           ? (traits->has_atomics ? 0x1p-11 : 0x1p-16)
           : traits->has_atomics ? 0x1p-32
                                 : 0x1p-40;
}

static bool is_tiny(double value, size_t size)
{
    return float_spacing(value, size) == float_spacing(0, size);
}

static enum likeness compare_floats(struct sides *sides, size_t at, size_t size)
{
    double found = float_at(sides->found + at, size), wanted = float_at(sides->wanted + at, size);
    if (!isfinite(found) || !isfinite(wanted))
        return isnan(found) && isnan(wanted) ? LIKE_OTHER_NANS : LIKE_FAR;
    sides->scale = sides->scale < 0 ? find_scale(sides) : sides->scale;
    double magnitude = fmax(sides->scale, fmax(fabs(found), fabs(wanted)));
    return fabs(found - wanted) <= tolerance(sides->traits, size) * magnitude ||
                   (is_tiny(found, size) && is_tiny(wanted, size))
               ? LIKE_CLOSE
               : LIKE_FAR;
}

/* Small integers look like denormals, and most hashes like floats of no everyday size. */
static bool look_like_close_floats(const struct sides *sides, size_t at, size_t size)
{
    if (at < sides->stretch->start || at + size > sides->stretch->end)
        return false;
    double found = float_at(sides->found + at, size), wanted = float_at(sides->wanted + at, size);
    return fabs(wanted) > 1e-20 && fabs(wanted) < 1e20 &&
           fabs(found - wanted) <= tolerance(sides->traits, size) * fabs(wanted);
}

static enum likeness compare_values(struct sides *sides, char kind, size_t at, size_t size)
{
    if (kind == LAYOUT_FLOAT)
        return compare_floats(sides, at, size);
    /* An atomic sum of floats is often kept in integers. */
    bool may_be_float =
        sides->traits->has_floats && size >= 4 && (kind == LAYOUT_UNKNOWN || sides->traits->has_atomics);
    return may_be_float && (look_like_close_floats(sides, at, size) ||
                            (kind == LAYOUT_UNKNOWN && look_like_close_floats(sides, at / 8 * 8, 8)))
               ? LIKE_CLOSE
               : LIKE_FAR;
}

static void note_value(struct comparison *comparison, enum likeness likeness, struct example example)
{
    if (likeness > comparison->likeness) {
        comparison->likeness = likeness;
        comparison->example_count = 0;
    }
    if (likeness == comparison->likeness && comparison->example_count < EXAMPLE_LIMIT)
        comparison->examples[comparison->example_count++] = example;
    comparison->differing++;
    comparison->far += likeness == LIKE_FAR;
}

static void compare_in_place(struct sides *sides, struct comparison *comparison)
{
    const struct stretch *stretch = sides->stretch;
    for (size_t at = stretch->start, size; at < stretch->end; at += size) {
        char kind = value_at(stretch, at, &size);
        comparison->values += kind != LAYOUT_PADDING;
        if (kind == LAYOUT_PADDING || memcmp(sides->found + at, sides->wanted + at, size) == 0)
            continue;
        enum likeness likeness = compare_values(sides, kind, at, size);
        comparison->misrounded +=
            likeness == LIKE_CLOSE &&
            (kind != LAYOUT_FLOAT || !is_tiny(float_at(sides->wanted + at, size), size));
        note_value(comparison, likeness,
                   (struct example){stretch->buffer, at, size, kind, stretch->argument,
                                    ((int64_t)at - (int64_t)stretch->origin) / (int64_t)size});
    }
}

/* A sum of the elements' hashes, which no order changes. */
static uint64_t hash_elements(const struct stretch *stretch, const char *bytes)
{
    uint64_t sum = 0, element = 0;
    for (size_t at = stretch->start, size; at < stretch->end; at += size) {
        if (value_at(stretch, at, &size) != LAYOUT_PADDING)
            element = hash_bytes(element, bytes + at, size);
        if (phase_of(stretch, at + size) == 0) {
            sum += element;
            element = 0;
        }
    }
    return sum + element;
}

bool have_same_bits(const struct launch_result *a, const struct launch_result *b)
{
    bool are_same =
        a->ending == LAUNCH_DONE && b->ending == LAUNCH_DONE && a->buffer_count == b->buffer_count;
    for (size_t i = 0; are_same && i < a->buffer_count; i++)
        are_same = span_equal(a->buffers[i], b->buffers[i]);
    return are_same;
}

static bool fits(const struct launch *launch, const struct launch_result *result)
{
    bool is_fit = result->ending == LAUNCH_DONE && result->buffer_count == launch->buffer_count;
    for (size_t i = 0; is_fit && i < launch->buffer_count; i++)
        is_fit = result->buffers[i].length == launch->buffers[i].bytes.length;
    return is_fit;
}

struct comparison compare_results(const struct launch *launch, const struct traits *traits,
                                  const struct launch_result *found, const struct launch_result *wanted)
{
    struct comparison all = {.likeness = fits(launch, found) && fits(launch, wanted) ? LIKE_SAME : LIKE_FAR};
    if (all.likeness == LIKE_FAR)
        return all;
    for (struct stretch stretch = {0}; next_stretch(launch, traits, &stretch);) {
        size_t i = stretch.buffer, length = stretch.end - stretch.start;
        struct sides sides = {traits,
                              &stretch,
                              launch->buffers[i].bytes.start,
                              found->buffers[i].start,
                              wanted->buffers[i].start,
                              -1};
        if (memcmp(sides.found + stretch.start, sides.before + stretch.start, length) == 0 &&
            memcmp(sides.wanted + stretch.start, sides.before + stretch.start, length) == 0)
            continue;
        struct comparison with = all;
        compare_in_place(&sides, &with);
        if (with.differing > all.differing && traits->uses_atomic_result &&
            hash_elements(&stretch, sides.found) == hash_elements(&stretch, sides.wanted)) {
            all.values = with.values;
            all.likeness = all.likeness ? all.likeness : LIKE_REORDERED;
        } else {
            all = with;
        }
    }
    return all;
}

const char *example_value(const struct example *example, const struct launch_result *result)
{
    const char *bytes = result->buffers[example->buffer].start + example->offset;
    int64_t integer = integer_at(bytes, example->size);
    uint64_t bits = spv_low_bits((uint64_t)integer, 8 * (unsigned)example->size);
    if (example->kind == LAYOUT_FLOAT)
        return format("%.*g", float_digits(example->size), float_at(bytes, example->size));
    return example->kind == LAYOUT_SIGNED     ? format("%" PRId64, integer)
           : example->kind == LAYOUT_UNSIGNED ? format("%" PRIu64, bits)
                                              : format("0x%08" PRIx64, bits);
}
