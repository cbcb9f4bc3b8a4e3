/* Reads a database, matches its entries, and requires that an entry survives being written and read again. */
#include "engine/core/plan.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

static const struct device DEVICES[] = {
    {.api = API_OPENCL,
     "pocl",
     "Portable Computing Language",
     "cpu [x]",
     "7.1",
     {{7, 1}, 2},
     0x8086,
     0x56a0,
     0},
    {.api = API_VULKAN, "nvidia", "NVIDIA", "H100", "576.80", {{576, 80}, 2}, 0x10de, 0, SPV_ALL_FEATURES},
    {.api = API_LEVEL_ZERO, "unknown", "", "", "", {{0}, 0}, 0, 0, 0},
};

static void match(const struct database *database, const struct quirk *quirk)
{
    static const uint32_t CODE[] = {SpvMagicNumber,     0x10000, 6 << 16, 1, 0, 2 << 16 | SpvOpCapability,
                                    SpvCapabilityKernel};
    static const struct settings SETTINGS = {.enable = "a", .disable = "b", .program_names = {"julia"}};
    struct spv_module module;
    require(!spv_module_open(&module, CODE, sizeof(CODE)));
    for (size_t i = 0; i < COUNT_OF(DEVICES); i++)
        quirk_state(database, &SETTINGS, quirk, &DEVICES[i]);
    quirk_covers_route(quirk, ROUTE_SPIRV);
    quirk_covers_code(quirk, &(struct code_facts){.route = ROUTE_SPIRV, &module, "k other"});
    quirk_covers_code(quirk, &(struct code_facts){.route = ROUTE_SOURCE, NULL, ""});
}

static void check_round_trip(const struct quirk *quirk)
{
    /* Writing turns control characters into spaces. */
    for (enum key key = 0; key < KEY_COUNT; key++)
        for (const char *c = quirk->values[key]; c && *c; c++)
            if ((unsigned char)*c < ' ')
                return;
    AUTO_TEXT struct text text = {0};
    quirk_add_text(quirk, &text);
    /* Writing aligns the values, which can take a line past the limit. */
    if (text.length > DATABASE_LINE_LIMIT)
        return;
    struct database copy = {0};
    struct reporter reporter = checking_reporter("copy.db");
    database_parse(&copy, "copy.db", text.data, &(struct database_reader){.reporter = &reporter});
    require(!reporter.errors && copy.quirks.count == 1 && strcmp(copy.quirks.items->id, quirk->id) == 0);
    for (enum key key = 0; key < KEY_COUNT; key++) {
        const char *value = copy.quirks.items->values[key];
        require(value && quirk->values[key] ? strcmp(value, quirk->values[key]) == 0
                                            : value == quirk->values[key]);
    }
    database_free(&copy);
}

static bool exists(void *context, enum key key, struct span name)
{
    (void)context;
    (void)key;
    return name.start[0] != 'x';
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    struct database database = {0};
    struct reporter reporter = checking_reporter("fuzz.db");
    database_parse(&database, "fuzz.db", text,
                   &(struct database_reader){.reporter = &reporter, size % 2, size % 16 == 0, exists, NULL});
    list_for_each (quirk, database.quirks) {
        match(&database, quirk);
        check_round_trip(quirk);
    }
    database_free(&database);
    version_find(text);
    free(text);
    return 0;
}
