/* Takes the input as PTX for the shipped rules to mend, and as a file of rules. */
#include "engine/mend/ptx.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

static const char SAMPLE[] =
    ".version 7.0\n.target sm_52\n"
    ".func (.param .b32 out) f(.reg .b32 x) { st.param.b32 [out], x; ret; }\n"
    ".entry k() { @!p neg.s32 a, b; abs.s16 h, h; mul.hi.u32 c, a, -1; call (r), f, (c);\n"
    "max.s32 d, a, c; max.s32 d, d, 0; sub.s64 w, {c, d}, w; setp.lt.s32 p, d, 0; }\n";

static struct arena storage;
static LIST(struct patch) shipped;

static void add_patch(const char *path, const struct text *content)
{
    struct reporter reporter = checking_reporter(path);
    struct patch patch = {.name = arena_printf(&storage, "patch-%zu", shipped.count),
                          .ptx = ptx_rules_parse(&storage, path, content->data, &reporter)};
    require(patch.ptx && list_push(shipped, patch));
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc;
    (void)argv;
    for_each_file("FUZZ_PTX_RULES", add_patch);
    require(shipped.count);
    return 0;
}

static char *mend(struct span code, const struct patch *patches, size_t count, bool must_finish, size_t *size)
{
    struct job *jobs = calloc(count, sizeof(*jobs));
    require(jobs);
    for (size_t i = 0; i < count; i++)
        jobs[i].patch = &patches[i];
    char *mended = ptx_mend(code, jobs, count, size, NULL);
    for (size_t i = 0; i < count; i++)
        require(!must_finish || !jobs[i].failed);
    free(jobs);
    return mended;
}

/* What comes out can be read, has the same kernels, and is not mended again. */
static void check_mending(struct span code, const struct patch *patches, size_t count, bool must_finish)
{
    size_t size;
    char *mended = mend(code, patches, count, must_finish, &size);
    if (!mended)
        return;
    struct span result = {mended, size};
    AUTO_TEXT struct text before = {0}, after = {0};
    ptx_add_kernels(code, &before);
    ptx_add_kernels(result, &after);
    require(strcmp(text_string(&before), text_string(&after)) == 0);
    require(!mend(result, patches, count, true, &size));
    free(mended);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* A program's binary need not end with a NUL. */
    struct span code = {(const char *)data, size};
    struct ptx_module module;
    bool is_readable = !ptx_module_open(&module, code);
    ptx_module_close(&module);
    require(!is_readable || ptx_is_text(data, size));
    check_mending(code, shipped.items, shipped.count, is_readable);

    AUTO_ARENA struct arena arena = {0};
    struct reporter reporter = checking_reporter("fuzz.ptxrule");
    struct patch patch = {
        .name = "fuzz",
        .ptx = ptx_rules_parse(&arena, "fuzz.ptxrule", arena_strndup(&arena, code.start, size), &reporter)};
    require(!patch.ptx == (reporter.errors > 0));
    if (patch.ptx)
        check_mending(span_of(SAMPLE), &patch, 1, false);
    return 0;
}
