/* Takes the input as a rule file, which is checked and applied; as a prelude; and as a program's source. */
#include "engine/mend/source.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

enum {
    MODULES_FOR_EACH_INPUT = 4
};

static struct arena storage;
static LIST(struct spv_module) modules;

static void add_module(const char *path, const struct text *content)
{
    (void)path;
    struct spv_module module;
    if (!spv_module_open(&module, arena_copy(&storage, content->data, content->length), content->length))
        require(list_push(modules, module));
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc;
    (void)argv;
    for_each_file("FUZZ_MODULES", add_module);
    return 0;
}

static void try_as_rules(struct arena *arena, const char *text)
{
    struct reporter reporter = checking_reporter("fuzz.rule");
    struct patch patch = {.name = "fuzz", .rules = rules_parse(arena, "fuzz.rule", text, &reporter)};
    require(!patch.rules == (reporter.errors > 0));
    if (!patch.rules)
        return;
    rules_check(patch.rules, &reporter);

    /* The layers apply rules that nobody has checked. A twin takes up what the first patch writes. */
    struct patch twin = {.name = "twin", .rules = patch.rules};
    uint64_t hash = hash_string(0, text);
    for (size_t i = 0, tried = 0; i < modules.count && tried < MODULES_FOR_EACH_INPUT; i++) {
        const struct spv_module *module = &modules.items[(hash % modules.count + i) % modules.count];
        if (!rules_may_match(patch.rules, module))
            continue;
        check_rewrite(module, tried == 1 ? (uint32_t)(hash >> 32) & SPV_ALL_FEATURES : SPV_ALL_FEATURES,
                      (const struct patch *[]){&patch, &twin}, tried == 2 ? 2 : 1);
        tried++;
    }
}

static void try_as_source(struct span source, const char *text, const struct prelude *prelude)
{
    AUTO_TEXT struct text kernels = {0}, mended = {0}, options = {0};
    source_uses(source, prelude);
    options_use(text, prelude);
    source_add_kernels(source, &kernels);
    source_has_preludes(source);
    options_keep_own_names(text, prelude, &options);
    source_keep_own_names(source, prelude, &mended);
    prelude_add(&mended, "fuzz", prelude);
    prelude_add_source(&mended, source);
    require(source_has_preludes((struct span){mended.data, mended.length}));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const struct prelude FIXED = {
        .uses = "sin mad_sat convert_*", .define = "@ spvmend_@", .code = ""};
    AUTO_ARENA struct arena arena = {0};
    const char *text = arena_strndup(&arena, (const char *)data, size);
    try_as_rules(&arena, text);

    struct reporter reporter = checking_reporter("fuzz.cl");
    const struct prelude *prelude = prelude_parse(&arena, "fuzz.cl", text, &reporter);
    require(!prelude == (reporter.errors > 0));
    /* A program's source need not end with a NUL. */
    try_as_source((struct span){(const char *)data, size}, text, prelude ? prelude : &FIXED);
    return 0;
}
