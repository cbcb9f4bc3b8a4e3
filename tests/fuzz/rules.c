/* Takes the input as a rule file, which is checked, applied to modules and printed as OpenCL C. */
#include "engine/rules/print.h"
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
    for_each_word (name, "mad_sat sincos max convert_int2_sat_rte", " ")
        rules_mend_builtin(patch.rules, name);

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

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_ARENA struct arena arena = {0};
    try_as_rules(&arena, arena_strndup(&arena, (const char *)data, size));
    return 0;
}
