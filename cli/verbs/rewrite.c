#include "cli/common/cli.h"
#include "cli/fixes/choices.h"
#include "engine/base/file.h"
#include "engine/mend/pipeline.h"
#include "engine/mend/ptx.h"
#include "engine/mend/source_route.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

struct jobs {
    struct job *items;
    size_t count, capacity;
};

/* Words that end between two instructions can still be walked. A driver is left to judge those, but a file
 * that lacks a function which it names has been cut. */
static bool lacks_function(const struct spv_module *module)
{
    struct spv_builder b;
    spv_builder_init(&b, module, SPV_ALL_FEATURES);
    bool lacks = !spv_has_opcode(module, SpvOpFunction) && !spv_has_capability(module, SpvCapabilityLinkage);
    spv_for_each (inst, module) {
        uint32_t opcode = spv_opcode(inst);
        if (opcode == SpvOpEntryPoint || opcode == SpvOpFunctionCall)
            lacks |= !spv_exists(spv_def(&b, spv_arg(inst, opcode == SpvOpEntryPoint))) && !spv_failed(&b);
    }
    spv_builder_free(&b);
    return lacks;
}

static void *mend_module(const char *path, struct span code, struct jobs *jobs, size_t *size)
{
    struct spv_module module;
    const char *problem = spv_module_open(&module, (const uint32_t *)(const void *)code.start, code.length);
    if (!problem && lacks_function(&module))
        problem = "it is cut short: a function is missing";
    if (problem)
        die("%s: cannot be read as SPIR-V: %s", path, problem);
    return pipeline_run(&module, SPV_ALL_FEATURES, jobs->items, jobs->count, size);
}

static void *mend_ptx(const char *path, struct span code, struct jobs *jobs, size_t *size)
{
    struct ptx_module module;
    const char *problem = ptx_module_open(&module, code);
    ptx_module_close(&module);
    if (problem)
        die("%s: cannot be read as PTX: %s", path, problem);
    return ptx_mend(code, jobs->items, jobs->count, size, NULL);
}

static void *mend_source(const char *path, const struct source_input *input, struct jobs *jobs, size_t *size)
{
    if (memchr(input->text.start, '\0', input->text.length))
        die("%s: cannot be read as OpenCL C: it has NUL bytes, as UTF-16 does; save it as UTF-8", path);
    if (source_is_mended(input->text))
        return NULL;
    AUTO_SURVEY struct survey survey;
    need_memory(survey_make(&survey, input));
    if (survey.blind_spot[0])
        say("%s: may use any built-in, as %s", path, survey.blind_spot);
    return source_route_run(&survey, SPV_ALL_FEATURES, jobs->items, jobs->count, size);
}

static bool has_form_for(const struct patch *patch, enum route route)
{
    return route == ROUTE_SOURCE ? patch_takes_source(patch)
           : route == ROUTE_PTX  ? patch->ptx != NULL
                                 : patch_takes_spirv(patch);
}

/* Returns whether each patch could finish. */
static bool report_jobs(const char *path, enum route route, const struct jobs *jobs)
{
    bool is_whole = true;
    list_for_each (job, *jobs) {
        const char *name = job->patch->name;
        is_whole &= !job->problem[0];
        if (job->problem[0])
            say("%s: patch %s left %s as it was: %s", path, name,
                job->failed ? "the module" : "an instruction", job->problem);
        else if (job->suspects[0])
            say("%s: patch %s has no cure for kernel %s", path, name, job->suspects);
        else if (route == ROUTE_SPIRV && !has_form_for(job->patch, route) && !job->patch->ptx)
            say("%s: patch %s is only for OpenCL C source, and changed nothing", path, name);
        else if (!has_form_for(job->patch, route))
            say("%s: patch %s has no form for %s, and changed nothing", path, name,
                route == ROUTE_SOURCE ? "OpenCL C"
                : route == ROUTE_PTX  ? "PTX"
                                      : "SPIR-V");
        else if (!job->changed)
            say("%s: patch %s found nothing to change", path, name);
    }
    return is_whole;
}

static enum route route_of(const char *path, struct span code)
{
    if (spv_has_magic(code.start, code.length))
        return ROUTE_SPIRV;
    if (has_suffix(path, ".cl"))
        return ROUTE_SOURCE;
    return ptx_is_text(code.start, code.length) || has_suffix(path, ".ptx") ? ROUTE_PTX : ROUTE_SPIRV;
}

static struct span mend(const char *path, enum route route, struct span code, const char *options,
                        struct jobs *jobs)
{
    /* As a compiler would, given the file by name. */
    AUTO_TEXT struct text folder = {0};
    add_folder_of(&folder, path);
    const struct source_input input = {.text = code, .options = options, .folder = text_string(&folder)};
    size_t size = 0;
    char *mended = route == ROUTE_SOURCE ? mend_source(path, &input, jobs, &size)
                   : route == ROUTE_PTX  ? mend_ptx(path, code, jobs, &size)
                                         : mend_module(path, code, jobs, &size);
    AUTO_TEXT struct text owned = {.data = mended, .length = size, .capacity = size};
    return mended ? keep(&owned) : code;
}

static int rewrite_main(int argc, char **argv)
{
    static const struct option OPTIONS[] = {
        {"output", required_argument, NULL, 'o'},
        {"patch", required_argument, NULL, 'p'},
        {"options", required_argument, NULL, 'O'},
        {0},
    };
    const char *output = NULL, *options = NULL;
    AUTO_TEXT struct text names = {0}, code = {0};
    for (int option; (option = next_option(argc, argv, "o:", OPTIONS)) != -1;) {
        if (option == 'o')
            output = optarg;
        else if (option == 'O')
            options = optarg;
        else
            text_join(&names, ",", optarg);
    }
    if (optind != argc - 1 || !names.length || (!output && !has_suffix(argv[optind], ".cl")))
        die_of_usage("rewrite needs one input file, -o OUT, and at least one --patch");

    struct jobs jobs = {0};
    AUTO_TEXT struct text seen = {0};
    for_each_word (name, names.data, WORD_SEPARATORS) {
        const struct patch *patch = need_patch(name);
        if (!words_contain(seen.data, patch->name))
            need_memory(list_push(jobs, (struct job){.patch = patch}));
        words_add_once(&seen, patch->name);
    }

    const char *input = argv[optind];
    int error = read_file(input, SPV_SIZE_LIMIT, &code);
    if (error == EFBIG)
        die("%s: is larger than the limit of %d MiB", input, SPV_SIZE_LIMIT >> 20);
    if (error)
        die("%s: %s", input, strerror(error));
    struct span given = {text_string(&code), code.length};
    enum route route = route_of(input, given);
    struct span mended = mend(input, route, given, options, &jobs);
    bool is_whole = report_jobs(input, route, &jobs);
    list_free(jobs);
    if (!is_whole)
        die("%s: nothing was written, as a patch could not finish", input);
    if (!output)
        return fwrite(mended.start, 1, mended.length, stdout) == mended.length ? 0 : STATUS_FAILED;
    error = replace_file(output, mended.start, mended.length);
    if (error)
        die("%s: cannot be written: %s", output, strerror(error));
    return 0;
}

const struct command command_rewrite = {
    .name = "rewrite",
    .summary = "Apply patches to a SPIR-V, OpenCL C (.cl) or PTX file",
    .usage = "IN -o OUT --patch NAME...",
    .help = "  -o, --output OUT  where the result goes; it may be IN, and stays as it was after an error.\n"
            "                    Without it, OpenCL C goes to stdout\n"
            "  --patch NAME      a patch from `spvmend list`; may repeat\n"
            "  --options TEXT    the build options of OpenCL C, for its -D and -I\n",
    .main = rewrite_main,
};
