#include "cli/common/cli.h"
#include "cli/fixes/choices.h"
#include "engine/base/file.h"
#include "engine/mend/pipeline.h"

#include <errno.h>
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

static void mend_module(const char *path, struct text *code, struct jobs *jobs)
{
    struct spv_module module;
    const char *problem = spv_module_open(&module, (const uint32_t *)(const void *)code->data, code->length);
    if (!problem && lacks_function(&module))
        problem = "it is cut short: a function is missing";
    if (problem)
        die("%s: cannot be read as SPIR-V: %s", path, problem);

    size_t size;
    uint32_t *mended = pipeline_run(&module, SPV_ALL_FEATURES, jobs->items, jobs->count, &size);
    list_for_each (job, *jobs) {
        if (job->problem[0])
            say("%s: patch %s left %s as it was: %s", path, job->patch->name,
                job->failed ? "the module" : "an instruction", job->problem);
        else if (!patch_takes_spirv(job->patch))
            say("%s: patch %s is only for OpenCL C source, and changed nothing", path, job->patch->name);
        else if (!job->changed)
            say("%s: patch %s found nothing to change", path, job->patch->name);
    }
    if (mended) {
        text_free(code);
        *code = (struct text){.data = (char *)mended, .length = size, .capacity = size};
    }
}

static int rewrite_main(int argc, char **argv)
{
    static const struct option OPTIONS[] = {
        {"output", required_argument, NULL, 'o'},
        {"patch", required_argument, NULL, 'p'},
        {0},
    };
    const char *output = NULL;
    AUTO_TEXT struct text names = {0}, code = {0};
    for (int option; (option = next_option(argc, argv, "o:", OPTIONS)) != -1;) {
        if (option == 'o')
            output = optarg;
        else
            text_join(&names, ",", optarg);
    }
    if (optind != argc - 1 || !output || !names.length)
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
    mend_module(input, &code, &jobs);
    list_free(jobs);
    error = replace_file(output, code.data, code.length);
    if (error)
        die("%s: cannot be written: %s", output, strerror(error));
    return 0;
}

const struct command command_rewrite = {
    .name = "rewrite",
    .summary = "Apply patches to a SPIR-V file",
    .usage = "IN -o OUT --patch NAME...",
    .help = "  -o, --output OUT  where the result goes; it may be IN, and stays as it was after an error\n"
            "  --patch NAME      a patch from `spvmend list`; may repeat\n",
    .main = rewrite_main,
};
