/* safety-starve PATCHES MODULE...: fails each allocation of each patch's loading, and of its work on each
 * module, in turn. With no driver in the way this can reach every patch, under AddressSanitizer. It prints
 * the number of trials. */
#include "engine/base/file.h"
#include "engine/core/library.h"
#include "engine/mend/pipeline.h"
#include "tests/safety/require.h"

#include <errno.h>
#include <string.h>

static long allocations, failing, trials;

static bool must_fail(void)
{
    if (!failing || ++allocations != failing)
        return false;
    errno = ENOMEM;
    return true;
}

// NOLINTBEGIN(bugprone-macro-parentheses,bugprone-reserved-identifier): the linker's --wrap gives the names
#define WRAP(name, parameters, arguments)                    \
    void *__real_##name parameters;                          \
    void *__wrap_##name parameters                           \
    {                                                        \
        return must_fail() ? NULL : __real_##name arguments; \
    }
WRAP(malloc, (size_t size), (size))
WRAP(calloc, (size_t count, size_t size), (count, size))
WRAP(realloc, (void *old, size_t size), (old, size))
WRAP(reallocarray, (void *old, size_t count, size_t size), (old, count, size))
// NOLINTEND(bugprone-macro-parentheses,bugprone-reserved-identifier)

/* Makes the next allocation in turn fail; false after a trial in which none did. */
static bool next_trial(void)
{
    failing = allocations >= failing ? failing + 1 : 0;
    allocations = 0;
    trials++;
    return failing;
}

static void starve_loading(const struct folders *folders, struct span name)
{
    while (next_trial()) {
        AUTO_ARENA struct arena arena = {0};
        struct reporter reporter = {0};
        const struct patch *patch = patch_load(&arena, folders, name, &reporter);
        require(patch ? !reporter.errors : reporter.errors && allocations >= failing);
    }
}

/* The result is the whole one, or else the patch says what it left. */
static void starve_rewriting(const struct spv_module *module, const struct patch *patch)
{
    size_t whole_size, size;
    uint32_t *whole = pipeline_run(module, SPV_ALL_FEATURES, &(struct job){.patch = patch}, 1, &whole_size);
    while (whole && next_trial()) {
        struct job job = {.patch = patch};
        uint32_t *code = pipeline_run(module, SPV_ALL_FEATURES, &job, 1, &size);
        bool is_right = code ? size == whole_size && memcmp(code, whole, size) == 0 : job.problem[0];
        if (!is_right)
            fprintf(stderr, "patch %s, allocation %ld: %s\n", patch->name, failing, job.problem);
        require(is_right);
        free(code);
    }
    free(whole);
}

int main(int argc, char **argv)
{
    struct library library;
    require(argc > 2);
    library_load_from(&library, SOURCE_FOLDER, NULL, &(struct reporter){0});
    for_each_word (name, argv[1], ",") {
        starve_loading(&library.folders, name);
        const struct patch *patch = library_patch(&library, name);
        require(patch);
        for (int i = 2; i < argc; i++) {
            AUTO_TEXT struct text code = {0};
            struct spv_module module;
            require(read_file(argv[i], SPV_SIZE_LIMIT, &code) == 0);
            require(!spv_module_open(&module, (const uint32_t *)(const void *)code.data, code.length));
            starve_rewriting(&module, patch);
        }
    }
    library_free(&library);
    printf("%ld\n", trials);
    return 0;
}
