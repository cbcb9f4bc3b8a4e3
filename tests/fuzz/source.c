/* Takes the input as a program's source, its first line as the options, and all of it as a prelude too. */
#include "engine/mend/source_route.h"
#include "tests/fuzz/fuzz.h"

static struct arena storage;
static LIST(struct job) jobs;

static void add_patch(const struct patch *patch)
{
    require(patch);
    if (patch_takes_source(patch))
        require(list_push(jobs, (struct job){.patch = arena_copy(&storage, patch, sizeof(*patch))}));
}

static void add_rules(const char *path, const struct text *content)
{
    struct reporter reporter = checking_reporter(path);
    add_patch(
        &(struct patch){.name = "rules", .rules = rules_parse(&storage, path, content->data, &reporter)});
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc;
    (void)argv;
    static const struct respelling RESPELLING = {"int", "signed int"};
    static const struct prelude RESPELLS = {.uses = "", .respellings = {&RESPELLING, 1}, .code = ""};
    for_each_file("FUZZ_RULES", add_rules);
    for (const struct named_pass *entry = PASSES; entry->name; entry++)
        add_patch(&(struct patch){.name = entry->name, .pass = entry->pass});
    add_patch(&(struct patch){.name = "respells", .prelude = &RESPELLS});
    /* The last is each input's own. */
    add_patch(&(struct patch){.name = "fuzz", .prelude = &RESPELLS});
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const struct prelude FIXED = {.uses = "sin mad_sat", .define = "@ spvmend_@", .code = ""};
    AUTO_ARENA struct arena arena = {0};
    const char *text = arena_strndup(&arena, (const char *)data, size);
    struct reporter reporter = checking_reporter("fuzz.cl");
    const struct prelude *prelude = prelude_parse(&arena, "fuzz.cl", text, &reporter);
    require(!prelude == (reporter.errors > 0));
    const struct patch own = {.name = "fuzz", .prelude = prelude ? prelude : &FIXED};
    jobs.items[jobs.count - 1].patch = &own;

    /* A program's source need not end with a NUL. */
    const struct source_header header = {"a.h", {(const char *)data + size / 2, size - size / 2}};
    const struct source_input input = {.text = {(const char *)data, size},
                                       .options = arena_strndup(&arena, text, strcspn(text, "\n")),
                                       .headers = &header,
                                       .header_count = 1};
    AUTO_SURVEY struct survey survey;
    AUTO_TEXT struct text kernels = {0};
    require(survey_make(&survey, &input));
    survey_add_kernels(&survey, &kernels);
    /* A source that may use anything gets every overload, which takes long and shows nothing new. */
    size_t first = survey.blind_spot[0] ? jobs.count - 2 : 0, length = 0;
    char *mended =
        source_route_run(&survey, SPV_ALL_FEATURES, jobs.items + first, jobs.count - first, &length);
    require(!mended || source_is_mended((struct span){mended, length}));
    free(mended);
    return 0;
}
