/* Reads a module, and rewrites it with all patches together and with one alone. */
#include "engine/base/file.h"
#include "engine/quirks/quirk.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

static struct arena storage;
static LIST(const struct patch *) patches;

static void add_patch(const struct folders *folders, struct span name)
{
    list_for_each (patch, patches)
        if (span_is(name, (*patch)->name))
            return;
    const struct patch *patch = patch_load(&storage, folders, name, &(struct reporter){0});
    require(patch && list_push(patches, patch));
}

static void add_rule_file(const char *path, const struct text *content)
{
    (void)content;
    AUTO_TEXT struct text folder = {0};
    add_folder_of(&folder, path);
    const char *name = base_name(path), *folders[] = {folder.data};
    add_patch(&(struct folders){folders, 1, 1}, (struct span){name, strlen(name) - strlen(".rule")});
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc;
    (void)argv;
    for_each_file("FUZZ_RULES", add_rule_file);
    for (const struct named_pass *pass = PASSES; pass->name; pass++)
        add_patch(&(struct folders){0}, span_of(pass->name));
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char PROPERTIES[] = "subgroup-size=32 shuffle atomic64";
    struct spv_module module;
    if (spv_module_open(&module, (const uint32_t *)(const void *)data, size))
        return 0;
    for_each_word (property, PROPERTIES, " ")
        module_has(&module, property);

    /* The header's last word is reserved, so it can say which features the device lacks. */
    uint32_t features = SPV_ALL_FEATURES & ~module.words[SPV_HEADER_WORDS - 1];
    check_rewrite(&module, features, patches.items, patches.count);
    check_rewrite(&module, features, &patches.items[hash_bytes(0, data, size) % patches.count], 1);
    return 0;
}
