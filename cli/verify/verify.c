#include "cli/common/cli.h"
#include "cli/launch/wire.h"
#include "cli/verify/blame.h"
#include "cli/verify/fix_file.h"
#include "cli/verify/judge/oclgrind.h"
#include "cli/verify/recording.h"
#include "cli/verify/rows.h"
#include "engine/base/record.h"

#include <inttypes.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    STATUS_NOTHING_COMPARED = 3,
    DEFAULT_MEBIBYTES = 1024,
    DEFAULT_TIME_LIMIT = 60,
    BAR_WIDTH = 20,
};

struct verification {
    struct folder folder;
    struct session session;
    FILE *stream;
    struct kernel_rows rows;
    struct remedies remedies;
    LIST(struct precedent {
        uint64_t key; /* of one kernel, in one program, on one device */
        enum ruling ruling;
    })
    precedents;
    bool has_reference;
};

static struct {
    size_t done, count;
    const char *kernel;
} progress;

static void show_step(const char *step)
{
    int filled = (int)(BAR_WIDTH * progress.done / progress.count);
    char line[160];
    snprintf(line, sizeof(line), "[%.*s%*s] %zu of %zu  %.24s: %s", filled, "####################",
             BAR_WIDTH - filled, "", progress.done + 1, progress.count, progress.kernel, step);
    make_one_line(line);
    show_progress(line);
}

static enum ruling *precedent_of(struct verification *v, const struct saved_launch *saved)
{
    uint64_t key =
        hash_string(hash_string(build_hash(saved->launch.build), saved->launch.kernel), saved->device.name);
    list_for_each (known, v->precedents)
        if (known->key == key)
            return &known->ruling;
    need_memory(list_push(v->precedents, (struct precedent){key, RULING_AGREES}));
    return &v->precedents.items[v->precedents.count - 1].ruling;
}

/* What an earlier run found stays until this one has something to compare with. */
static void note_reference(struct verification *v)
{
    if (v->has_reference)
        return;
    v->has_reference = true;
    remove(format("%s/" FOLDER_VERDICTS, v->folder.store.folder));
    remove(format("%s/" FOLDER_FIX, v->folder.store.folder));
    folder_clear(&v->folder, FOLDER_BLAMED, "[0-9]*");
}

static void judge_trial(struct verification *v, struct trial *trial)
{
    if (is_only_a_build(&trial->saved.launch))
        trial->saved.launch.kernel = first_kernel(trial->saved.launch.build);
    const char *kernel = progress.kernel = trial->saved.launch.kernel;
    struct sides references = references_of(trial);
    if (references.count)
        note_reference(v);
    else if (trial->suspect->driver)
        store_replays(trial);
    list_free(references);

    enum ruling *known = precedent_of(v, &trial->saved);
    struct judgement judgement = judge_launch(trial, *known);
    if (judgement.ruling == RULING_COUNT)
        return;
    row_add_judgement(row_of(&v->rows, kernel, hash_string(0, kernel)), trial, &judgement);
    remedies_add(&v->remedies, kernel, &judgement);
    if (judgement.ruling < *known &&
        (judgement.ruling == RULING_DRIVER_FAULT || judgement.ruling == RULING_DIFFERS))
        blame_put(&v->folder, trial->name, trial, &judgement);
    *known = judgement.ruling < *known ? judgement.ruling : *known;
}

static void judge_launches(struct verification *v)
{
    struct strings names = folder_launches(&v->folder);
    progress.count = names.count;
    list_for_each (name, names) {
        struct trial trial = {&v->session, .name = *name};
        const char *problem = store_get_launch(v->folder.store.folder, format(STORE_LAUNCHES "/%s", *name),
                                               &trial.arena, &trial.saved);
        const char *kernel = trial.saved.launch.kernel && *trial.saved.launch.kernel
                                 ? trial.saved.launch.kernel
                                 : "(damaged launches)";
        if (problem) {
            row_add_skipped(row_of(&v->rows, kernel, hash_string(0, kernel)), format("%s", problem));

        } else {
            trial_begin(&trial);
            judge_trial(v, &trial);
        }
        trial_end(&trial);
        progress.done++;
    }
    show_progress("");
    list_free(names);
}

static void print_sides(const struct verification *v)
{
    list_for_each (suspect, v->session.suspects) {
        struct sides references =
            references_of(&(struct trial){(struct session *)&v->session, .suspect = *suspect});
        AUTO_TEXT struct text titles = {0};
        list_for_each (reference, references)
            text_join(&titles, ", ", (*reference)->driver->title);
        fprintf(v->stream, "%s%s%s%s\n", device_title((*suspect)->device),
                (*suspect)->driver ? "" : ", from its saved results,", titles.length ? " against " : "",
                text_string(&titles));
        list_free(references);
    }
}

static void print_next_steps(const struct verification *v)
{
    const char *path = shell_word(v->folder.path), *run = v->folder.index.data;
    uint64_t failed = record_get_number(run, "failed_builds");
    if (failed)
        fprintf(
            v->stream,
            "%" PRIu64
            " build%s failed in the program. Such a build has a verdict only if a cure makes it succeed.\n",
            failed, plural(failed));
    if (!record_get_number(run, "is_counted"))
        fputs("The run was cut short, so launches that were not saved were not counted either.\n", v->stream);
    if (!v->rows.count)
        fputs("The program made no OpenCL launch that spvmend saw, so nothing was verified. If its loader "
              "takes no layers, add "
              "--preload: see `spvmend doctor`. Vulkan and Level Zero cannot be verified.\n",
              v->stream);
    else if (!v->has_reference && v->session.suspects.count)
        fprintf(v->stream,
                "Nothing was verified, as there is no second OpenCL driver. Install one that runs on the "
                "processor: the "
                "package pocl-opencl-icd (Fedora: pocl), or conda-forge's pocl-cpu or intel-opencl-rt with "
                "--against. Then, on "
                "this machine or another:\n    spvmend verify %s\n",
                path);
    write_fix_file(&v->remedies, &v->folder, v->stream);
    struct strings blamed = blame_names(&v->folder);
    if (blamed.count)
        fprintf(v->stream,
                "To shrink the kernel, and to write a bug report:\n    spvmend reduce %s\n    spvmend report "
                "%s > report.md\n",
                path, path);
    list_free(blamed);
}

/* Returns the exit status. */
static int verify_folder(struct verification *v)
{

    v->session.store = v->folder.store;
    v->session.show_step = show_step;
    judge_launches(v);
    rows_add_index(&v->rows, &v->folder);
    AUTO_TEXT struct text json = {0};
    rows_add_json(&v->rows, &json);
    bool is_written = (!v->has_reference && v->session.suspects.count &&
                       access(format("%s/" FOLDER_VERDICTS, v->folder.store.folder), F_OK) == 0) ||
                      folder_put(&v->folder, FOLDER_VERDICTS, keep(&json));

    print_sides(v);
    if (v->rows.count)
        rows_print(&v->rows, v->stream);
    print_next_steps(v);
    int status = v->rows.count && v->rows.items[0].ruling <= RULING_DIFFERS ? STATUS_FAILED
                 : !v->rows.count || (v->session.suspects.count && !v->has_reference) || !is_written
                     ? STATUS_NOTHING_COMPARED
                     : 0;
    simulator_close();
    session_close(&v->session);
    list_free(v->rows);
    list_free(v->remedies);
    list_free(v->precedents);
    return status;
}

static int verify_command(struct verification *v, char *const *command)
{
    struct run run = record_command(&v->folder, command);
    text_free(&run.journal);
    int signal = WIFSIGNALED(run.status) ? WTERMSIG(run.status) : 0;
    if (signal == SIGINT || signal == SIGTERM || signal == SIGHUP || signal == SIGQUIT) {
        say("to judge the launches that were saved so far: spvmend verify %s", shell_word(v->folder.path));
        die_of_signal(signal);
    }
    int status = verify_folder(v);
    return status == STATUS_FAILED || (!run.status && !run.lacks_a_fix) ? status : run_exit_status(&run);
}

static int verify_main(int argc, char **argv)
{
    static const struct option OPTIONS[] = {
        RUN_OPTIONS,
        {"against", required_argument, NULL, 'a'},
        {"output", required_argument, NULL, 'o'},
        {"max-size", required_argument, NULL, 'm'},
        {"timeout", required_argument, NULL, 't'},
        {0},
    };
    struct verification v = {.session.time_limit = DEFAULT_TIME_LIMIT};
    struct strings manifests = {0};
    const char *output = NULL, *saved = NULL;
    uint64_t mebibytes = DEFAULT_MEBIBYTES;
    bool has_run_option = false;
    for (int option;
         (option = next_option(argc, argv, "+qo:", OPTIONS)) != -1 || (!output && !saved && optind < argc);) {
        if (option == -1)
            saved = argv[optind++];
        else if (option == 'a')
            strings_add(&manifests, optarg, NULL);
        else if (option == 'o')
            output = optarg;
        else if (option == 't')
            v.session.time_limit = count_option("--timeout", optarg);
        else if (option == 'm')
            has_run_option = (mebibytes = count_option("--max-size", optarg)) > 0;
        else
            has_run_option = take_run_option(option, optarg);
    }
    if (output ? saved || !*output || optind == argc : !saved || optind < argc)
        die_of_usage("verify needs -o DIR and a command, or else one folder that it has saved");
    if (saved && has_run_option)
        die_of_usage("saved launches keep the flags that they were run with; to run a command, add -o DIR");

    if (saved)
        v.folder = folder_open(saved);
    else
        check_choices();
    session_open(&v.session, &manifests);
    list_free(manifests);
    /* The command's stdout is its own. */
    v.stream = saved ? stdout : stderr;
    if (saved)
        return verify_folder(&v);
    v.folder = folder_create(output, mebibytes << 20);
    return verify_command(&v, argv + optind);
}

const struct command command_verify = {
    .name = "verify",
    .summary = "Check a program's OpenCL launches against other drivers",
    .usage = "[OPTION]... -o DIR -- COMMAND...\n       spvmend verify [--against MANIFEST]... DIR",
    .help = "  -o, --output DIR  save a sample of the launches here, and then the verdicts and any cure\n"
            "  --against FILE    a reference driver's .icd file (every other installed driver)\n"
            "  --max-size MIB    the limit on disk for the launches (1024)\n"
            "  --timeout SECONDS the limit for each build and each replay (60)\n" RUN_HELP "\n"
            "The flags of `run` act on the command's device. A reference gets its default fixes.\n"
            "Exits with 1 on driver-fault, program-fault or differs; else with the command's status if that "
            "failed;\n"
            "else with 3 if there was no launch or no second driver. See spvmend-verify(1).\n",
    .main = verify_main,
};
