#include "cli/bisect/fixes.h"

#include "cli/bisect/finding.h"
#include "cli/common/cli.h"
#include "cli/fixes/entries.h"

#include <string.h>

static bool changes_on(const struct cure *cure, const struct device *device,
                       const struct seen_program *program)
{
    return is_on_device(program, device) &&
           cure_can_change(cure, device, program->route, program->code, program->options);
}

bool fix_touches(const struct fix *fix, const struct scene *scene, const struct seen_program *program)
{
    list_for_each (device, scene->devices)
        if (changes_on(&fix->cure, device, program))
            return true;
    return false;
}

static bool touches_device(const struct cure *cure, const struct scene *scene, const struct device *device)
{
    list_for_each (program, scene->programs)
        if (changes_on(cure, device, program))
            return true;
    return false;
}

/* After the last that costs no more. */
static void insert_once(struct fixes *fixes, const struct cure *cure)
{
    list_for_each (known, *fixes)
        if (strcmp(known->cure.name, cure->name) == 0)
            return;
    need_memory(list_push(*fixes, (struct fix){0}));
    struct fix *place = &fixes->items[fixes->count - 1];
    for (; place > fixes->items && place[-1].cure.cost > cure->cost; place--)
        *place = place[-1];
    *place = (struct fix){.cure = *cure};
}

struct fixes find_fixes(const struct scene *scene)
{
    struct fixes fixes = {0};
    list_for_each (device, scene->devices) {
        struct cures cures = cures_for_device(device);
        list_for_each (cure, cures)
            if (touches_device(cure, scene, device))
                insert_once(&fixes, cure);
        list_free(cures);
    }
    return fixes;
}

static const char *host_programs(const struct scene *scene)
{
    AUTO_TEXT struct text patterns = {0};
    list_for_each (program, scene->programs)
        words_add_once(&patterns, word_pattern(span_of(program->host_program)));
    return patterns.length ? keep(&patterns).start : NULL;
}

/* One driver's option would be an error to another. */
static bool is_offered_for(const struct cure *cure, const struct device *device)
{
    struct cures cures = cures_for_device(device);
    bool is_offered = false;
    list_for_each (other, cures)
        is_offered |= strcmp(other->name, cure->name) == 0;
    list_free(cures);
    return is_offered;
}

void add_fix_entries(struct text *file, const struct fix *fix, const struct scene *scene, bool is_trial)
{
    const struct cure *cure = &fix->cure;
    list_for_each (device, scene->devices) {
        struct quirk entry = cure_entry(cure, device, is_trial ? "trial" : "my", fix->kernels);
        if (strstr(text_string(file), entry.id) || !touches_device(cure, scene, device) ||
            (!cure->patch && !is_offered_for(cure, device)))
            continue;
        entry.values[KEY_SUMMARY] = FOUND_BY_BISECT;
        /* Other programs may be right as they are. */
        if (cure->cost == COST_CHANGED_RESULTS)
            entry.values[KEY_PROGRAM] = host_programs(scene);
        text_add(file, "\n");
        quirk_add_text(&entry, file);
    }
}
