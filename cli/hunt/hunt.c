#include "cli/common/cli.h"
#include "cli/fixes/choices.h"
#include "cli/hunt/state.h"

#include <errno.h>
#include <inttypes.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>

enum {
    DEFAULT_SECONDS = 120,
    DEFAULT_JOB_LIMIT = 16, /* each has a context on the device */
    JOB_LIMIT = 256,
};

static bool take_word(struct span word, const char *const *names, size_t count, uint32_t *set)
{
    for (size_t i = 0; i < count; i++) {
        if (span_is(word, names[i])) {
            *set |= 1u << i;
            return true;
        }
    }
    return false;
}

static void take_selection(struct selection *selection, const char *words)
{
    const char *types[SCALAR_COUNT];
    for (size_t i = 0; i < SCALAR_COUNT; i++)
        types[i] = format("%s", type_text(SCALARS[i]));
    for_each_word (word, words, WORD_SEPARATORS) {
        if (take_word(word, KIND_NAMES, KIND_COUNT, &selection->kinds) ||
            take_word(word, types, SCALAR_COUNT, &selection->types) ||
            take_word(word, TRAIT_NAMES, TRAIT_COUNT, &selection->traits))
            continue;
        const char *name = format("%.*s", SPAN_ARGS(word));
        if (!is_built_in_name(name))
            die_of_usage(
                "--only: '%s' is no kind of test, trait, type or built-in; spvmend-hunt(1) lists them", name);
        selection->names = format("%s %s", selection->names, name);
    }
}

static uint64_t take_seed(const char *value)
{
    char *end;
    errno = 0;
    uint64_t seed = strtoull(value, &end, 10);
    if (errno || *end || end == value || strchr(value, '-'))
        die_of_usage("--seed takes a whole number from 0 to %" PRIu64 ", not '%s'", UINT64_MAX, value);
    return seed;
}

static void take_route(struct hunt *hunt, const char *value)
{
    hunt->skips_source = !same_name(value, "source");
    hunt->skips_spirv = !same_name(value, "spirv");
    if (hunt->skips_source && hunt->skips_spirv)
        die_of_usage("--route takes source or spirv, not '%s'", value);
}

static void read_options(struct hunt *hunt, int argc, char **argv)
{
    static const struct option OPTIONS[] = {
        {"output", required_argument, NULL, 'o'},
        {"seconds", required_argument, NULL, 's'},
        {"cpu-seconds", required_argument, NULL, 'c'},
        {"tests", required_argument, NULL, 't'},
        {"seed", required_argument, NULL, 'r'},
        {"device", required_argument, NULL, 'd'},
        {"route", required_argument, NULL, 'R'},
        {"only", required_argument, NULL, 'O'},
        {"jobs", required_argument, NULL, 'j'},
        {"no-reduce", no_argument, NULL, 'n'},
        CHOICE_OPTIONS,
        {0},
    };
    for (int option; (option = next_option(argc, argv, "o:j:", OPTIONS)) != -1;) {
        if (option == 's' || option == 'c' || option == 't') {
            hunt->counts_cpu = option == 'c';
            hunt->tests = option == 't' ? count_option("--tests", optarg) : 0;
            hunt->seconds = count_option(option == 'c' ? "--cpu-seconds" : "--seconds", optarg);
        } else if (option == 'o') {
            hunt->folder = optarg;
        } else if (option == 'r') {
            hunt->seed = take_seed(optarg);
        } else if (option == 'd') {
            hunt->device = optarg;
        } else if (option == 'R') {
            take_route(hunt, optarg);
        } else if (option == 'O') {
            take_selection(&hunt->selection, optarg);
        } else if (option == 'j') {
            if ((hunt->jobs = count_option("--jobs", optarg)) > JOB_LIMIT)
                die_of_usage("--jobs takes at most %d", JOB_LIMIT);
        } else if (option == 'n') {
            hunt->only_counts = true;
        } else {
            take_choice(option, optarg);
        }
    }
    if (optind < argc)
        die_of_usage("hunt takes no argument, but got '%s'", argv[optind]);
    if (!hunt->folder || !*hunt->folder)
        die_of_usage("hunt needs a folder for its findings: -o DIR");
    check_choices();
}

static size_t default_jobs(void)
{
    cpu_set_t allowed;
    int cores =
        sched_getaffinity(0, sizeof(allowed), &allowed) == 0 ? CPU_COUNT(&allowed) : DEFAULT_JOB_LIMIT;
    return cores < DEFAULT_JOB_LIMIT ? (size_t)cores : DEFAULT_JOB_LIMIT;
}

static int hunt_main(int argc, char **argv)
{
    uint32_t seed = 0;
    getentropy(&seed, sizeof(seed));
    static struct hunt hunt;
    hunt = (struct hunt){.seed = seed,
                         .seconds = DEFAULT_SECONDS,
                         .selection.names = "",
                         .jobs = default_jobs(),
                         .start = seconds_now()};
    read_options(&hunt, argc, argv);
    show_library_errors();
    prepare_folder(&hunt);
    open_streams(&hunt);
    search(&hunt);
    close_findings(&hunt);
    save_findings(&hunt);
    if (!hunt.only_counts && !hunt_interruption() && count_findings(&hunt)) {
        try_cures(&hunt);
        save_findings(&hunt);
    }
    print_hunt_summary(&hunt);
    if (hunt_interruption()) {
        fflush(stdout);
        die_of_signal(hunt_interruption());
    }
    return count_findings(&hunt) ? STATUS_FAILED : 0;
}

const struct command command_hunt = {
    .name = "hunt",
    .summary = "Find a driver's unknown faults with generated programs",
    .usage = "[OPTION]... -o DIR",
    .help =
        "Tests every device by each route that it takes, with the default fixes on. Reduces what goes wrong\n"
        "to probes, and tries the cures on them. Exits 1 on a finding.\n\n"
        "  -o, --output DIR  where findings.json, probes/ and fix.db go\n"
        "  --seconds N       hunt for N seconds in all (120)\n"
        "  --cpu-seconds N   or for N seconds of CPU time, whatever else the machine does\n"
        "  --tests N         or through N tests of each kind and route, the same on any machine\n"
        "  --seed N          repeat a run\n"
        "  --device TEXT     only devices whose name, API or driver holds TEXT\n"
        "  --route ROUTE     only source or spirv\n"
        "  --only WORDS      only these kinds (built-ins, constants, groups, expressions, programs),\n"
        "                    built-ins (sin, 'convert_*'), types (short) or traits of programs (barrier)\n"
        "  --no-reduce       count what is wrong, but neither reduce it nor try cures\n"
        "  -j, --jobs N      use N cores (all, up to 16)\n" CHOICE_HELP,
    .main = hunt_main,
};
