#include "cli/bisect/cure.h"

#include "cli/bisect/search.h"
#include "cli/common/cli.h"
#include "cli/fixes/entries.h"
#include "cli/run/tellings.h"

#include <string.h>

enum {
    KERNELS_LIMIT = 4000 /* bytes, to fit a database line */
};

struct hunt {
    struct check *check;
    struct scene *scene;
    struct fixes fixes;
    bool *chosen;

    /* While narrowing one fix: each group is the kernels of one program. */
    struct fix *narrowed;
    struct strings groups;
};

static const char *name_chosen(const struct hunt *hunt, const bool *chosen)
{
    AUTO_TEXT struct text names = {0};
    for (size_t i = 0; i < hunt->fixes.count; i++)
        if (chosen[i])
            text_join(&names, ", ", hunt->fixes.items[i].cure.name);
    return keep(&names).start;
}

static void add_entries(struct text *file, const struct hunt *hunt, const bool *chosen, bool is_trial)
{
    for (size_t i = 0; i < hunt->fixes.count; i++)
        if (chosen[i])
            add_fix_entries(file, &hunt->fixes.items[i], hunt->scene, is_trial);
}

static bool try_entries(struct hunt *hunt, const bool *chosen, const char *label)
{
    AUTO_TEXT struct text trial = {0};
    add_entries(&trial, hunt, chosen, true);
    return check_passes(hunt->check, label, keep(&trial).start);
}

static bool passes_with_fixes(void *context, const bool *chosen)
{
    return try_entries(context, chosen, format("with %s", name_chosen(context, chosen)));
}

/* Tries the fixes whose cost is in the range, unless none of them costs `last`. */
static bool try_costs(struct hunt *hunt, enum cost first, enum cost last)
{
    bool has_last = false;
    for (size_t i = 0; i < hunt->fixes.count; i++) {
        enum cost cost = hunt->fixes.items[i].cure.cost;
        hunt->chosen[i] = cost >= first && cost <= last;
        has_last |= cost == last;
    }
    return has_last && passes_with_fixes(hunt, hunt->chosen);
}

static bool has_peer(const struct hunt *hunt, size_t index)
{
    size_t count = 0;
    list_for_each (fix, hunt->fixes)
        count += fix->cure.cost == hunt->fixes.items[index].cure.cost;
    return count > 1;
}

static bool find_passing_set(struct hunt *hunt)
{
    for (enum cost cost = 0; cost < COST_COUNT; cost++)
        if (try_costs(hunt, 0, cost))
            return true;
    /* One fix may have spoilt what another cured. */
    for (enum cost cost = hunt->fixes.count ? hunt->fixes.items[0].cure.cost + 1 : COST_COUNT;
         cost < COST_COUNT; cost++)
        if (try_costs(hunt, cost, cost))
            return true;
    /* Two values for one variable exclude each other. */
    for (size_t i = 0; i < hunt->fixes.count; i++) {
        memset(hunt->chosen, false, hunt->fixes.count);
        hunt->chosen[i] = true;
        if (!hunt->fixes.items[i].cure.patch && has_peer(hunt, i) && passes_with_fixes(hunt, hunt->chosen))
            return true;
    }
    return false;
}

/* A check that stops at its first failure shows more code as more of it passes. */
static bool find_more_fixes(struct hunt *hunt)
{
    size_t before = hunt->fixes.count;
    collect_programs(hunt->check, &hunt->scene->programs);
    add_journal_devices(&hunt->check->journal, &hunt->scene->devices);
    list_free(hunt->fixes);
    hunt->fixes = find_fixes(hunt->scene);
    hunt->chosen = allocate(hunt->fixes.count + 1, sizeof(bool));
    return hunt->fixes.count > before;
}

static bool is_in_other_program(const struct hunt *hunt, size_t group, struct span kernel)
{
    const char *name = format("%.*s", SPAN_ARGS(kernel));
    list_for_each (program, hunt->scene->programs)
        if (strcmp(program->kernels, hunt->groups.items[group]) != 0 && words_contain(program->kernels, name))
            return true;
    return false;
}

/* One name is enough to pick out a program, and a few more tell the user which it is. */
static void add_group_patterns(struct text *patterns, const struct hunt *hunt, size_t group)
{
    size_t count = 0;
    const char *kernels = hunt->groups.items[group];
    for_each_word (kernel, kernels, " ")
        if ((!count || patterns->length < KERNELS_LIMIT / 4) && !is_in_other_program(hunt, group, kernel) &&
            ++count)
            words_add_once(patterns, word_pattern(kernel));
    if (!count)
        words_add_once(patterns, word_pattern(next_word(&kernels, " ")));
}

static size_t choose_groups(struct hunt *hunt, const bool *chosen)
{
    AUTO_TEXT struct text patterns = {0};
    size_t count = 0;
    for (size_t i = 0; i < hunt->groups.count; i++)
        if (chosen[i] && ++count)
            add_group_patterns(&patterns, hunt, i);
    hunt->narrowed->kernels = patterns.length > KERNELS_LIMIT ? NULL : keep(&patterns).start;
    return count;
}

static bool passes_with_groups(void *context, const bool *chosen)
{
    struct hunt *hunt = context;
    size_t count = choose_groups(hunt, chosen);
    return try_entries(
        hunt, hunt->chosen,
        format("with %s in %zu of %zu programs", hunt->narrowed->cure.name, count, hunt->groups.count));
}

static void narrow(struct hunt *hunt, struct fix *fix)
{
    bool has_unnamed = false;
    hunt->narrowed = fix;
    list_free(hunt->groups);
    list_for_each (program, hunt->scene->programs) {
        if (!fix_touches(fix, hunt->scene, program))
            continue;
        bool is_new = *program->kernels;
        has_unnamed |= !is_new;
        list_for_each (group, hunt->groups)
            is_new &= strcmp(*group, program->kernels) != 0;
        if (is_new)
            strings_add(&hunt->groups, program->kernels, NULL);
    }
    /* Every shader is called main. */
    if (!hunt->groups.count || (hunt->groups.count == 1 && strcmp(hunt->groups.items[0], "main") == 0))
        return;

    bool *chosen = memset(allocate(hunt->groups.count, sizeof(bool)), true, hunt->groups.count);
    if (has_unnamed && !passes_with_groups(hunt, chosen)) {
        fix->kernels = NULL;
        return;
    }
    shrink(&(struct search){hunt->groups.count, passes_with_groups, hunt}, chosen);
    choose_groups(hunt, chosen);
}

static void note_kernels(struct scene *scene, const struct fix *fix)
{
    const struct quirk limit = {.values[KEY_KERNEL] = fix->kernels};
    list_for_each (program, scene->programs)
        if (quirk_covers_code(&limit, &(struct code_facts){.kernels = program->kernels}) &&
            fix_touches(fix, scene, program))
            text_join(&scene->kernels, " ", program->kernels);
}

static _Noreturn void give_up(const struct hunt *hunt)
{
    if (hunt->fixes.count)
        say("nothing makes the check pass. Tried: %s",
            name_chosen(hunt, memset(hunt->chosen, true, hunt->fixes.count)));
    else
        say("nothing makes the check pass: no patch or option changes its code");
    die("no file was written. The fault may be a new one, or the program's own: "
        "`spvmend verify -o DIR -- COMMAND` compares its kernels with another driver's");
}

void find_cure(struct check *check, struct scene *scene, struct text *file, struct text *trial,
               struct text *finding)
{
    struct hunt hunt = {.check = check, .scene = scene};
    do {
        if (!find_more_fixes(&hunt))
            give_up(&hunt);
    } while (!find_passing_set(&hunt));
    shrink(&(struct search){hunt.fixes.count, passes_with_fixes, &hunt}, hunt.chosen);

    collect_programs(check, &scene->programs);
    for (size_t i = 0; i < hunt.fixes.count; i++) {
        struct fix *fix = &hunt.fixes.items[i];
        if (!hunt.chosen[i])
            continue;
        /* A variable holds for the whole process. */
        if (!fix->cure.effects.values[KEY_VARIABLE])
            narrow(&hunt, fix);
        note_kernels(scene, fix);
        text_printf(finding, "The check needs %s%s%s.\n", fix->cure.name,
                    fix->kernels ? " in the code that has " : "",
                    fix->kernels ? kernel_list(fix->kernels) : "");
        if (fix->cure.cost == COST_NO_OPTIMIZATION)
            text_add(finding, "That can make those kernels several times slower.\n");
        if (fix->cure.cost == COST_CHANGED_RESULTS)
            text_add(finding,
                     "That patch can change correct results, so the entry is limited to this program.\n");
    }
    add_entries(file, &hunt, hunt.chosen, false);
    add_entries(trial, &hunt, hunt.chosen, true);
    list_free(hunt.fixes);
    list_free(hunt.groups);
}
