#include "cli/run/tellings.h"

#include "cli/common/cli.h"
#include "cli/process/journal.h"

#include <string.h>

enum {
    KERNELS_SHOWN = 4,
    KERNELS_KEPT = 4096, /* bytes */
};

// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the C++ ABI's own function
char *__cxa_demangle(const char *name, char *buffer, size_t *length, int *status);

static const char *merge_words(const char *words, const char *more)
{
    AUTO_TEXT struct text merged = {0};
    text_add(&merged, words);
    for_each_word (word, more, " ")
        words_add_once(&merged, format("%.*s", SPAN_ARGS(word)));
    return merged.length == strlen(words) ? words : keep(&merged).start;
}

static struct device_use *find_use(const struct device_uses *uses, const char *event, struct span name)
{
    list_for_each (use, *uses)
        if (strcmp(api_name(use->device.api), record_get(event, "api")) == 0 &&
            span_is(name, use->device.name))
            return use;
    return NULL;
}

static void take_device(struct device_uses *uses, const char *event)
{
    struct device_use *use = find_use(uses, event, span_of(record_get(event, "device")));
    const char *quirks = record_get(event, "quirks");
    if (!use)
        need_memory(
            list_push(*uses, (struct device_use){.device = device_from_record(event), format("%s", quirks)}));
    else if (strcmp(use->quirks, quirks) != 0)
        use->quirks = merge_words(use->quirks, quirks);
}

static void take_program(struct device_use *use, const char *event)
{
    enum route route = event_route(event);
    const char *sample = record_get(event, "sample");
    if (!use)
        return;
    use->programs += event_count(event);
    use->binaries += route == ROUTE_BINARY ? event_count(event) : 0;
    use->routes |= 1u << route;
    need_memory(!*sample || list_push(use->samples, (struct sample){route, format("%s", sample)}));
}

static struct telling *find_telling(struct device_use *use, const char *event, enum outcome outcome)
{
    const char *quirk = record_get(event, "quirk");
    list_for_each (telling, use->tellings)
        if (telling->outcome == outcome && strcmp(telling->quirk, quirk) == 0 &&
            (*quirk || strcmp(telling->patches, record_get(event, "patches")) == 0))
            return telling;
    return NULL;
}

static void take_fix(struct device_use *use, const char *event)
{
    enum outcome outcome = outcome_from_name(record_get(event, "outcome"));
    if (!use || outcome == OUTCOME_COUNT || outcome == OUTCOME_NOT_NEEDED)
        return;
    if (!find_telling(use, event, outcome))
        need_memory(list_push(use->tellings,
                              (struct telling){format("%s", record_get(event, "quirk")),
                                               format("%s", record_get(event, "patches")), "",
                                               format("%s", record_get(event, "route")),
                                               format("%s", record_get(event, "detail")), outcome, 0}));
    struct telling *telling = find_telling(use, event, outcome);
    telling->count += event_count(event);
    telling->patches = merge_words(telling->patches, record_get(event, "patches"));
    if (strlen(telling->kernels) < KERNELS_KEPT)
        telling->kernels = merge_words(
            telling->kernels,
            record_get(event,
                       outcome == OUTCOME_NO_CURE && *record_get(event, "detail") ? "detail" : "kernels"));
}

/* A driver may take a module, and refuse it only when it is linked or made into a pipeline. */
static void take_back(struct device_use *use, const char *event)
{
    struct telling *earlier =
        use ? find_telling(use, event, outcome_from_name(record_get(event, "was"))) : NULL;
    if (!earlier)
        return;
    earlier->count -= earlier->count < event_count(event) ? earlier->count : event_count(event);
    if (!earlier->count)
        memmove(earlier, earlier + 1,
                (size_t)(use->tellings.items + --use->tellings.count - earlier) * sizeof(*earlier));
}

struct device_uses read_device_uses(const struct text *journal)
{
    struct device_uses uses = {0};
    for_each_event (event, journal, "device")
        take_device(&uses, event);
    for_each_event (event, journal, "program") {
        take_program(find_use(&uses, event, span_of(record_get(event, "device"))), event);
        for_each_word (name, record_get(event, "other_devices"), "\n")
            take_program(find_use(&uses, event, name), event);
    }
    for_each_event (event, journal, "fix")
        take_fix(find_use(&uses, event, span_of(record_get(event, "device"))), event);
    for_each_event (event, journal, "fix")
        take_back(find_use(&uses, event, span_of(record_get(event, "device"))), event);
    return uses;
}

void device_uses_free(struct device_uses *uses)
{
    list_for_each (use, *uses) {
        list_free(use->samples);
        list_free(use->tellings);
    }
    list_free(*uses);
}

bool has_any_code(const struct device_uses *uses)
{
    list_for_each (use, *uses)
        if (use->programs)
            return true;
    return false;
}

void add_applied(const struct text *journal, struct text *quirks, struct text *patches)
{
    struct device_uses uses = read_device_uses(journal);
    list_for_each (use, uses) {
        list_for_each (telling, use->tellings) {
            if (telling->outcome != OUTCOME_SET && telling->outcome != OUTCOME_MENDED)
                continue;
            if (quirks && *telling->quirk)
                words_add_once(quirks, telling->quirk);
            for_each_word (name, patches ? telling->patches : NULL, " ")
                words_add_once(patches, format("%.*s", SPAN_ARGS(name)));
        }
    }
    device_uses_free(&uses);
}

const char *kernel_list(const char *kernels)
{
    AUTO_TEXT struct text list = {0};
    size_t count = 0;
    for_each_word (word, kernels, " ") {
        const char *name = format("%.*s", SPAN_ARGS(word));
        /* Any other name might be read as a type's: "f" is float. */
        char *demangled = has_prefix(name, "_Z") ? __cxa_demangle(name, NULL, NULL, NULL) : NULL;
        if (++count <= KERNELS_SHOWN)
            text_join(&list, ", ", demangled ? demangled : name);
        free(demangled);
    }
    if (count > KERNELS_SHOWN)
        text_add(&list, " and more");
    return keep(&list).start;
}

const char *telling_programs(const struct telling *telling)
{
    /* Every shader is called main. */
    bool has_names = *telling->kernels && strcmp(telling->kernels, "main") != 0;
    return format("%zu program%s%s", telling->count, plural(telling->count),
                  has_names ? format(" (with %s)", kernel_list(telling->kernels)) : "");
}

const char *telling_reason(const struct telling *telling)
{
    AUTO_TEXT struct text reason = {0};
    outcome_add_reason(&reason, telling->outcome, telling->route,
                       telling->outcome == OUTCOME_NO_CURE ? NULL : telling->detail);
    return keep(&reason).start;
}
