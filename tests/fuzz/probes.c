/* Reads a probe, as source and as SPIR-V text, and compares and prints its values. */
#include "cli/probe_file/probe.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

static void check_values(const struct probe *probe)
{
    require(probe->code.length && probe->items);
    require(probe->right.bytes.length && probe->right.bytes.length <= probe->input.bytes.length);
    if (probe->right.bytes.length > 4096)
        return; /* only slower */
    require(values_match(&probe->right, probe->right.bytes));
    values_match(&probe->right, probe->input.bytes);

    /* A driver may give back less than it should. */
    AUTO_TEXT struct text text = {0};
    struct span cut = {probe->input.bytes.start, probe->right.bytes.length - 1};
    require(!values_match(&probe->right, cut));
    values_add_text(&probe->right, cut, &text);
    values_add_text(&probe->right, probe->input.bytes, &text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_ARENA struct arena arena = {0};
    const char *text = arena_strndup(&arena, (const char *)data, size);
    const char *path = text[0] == ';' ? "fuzz.spvasm" : "fuzz.cl";
    struct reporter reporter = checking_reporter(path);
    const struct probe *probe = probe_parse(&arena, path, text, &reporter);
    require(!probe == (reporter.errors > 0));
    if (probe)
        check_values(probe);
    return 0;
}
