/* An OpenCL compiler can take five times as long to start as to build a probe, so one process does a series
 * of runs. There, each fix is limited to a kernel name of its own, and a probe gets that name to get that
 * fix. */
#include "cli/probe/runs.h"

#include "cli/common/cli.h"
#include "cli/common/scratch.h"
#include "cli/fixes/choices.h"
#include "cli/fixes/cures.h"
#include "cli/fixes/standing.h"

#include "engine/core/account.h"

#include <string.h>

enum {
    NAME_LIMIT = 0xff /* "k" and two hexadecimal digits take one word of SPIR-V, as "k" does */
};

struct series {
    LIST(struct probe_run *) runs;
};

struct progress {
    struct probe_run *const *runs;
    size_t count;
};

static struct arena launches;

bool probe_came_right(const struct probe *probe, const struct launch_result *result)
{
    return result->ending == LAUNCH_DONE && probe_is_right(probe, result->buffers[0]);
}

const char *last_words(const struct launch_result *result)
{
    bool has_died = result->ending == LAUNCH_CRASHED || result->ending == LAUNCH_HUNG;
    struct span line = telling_line(has_died || !*result->message ? result->printed.data : result->message);
    char *words = line.length ? format("%.*s", SPAN_ARGS(line)) : format("%s", result->message);
    make_one_line(words);
    return words;
}

static struct launch launch_of(const struct probe *probe)
{
    const struct launch *launch = probe_launch(&launches, probe);
    need_memory(launch);
    return *launch;
}

/* A cure in the user's environment would hide the driver's fault, and --save would then turn its fix off. */
static void remove_cures(struct strings *variables, const struct entries *entries)
{
    list_for_each (entry, *entries)
        for_each_word (assignment, entry->values[KEY_VARIABLE], " \t")
            strings_add(variables, format("%.*s", (int)strcspn(assignment.start, "="), assignment.start),
                        NULL);
}

static struct runner_setup bare_setup(const struct found_device *found, double time_limit)
{
    struct runner_setup setup = {.found = found, .time_limit = time_limit, .keeps_journal = true};
    remove_cures(&setup.variables, &user_library()->database.quirks);
    remove_cures(&setup.variables, &user_library()->database.cures);
    return setup;
}

struct launch_result run_probe_alone(const struct found_device *found, const struct probe *probe,
                                     struct strings variables, double time_limit)
{
    struct runner_setup setup = bare_setup(found, time_limit);
    list_for_each (variable, variables)
        strings_add(&setup.variables, *variable, NULL);
    struct runner *runner = runner_open(&setup);
    struct launch launch = launch_of(probe);
    struct launch_result result = runner_run(runner, &launch);
    runner_close(runner);
    list_free(setup.variables);
    return result;
}

static struct span with_kernel_name(const struct probe *probe, const char *name)
{
    if (probe->route == ROUTE_SOURCE)
        return span_of(
            format("%s\n\n__kernel void %s(__global int *spvmend_unused) {}\n", probe->code.start, name));
    uint32_t *words = memcpy(allocate(probe->code.length, 1), probe->code.start, probe->code.length);
    struct spv_module module;
    if (!spv_module_open(&module, words, probe->code.length))
        spv_for_each (inst, &module)
            if (spv_opcode(inst) == SpvOpEntryPoint && strcmp(spv_string_arg(inst, 2), "k") == 0)
                memcpy((char *)spv_string_arg(inst, 2), name, sizeof(uint32_t));
    return (struct span){(const char *)words, probe->code.length};
}

static struct launch renamed_launch(const struct probe *probe, const char *name)
{
    struct probe *renamed = memcpy(allocate(1, sizeof(*probe)), probe, sizeof(*probe));
    renamed->code = with_kernel_name(probe, name);
    struct launch launch = launch_of(renamed);
    launch.kernel = probe->route == ROUTE_SPIRV ? name : launch.kernel;
    return launch;
}

/* NULL for a run that needs none: one with no fix of its own, or one whose process has no other fix. */
static const char *kernel_name(const struct series *series, const struct quirk *fix)
{
    size_t first = SIZE_MAX;
    bool has_others = false;
    for (size_t i = series->runs.count; i-- > 0;) {
        first = series->runs.items[i]->fix == fix ? i : first;
        has_others |= series->runs.items[i]->fix != fix;
    }
    return fix && has_others ? format("K%02zx", first) : NULL;
}

/* Turns every quirk off, and then the series' fixes on, for any device and any program. */
static void add_database(struct strings *variables, const struct series *series)
{
    AUTO_TEXT struct text entries = {0};
    list_for_each (quirk, user_library()->database.quirks)
        quirk_add_text(&(struct quirk){.id = quirk->id, .values[KEY_DEFAULT] = "off"}, &entries);
    list_for_each (run, series->runs) {
        const struct quirk *fix = (*run)->fix;
        if (!fix)
            continue;
        struct quirk entry = {.id = fix->id, .values[KEY_KERNEL] = kernel_name(series, fix)};
        for_each_key (key, ROLE_FIX | ROLE_WARNING)
            entry.values[key] = fix->values[key];
        quirk_add_text(&entry, &entries);
    }
    const char *others = user_settings()->db;
    strings_add(variables, "SPVMEND_DISABLE",
                format("SPVMEND_DB=%s:%s", others ? others : "", scratch_file(".db", keep(&entries))), NULL);
}

static struct runner *start_series(const struct series *series, double time_limit)
{
    const struct probe_run *first = series->runs.items[0];
    struct runner_setup setup = bare_setup(first->found, time_limit);
    if (first->has_defaults)
        add_trial_variables(&setup.variables, NULL, 0, &first->found->device);
    else
        add_database(&setup.variables, series);
    struct runner *runner = runner_open(&setup);
    list_free(setup.variables);
    list_for_each (each, series->runs) {
        struct probe_run *run = *each;
        const char *name = kernel_name(series, run->fix);
        run->job.launch = name ? renamed_launch(run->probe, name) : launch_of(run->probe);
        runner_submit(runner, &run->job);
    }
    return runner;
}

static const char *variables_of(const struct probe_run *run)
{
    return run->fix ? value_or_empty(run->fix, KEY_VARIABLE) : "";
}

/* A variable holds for a whole process, and with the default fixes any program may set one. Every shader is
 * called main, but a Vulkan driver starts quickly. */
static bool can_share(const struct probe_run *a, const struct probe_run *b)
{
    if (a->found != b->found || a->has_defaults || b->has_defaults)
        return false;
    return a->found->device.api == API_OPENCL ? strcmp(variables_of(a), variables_of(b)) == 0
                                              : a->fix == b->fix;
}

/* The device's shortest series, once it has as many as can run at a time. */
static struct series *series_to_join(struct series *all, size_t count, const struct probe_run *run)
{
    struct series *shortest = NULL;
    size_t open = 0;
    for (struct series *series = all; series < all + count; series++) {
        if (!can_share(series->runs.items[0], run) || series->runs.count > NAME_LIMIT)
            continue;
        open++;
        if (!shortest || series->runs.count < shortest->runs.count)
            shortest = series;
    }
    return open >= parallel_limit() ? shortest : NULL;
}

static void show_runs(void *context)
{
    const struct progress *progress = context;
    size_t done = 0;
    for (size_t i = 0; i < progress->count; i++)
        done += progress->runs[i]->job.is_done;
    show_progress(format("Probing: %zu of %zu runs", done, progress->count));
}

void perform_runs(struct probe_run *const *runs, size_t count, double time_limit)
{
    struct series *all = allocate(count + 1, sizeof(*all));
    struct runner **runners = allocate(count + 1, sizeof(struct runner *));
    size_t series_count = 0;
    for (size_t i = 0; i < count; i++) {
        struct series *series = series_to_join(all, series_count, runs[i]);
        series = series ? series : &all[series_count++];
        need_memory(list_push(series->runs, runs[i]));
    }
    for (size_t i = 0; i < series_count; i++)
        runners[i] = start_series(&all[i], time_limit);
    runners_finish(runners, series_count, show_runs, &(struct progress){runs, count});
    for (size_t i = 0; i < series_count; i++) {
        runner_close(runners[i]);
        list_free(all[i].runs);
    }
    show_progress("");
}
