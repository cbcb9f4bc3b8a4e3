#include "cli/common/cli.h"
#include "cli/probe_file/spirv_text.h"
#include "cli/reduce/module.h"
#include "cli/reduce/oracle.h"
#include "cli/reduce/reducer.h"
#include "cli/verify/judge/oclgrind.h"
#include "engine/spirv/module.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    DEFAULT_SECONDS = 120,
    LAUNCH_TIME_LIMIT = 60,
};

struct reduction {
    struct oracle oracle;
    struct launch launch; /* the best so far */
    struct build build;
    struct unit *units;
    size_t unit; /* in hand */
    size_t tries;
};

/* Lines of source, or instructions. */
static size_t size_of(struct span code)
{
    struct spv_module module;
    if (is_spirv(code))
        return spv_module_open(&module, (const void *)code.start, code.length) ? 0 : module.instruction_count;
    size_t count = 0;
    for (const char *cursor = code.start; *cursor;)
        count += next_line(&cursor).length > 0;
    return count;
}

static size_t total_size(const struct build *build)
{
    size_t size = 0;
    for (size_t i = 0; i < build->unit_count; i++)
        size += size_of(build->units[i].code);
    return size;
}

static const char *size_unit(const struct build *build)
{
    return is_spirv(build->units[0].code) ? "instructions" : "lines";
}

static const char *unit_file(const struct reduction *r, size_t index)
{
    return format(FOLDER_REDUCED "/%s%s.%s", blame_stem(r->oracle.blame),
                  index ? format("-unit%zu", index) : "", is_spirv(r->units[index].code) ? "spvasm" : "cl");
}

static void write_unit(const struct reduction *r, size_t index)
{
    AUTO_TEXT struct text listing = {0};
    struct span code = r->units[index].code;
    if (is_spirv(code))
        disassemble(code, &listing);
    if (!folder_put(r->oracle.folder, unit_file(r, index),
                    is_spirv(code) ? span_of(text_string(&listing)) : code))
        exit(STATUS_FAILED);
}

static bool accepts_code(void *context, struct span code)
{
    struct reduction *r = context;
    struct span best = r->units[r->unit].code;
    show_progress(format("%.30s: %zu %s, after %zu tries", r->launch.kernel, total_size(&r->build),
                         size_unit(&r->build), r->tries++));
    /* spirv-reduce puts OpUndef for operands, and Oclgrind does not always follow one. */
    if (count_undefined(code) > count_undefined(best))
        return false;
    bool is_smaller = code.length < best.length;
    r->units[r->unit].code = code;
    bool is_accepted = oracle_accepts(&r->oracle, &r->launch, false, is_smaller);
    r->units[r->unit].code = best;
    if (is_accepted && is_smaller) {
        r->units[r->unit].code = keep(&(struct text){(char *)code.start, .length = code.length});
        write_unit(r, r->unit);
    }
    return is_accepted;
}

/* Every try runs on Oclgrind, so first keep as few groups as show the fault. */
static bool shrink_sizes(struct reduction *r, double deadline)
{
    const struct launch whole = r->launch;
    for (uint64_t limit = 1;; limit *= 4) {
        bool is_whole = true;
        for (uint32_t i = 0; i < whole.dimensions; i++) {
            uint64_t size =
                seconds_now() < deadline ? limit * (whole.local[i] ? whole.local[i] : 1) : UINT64_MAX;
            r->launch.global[i] = size < whole.global[i] ? size : whole.global[i];
            is_whole &= size >= whole.global[i];
        }
        bool is_accepted = oracle_accepts(&r->oracle, &r->launch, true, true);
        if (is_accepted || is_whole)
            return is_accepted;
    }
}

/* False if the time ran out. */
static bool reduce_unit(struct reduction *r, double deadline)
{
    const struct span *best = &r->units[r->unit].code;
    AUTO_TEXT struct text smaller = {0};
    if (is_spirv(*best) && r->build.unit_count == 1)
        add_only_kernel(&smaller, *best, r->launch.kernel);
    if (smaller.length)
        accepts_code(r, (struct span){smaller.data, smaller.length});
    struct span start = *best;
    for (size_t i = 0; is_spirv(start) ? function_by_size(start, i) : !i; i++) {
        struct reducer reducer = {*best, is_spirv(start) ? function_by_size(start, i) : 0,
                                  deadline - seconds_now(), accepts_code, r};
        if (reducer.seconds <= 0 || !run_reducer(&reducer))
            return false;
    }
    return true;
}

static bool reduce_blame(const struct folder *folder, struct session *session, const struct blame *blame,
                         double seconds)
{
    /* A second run goes on from where the first stopped. */
    AUTO_ARENA struct arena arena = {0};
    const char *earlier = reduced_name(blame->name);
    struct reduction r = {oracle_open(folder, session, blame),
                          .launch = blame_exists(folder, earlier)
                                        ? blame_get(folder, earlier, &arena).saved.launch
                                        : blame->saved.launch};
    r.build = *r.launch.build;
    r.build.units = r.units = arena_copy(&arena, r.build.units, r.build.unit_count * sizeof(struct unit));
    r.launch.build = &r.build;
    need_memory(r.units);
    for (size_t i = 0; i < r.build.unit_count; i++)
        need_reducer(r.units[i].code);

    double deadline = seconds_now() + seconds;
    bool can_start = shrink_sizes(&r, deadline - seconds / 2), is_done = true;
    if (!can_start)
        say("%s cannot be reduced: %s", r.launch.kernel, r.oracle.objection);
    for (; can_start && r.unit < r.build.unit_count; r.unit++) {
        write_unit(&r, r.unit);
        double share = (deadline - seconds_now()) / (double)(r.build.unit_count - r.unit);
        is_done &= reduce_unit(&r, seconds_now() + share);
    }
    if (can_start)
        printf("%s: from %zu %s to %zu, in %s/%s%s\n", r.launch.kernel, total_size(blame->saved.launch.build),
               size_unit(&r.build), total_size(&r.build), folder->path, unit_file(&r, 0),
               is_done ? "" : "\n    The time ran out; run it again to go on.");
    oracle_close(&r.oracle);
    return can_start;
}

struct blames {
    struct blame *items;
    size_t count, capacity;
};

static struct blames choose_blames(const struct folder *folder, const char *kernel, struct arena *arena)
{
    struct blames chosen = {0};
    struct strings names = blame_names(folder);
    AUTO_TEXT struct text kernels = {0};
    list_for_each (name, names) {
        struct blame blame = blame_get(folder, *name, arena);
        words_add_once(&kernels, blame.saved.launch.kernel);
        need_memory((kernel && strcmp(kernel, blame.saved.launch.kernel) != 0) || list_push(chosen, blame));
    }
    if (!names.count)
        die("no kernel in %s is a driver-fault or differs, so there is nothing to reduce", folder->path);
    if (!chosen.count)
        die("verify did not blame a kernel '%s'; it blamed %s", kernel, text_string(&kernels));
    list_free(names);
    return chosen;
}

static int reduce_main(int argc, char **argv)
{
    static const struct option OPTIONS[] = {
        {"against", required_argument, NULL, 'a'}, {"seconds", required_argument, NULL, 's'}, {0}};
    struct strings manifests = {0};
    double seconds = DEFAULT_SECONDS;
    for (int option; (option = next_option(argc, argv, "", OPTIONS)) != -1;) {
        if (option == 'a')
            strings_add(&manifests, optarg, NULL);
        else
            seconds = count_option("--seconds", optarg);
    }
    if (argc - optind < 1 || argc - optind > 2)
        die_of_usage("reduce takes a folder that verify has saved, and may take a kernel's name");
    AUTO_ARENA struct arena arena = {0};
    struct folder folder = folder_open(argv[optind]);
    struct blames blames = choose_blames(&folder, argv[optind + 1], &arena);
    if (!find_oclgrind())
        die("reduce needs Oclgrind (package oclgrind): without it, a kernel shrinks into one whose results "
            "are undefined");
    bool are_named = manifests.count;
    list_for_each (blame, blames)
        if (!are_named && access(blame->manifest, R_OK) == 0)
            strings_add(&manifests, blame->manifest, NULL);

    struct session session = {folder.store, .time_limit = LAUNCH_TIME_LIMIT};
    session_open(&session, &manifests);
    double deadline = seconds_now() + seconds;
    size_t reduced = 0;
    for (size_t i = 0; i < blames.count; i++)
        reduced += reduce_blame(&folder, &session, &blames.items[i],
                                (deadline - seconds_now()) / (double)(blames.count - i));
    simulator_close();
    session_close(&session);
    list_free(manifests);
    list_free(blames);
    return reduced ? 0 : STATUS_FAILED;
}

const struct command command_reduce = {
    .name = "reduce",
    .summary = "Shrink a kernel that verify blamed",
    .usage = "[OPTION]... DIR [KERNEL]",
    .help = "  --seconds N       the time for all kernels together (120)\n"
            "  --against FILE    a reference driver's .icd file (the one that verify used)\n\n"
            "It needs the faulty device, a reference, Oclgrind, and C-Vise or spirv-reduce. The result is in "
            "DIR/reduced,\n"
            "and `spvmend report DIR` uses it. See spvmend-verify(1).\n",
    .main = reduce_main,
};
