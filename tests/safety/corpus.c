/* safety-corpus PATCHES FOLDER MODULE...: rewrites each module with each patch alone, and with all together,
 * and requires that a second rewrite changes nothing. Distinct outputs go to FOLDER. For each rewrite that
 * changed or left something it prints a line: module, patch, output and problem, with tabs between. */
#include "engine/base/file.h"
#include "engine/core/library.h"
#include "engine/mend/pipeline.h"
#include "tests/safety/require.h"

#include <inttypes.h>
#include <string.h>

static LIST(struct job) jobs;

static uint32_t *rewrite(const void *code, size_t *size, struct job *first, size_t count)
{
    struct spv_module module;
    require(!spv_module_open(&module, code, *size));
    for (size_t i = 0; i < count; i++)
        first[i] = (struct job){.patch = first[i].patch};
    return pipeline_run(&module, SPV_ALL_FEATURES, first, count, size);
}

/* Leaves out the marker, so that "all" shares its file with a patch that alone gives the same code. */
static uint64_t hash_code(const uint32_t *code, size_t size)
{
    struct spv_module module;
    require(!spv_module_open(&module, code, size));
    struct spv_inst marker = spv_after_modes(&module);
    require(spv_opcode(marker) == SpvOpSourceExtension);
    const uint32_t *rest = spv_next(marker).words;
    return hash_bytes(hash_bytes(0, code, (size_t)(marker.words - code) * sizeof(*code)), rest,
                      size - (size_t)(rest - code) * sizeof(*code));
}

static void try_jobs(const char *path, const struct text *original, struct job *first, size_t count,
                     const char *folder)
{
    AUTO_TEXT struct text output = {0}, problems = {0};
    size_t size = original->length;
    uint32_t *code = rewrite(original->data, &size, first, count);
    for (size_t i = 0; i < count; i++)
        if (first[i].problem[0])
            text_join(&problems, "; ", first[i].problem);
    if (code) {
        text_printf(&output, "%s/%016" PRIx64 ".spv", folder, hash_code(code, size));
        require(put_file(output.data, code, size) == 0);
        require(!rewrite(code, &size, first, count));
    }
    if (code || problems.length)
        printf("%s\t%s\t%s\t%s\n", path, count > 1 ? "all" : first->patch->name, text_string(&output),
               text_string(&problems));
    free(code);
}

int main(int argc, char **argv)
{
    struct library library;
    require(argc > 3);
    library_load_from(&library, SOURCE_FOLDER, NULL, &(struct reporter){0});
    for_each_word (name, argv[1], ",") {
        struct job job = {.patch = library_patch(&library, name)};
        require(job.patch && list_push(jobs, job));
    }
    for (int i = 3; i < argc; i++) {
        AUTO_TEXT struct text original = {0};
        require(read_file(argv[i], SPV_SIZE_LIMIT, &original) == 0);
        list_for_each (job, jobs)
            try_jobs(argv[i], &original, job, 1, argv[2]);
        try_jobs(argv[i], &original, jobs.items, jobs.count, argv[2]);
    }
    library_free(&library);
    return 0;
}
