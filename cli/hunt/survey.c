/* Asks each device by which routes it takes programs, and what they may use. */
#include "cli/common/cli.h"
#include "cli/common/scratch.h"
#include "cli/fixes/cures.h"
#include "cli/hunt/code/print.h"
#include "cli/hunt/state.h"
#include "cli/hunt/trial/bench.h"
#include "cli/probe_file/spirv_text.h"

#include <string.h>

enum {
    WALL_LIMIT = 120,
    SURVEY_CPU_LIMIT = 30,
    SUBGROUP_SIZE = 16, /* the one that all devices with the extension offer */
};

enum fact {
    FACT_RUNS = 1,
    FACT_CL_2 = 2,
    FACT_SUBGROUPS = 4,
    FACT_SUBGROUP_SIZE = 8,
    FACT_EMBEDDED = 16,
};

static const char QUESTIONS[] =
    "kernel void k(global uint *w) {\n"
    "    w[0] = 1 | (__OPENCL_C_VERSION__ >= 200) << 1;\n"
    "#if defined(cl_khr_subgroups) || defined(__opencl_c_subgroups) || defined(cl_intel_subgroups)\n"
    "    w[0] |= 4;\n#endif\n"
    "#ifdef cl_intel_required_subgroup_size\n    w[0] |= 8;\n#endif\n"
    "#ifdef __EMBEDDED_PROFILE__\n    w[0] |= 16;\n#endif\n"
    "}\n";

enum route route_of(const struct target *target)
{
    return target->abilities.dialect == DIALECT_SOURCE ? ROUTE_SOURCE : ROUTE_SPIRV;
}

const char *route_word(const struct target *target)
{
    return route_of(target) == ROUTE_SOURCE ? "source" : "spirv";
}

struct runner_setup hunt_runner_setup(const struct found_device *found)
{
    static const char *cache;
    cache = cache ? cache : format("POCL_CACHE_DIR=%s", scratch_folder());
    struct runner_setup setup = {.found = found, .time_limit = WALL_LIMIT};
    strings_add(&setup.variables, cache, "POCL_KERNEL_CACHE=0", "MESA_SHADER_CACHE_DISABLE=true",
                "CUDA_CACHE_DISABLE=1", "__GL_SHADER_DISK_CACHE=0", NULL);
    return setup;
}

/* The word that the code stores; else 0, and why. */
static uint32_t ask(struct runner *runner, struct span code, const char *options, const char **problem)
{
    uint32_t word = 0;
    AUTO_RESULT struct launch_result result =
        run_code(runner, code, options, (struct span){(const char *)&word, sizeof(word)},
                 &(struct kernel){.items = 1, .groups = 1}, SURVEY_CPU_LIMIT);
    if (result.ending == LAUNCH_DONE)
        memcpy(&word, result.buffers[0].start, sizeof(word));
    char *message = format("%.300s", result.ending == LAUNCH_DONE ? "it stores nothing" : result.message);
    make_one_line(message);
    *problem = message;
    return word;
}

static void add_simplest_code(struct text *code, const struct abilities *abilities)
{
    AUTO_ARENA struct arena arena = {0};
    AUTO_TEXT struct text listing = {0};
    struct actions body = {0};
    actions_assign(&arena, &body, term_memory(&arena, SPACE_GLOBAL, WORD, 0, NULL),
                   term_constant(&arena, WORD, FACT_RUNS));
    const struct kernel kernel = {abilities->dialect, body.first, .items = 1,
                                  .subgroup_size = abilities->subgroup_size};
    if (abilities->dialect == DIALECT_SOURCE) {
        print_source(code, &kernel);
        need_memory(!code->failed);
        return;
    }
    uint32_t minor = print_spirv(&listing, &kernel);
    need_memory(!listing.failed && assemble("hunt", listing.data, minor, code, &(struct reporter){0}));
}

static bool runs_module(struct runner *runner, const struct abilities *abilities, const char **problem)
{
    AUTO_TEXT struct text code = {0};
    add_simplest_code(&code, abilities);
    return ask(runner, (struct span){code.data, code.length}, "", problem) == FACT_RUNS;
}

static uint32_t ask_compiler(struct runner *runner, struct abilities *abilities, const char **problem)
{
    static const char *const OPTIONS[] = {"-cl-std=CL3.0", "-cl-std=CL2.0", ""};
    uint32_t facts = 0;
    for (size_t i = 0; i < COUNT_OF(OPTIONS) && !facts; i++) {
        facts = ask(runner, span_of(QUESTIONS), OPTIONS[i], problem);
        abilities->cl_2 = facts & FACT_CL_2 ? OPTIONS[i] : NULL;
    }
    if (!(facts & FACT_SUBGROUPS))
        abilities->features &= ~(uint32_t)SPV_FEATURE_SUBGROUPS;
    abilities->subgroup_size = facts & FACT_SUBGROUPS && facts & FACT_SUBGROUP_SIZE ? SUBGROUP_SIZE : 0;
    abilities->has_loose_floats = facts & FACT_EMBEDDED;
    return facts;
}

/* The runner has started by now, so this is the cost of a build and a run alone. */
static double time_simplest_kernel(struct runner *runner, const struct abilities *abilities)
{
    AUTO_TEXT struct text code = {0};
    add_simplest_code(&code, abilities);
    AUTO_RESULT struct launch_result result =
        run_code(runner, (struct span){code.data, code.length}, "", (struct span){"word", sizeof(uint32_t)},
                 &(struct kernel){.items = 1, .groups = 1}, SURVEY_CPU_LIMIT);
    return result.cpu_seconds;
}

static void add_target(struct hunt *hunt, struct runner *runner, struct target target, bool works,
                       const char *problem)
{
    if (works && !hunt->tests)
        target.least_seconds = time_simplest_kernel(runner, &target.abilities);
    if (works)
        need_memory(list_push(hunt->targets, target));
    else
        say("%s is not tested by the route %s, as the simplest kernel fails: %s",
            device_title(&target.found->device), route_word(&target), problem);
}

static void survey_device(struct hunt *hunt, const struct found_device *found)
{
    struct runner_setup setup = hunt_runner_setup(found);
    add_trial_variables(&setup.variables, NULL, 0, &found->device);
    struct runner *runner = runner_open(&setup);
    struct target target = {found, .abilities.features = found->device.features};
    bool is_opencl = found->device.api == API_OPENCL;
    const char *problem = "";
    if (is_opencl) {
        bool works = ask_compiler(runner, &target.abilities, &problem) & FACT_RUNS;
        if (!hunt->skips_source)
            add_target(hunt, runner, target, works, problem);
    }
    if (!hunt->skips_spirv && (!is_opencl || found->device.features & SPV_FEATURE_SPIRV)) {
        target.abilities.dialect = is_opencl ? DIALECT_KERNEL : DIALECT_SHADER;
        bool works = runs_module(runner, &target.abilities, &problem);
        if (!works && target.abilities.subgroup_size) {
            target.abilities.subgroup_size = 0;
            works = runs_module(runner, &target.abilities, &problem);
        }
        add_target(hunt, runner, target, works, problem);
    }
    runner_close(runner);
    list_free(setup.variables);
}

void open_streams(struct hunt *hunt)
{
    bool has_device = false;
    list_for_each (found, this_machine()->devices) {
        if (hunt->device && !strcasestr(device_title(&found->device), hunt->device))
            continue;
        has_device = true;
        survey_device(hunt, found);
    }
    if (!has_device) {
        warn_of_loader_problems();
        die_of_usage("%s; `spvmend doctor` lists the devices",
                     hunt->device ? format("no device has '%s' in its name", hunt->device)
                                  : "there is no OpenCL or Vulkan device");
    }
    if (!hunt->targets.count)
        die_of_usage("no device takes programs by %s",
                     hunt->skips_source || hunt->skips_spirv ? "that route" : "any route");
    list_for_each (target, hunt->targets) {
        for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
            struct random random =
                random_branch((struct random){hunt->seed}, target->abilities.dialect * KIND_COUNT + kind);
            struct stream stream = {target,
                                    {kind, &target->abilities, &hunt->selection, .random = random},
                                    .first_untried = UINT64_MAX};
            if (deck_open(&stream.deck, &hunt->arena))
                need_memory(list_push(hunt->streams, stream));
        }
    }
    if (!hunt->streams.count)
        die_of_usage("--only leaves nothing that these devices can run");
}
