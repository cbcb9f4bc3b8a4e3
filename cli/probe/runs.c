/* An OpenCL compiler can take five times as long to start as to build a probe, so one process does a series
 * of runs. There, each fix is limited to a kernel name of its own, and a probe gets that name to get that
 * fix. */
#include "cli/probe/runs.h"

#include "cli/common/cli.h"
#include "cli/common/scratch.h"
#include "cli/fixes/choices.h"
#include "cli/fixes/standing.h"
#include "cli/process/journal.h"
#include "engine/base/file.h"

#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    NAME_LIMIT = 0xff /* "k" and two hexadecimal digits take one word of SPIR-V, as "k" does */
};

struct series {
    struct child child;
    LIST(struct run *) runs;
};

struct progress {
    struct run *const *runs;
    size_t count;
};

static struct child device_child(const struct found_device *found, double time_limit)
{
    struct child child = runner_child(found->device.api, time_limit);
    child.entrances.preload = found->device.api == API_OPENCL && !found->loader->takes_layers;
    /* A cure in the user's environment would hide the driver's fault, and --save would then turn its fix off.
     */
    list_for_each (quirk, user_library()->database.quirks)
        for_each_word (assignment, quirk->values[KEY_VARIABLE], " \t")
            strings_add(&child.variables,
                        format("%.*s", (int)strcspn(assignment.start, "="), assignment.start), NULL);
    return child;
}

static void add_launch(struct child *child, const struct found_device *found, const struct probe *probe,
                       struct span code)
{
    AUTO_TEXT struct text without = {0};
    features_add_names(&without, probe->without);
    strings_add(&child->command, "run", format("--device=%u", found->index),
                format("--items=%u", probe->items), format("--options=%s", probe->options),
                format("--without=%s", text_string(&without)),
                format("--input=%s", scratch_file("", probe->input.bytes)), scratch_file("", code), NULL);
}

struct child probe_child(const struct found_device *found, const struct probe *probe, double time_limit)
{
    struct child child = device_child(found, time_limit);
    add_launch(&child, found, probe, probe->code);
    return child;
}

/* The source only mentions the name, where the compiler does not look. */
static struct span with_kernel_name(const struct probe *probe, const char *name)
{
    if (probe->route == ROUTE_SOURCE)
        return span_of(format("%s\n#if 0\nkernel void %s();\n#endif\n", probe->code.start, name));
    uint32_t *words = memcpy(allocate(probe->code.length, 1), probe->code.start, probe->code.length);
    struct spv_module module;
    if (!spv_module_open(&module, words, probe->code.length))
        spv_for_each (inst, &module)
            if (spv_opcode(inst) == SpvOpEntryPoint && strcmp(spv_string_arg(inst, 2), "k") == 0)
                memcpy((char *)spv_string_arg(inst, 2), name, sizeof(uint32_t));
    return (struct span){(const char *)words, probe->code.length};
}

/* NULL for a run that needs none: a bare one, or one that is alone in its process. */
static const char *kernel_name(const struct series *series, const struct quirk *fix)
{
    for (size_t i = 0; fix && series->runs.count > 1; i++)
        if (series->runs.items[i]->fix == fix)
            return format("k%02zx", i);
    return NULL;
}

/* Turns every quirk off, and then the series' fixes on, for any device and any program. */
static void add_database(struct series *series)
{
    AUTO_TEXT struct text entries = {0};
    list_for_each (quirk, user_library()->database.quirks)
        quirk_add_text(&(struct quirk){.id = quirk->id, .values[KEY_DEFAULT] = "off"}, &entries);
    list_for_each (run, series->runs) {
        const struct quirk *fix = (*run)->fix;
        if (!fix)
            continue;
        struct quirk entry = {.id = fix->id, .values[KEY_KERNEL] = kernel_name(series, fix)};
        for_each_key (key, ROLE_FIX)
            entry.values[key] = fix->values[key];
        quirk_add_text(&entry, &entries);
    }
    const char *others = user_settings()->db;
    strings_add(&series->child.variables, "SPVMEND_DISABLE",
                format("SPVMEND_DB=%s:%s", others ? others : "", scratch_file(".db", keep(&entries))), NULL);
}

static void prepare(struct series *series, double time_limit)
{
    series->child = device_child(series->runs.items[0]->found, time_limit);
    add_database(series);
    const char *folder = scratch_folder();
    for (size_t i = 0; i < series->runs.count; i++) {
        struct run *run = series->runs.items[i];
        const char *name = kernel_name(series, run->fix);
        run->output_path = format("%s/%zu", folder, i);
        add_launch(&series->child, run->found, run->probe,
                   name ? with_kernel_name(run->probe, name) : run->probe->code);
        strings_add(&series->child.command, format("--output=%s", run->output_path),
                    format("--kernel=%s", name && run->probe->route == ROUTE_SPIRV ? name : ""), NULL);
    }
}

/* The runner marks the end of each run in the journal. */
static void take_results(struct series *series)
{
    struct child *child = &series->child;
    size_t done = 0, start = 0, end = 0;
    for (const char *mark;
         done < series->runs.count && (mark = next_event(&child->journal, &end, "launched")); start = end) {
        struct run *run = series->runs.items[done++];
        run->is_done = true;
        run->result.status = W_EXITCODE((int)record_get_number(mark, "status"), 0);
        text_add(&run->result.errors, record_get(mark, "message"));
        text_add_bytes(&run->result.journal, child->journal.data + start, end - start);
        read_file(run->output_path, VALUES_SIZE_LIMIT, &run->result.output);
    }
    /* A run is blamed for its process's end only if it was the first. Otherwise it starts the next series. */
    if (done) {
        child_free(child);
    } else {
        series->runs.items[0]->result = *child;
        series->runs.items[0]->is_done = true;
    }
    list_free(series->runs);
}

static const char *variables_of(const struct run *run)
{
    return run->fix ? value_or_empty(run->fix, KEY_VARIABLE) : "";
}

/* A variable holds for a whole process. A Vulkan driver starts quickly, and a probe may want other features
 * of it. */
static bool can_share(const struct run *a, const struct run *b)
{
    return a->found == b->found && a->found->device.api == API_OPENCL &&
           strcmp(variables_of(a), variables_of(b)) == 0;
}

/* The device's shortest series, once it has as many as can run at a time. */
static struct series *series_to_join(struct series *all, size_t count, const struct run *run)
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
        done += progress->runs[i]->is_done || access(progress->runs[i]->output_path, F_OK) == 0;
    show_progress(format("Probing: %zu of %zu runs", done, progress->count));
}

void perform_runs(struct run *const *runs, size_t count, double time_limit)
{
    for (size_t series_count = 1; series_count;) {
        struct series *all = allocate(count + 1, sizeof(*all));
        struct child **children = allocate(count + 1, sizeof(struct child *));
        series_count = 0;
        for (size_t i = 0; i < count; i++) {
            if (runs[i]->is_done)
                continue;
            struct series *series = series_to_join(all, series_count, runs[i]);
            series = series ? series : &all[series_count++];
            need_memory(list_push(series->runs, runs[i]));
        }
        for (size_t i = 0; i < series_count; i++) {
            prepare(&all[i], time_limit);
            children[i] = &all[i].child;
        }
        run_children(children, series_count, show_runs, &(struct progress){runs, count});
        for (size_t i = 0; i < series_count; i++)
            take_results(&all[i]);
    }
    show_progress("");
}
