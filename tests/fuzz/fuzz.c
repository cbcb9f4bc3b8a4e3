#include "tests/fuzz/fuzz.h"

#include "engine/base/file.h"

#include <glob.h>
#include <string.h>

static void check_message(void *path, const char *message)
{
    require(has_prefix(message, path));
    char *rest;
    require(strtoul(message + strlen(path) + 1, &rest, 10) > 0 && has_prefix(rest, ": ") && rest[2]);
    require(!strpbrk(message, "\r\n"));
}

struct reporter checking_reporter(const char *path)
{
    return (struct reporter){.print = check_message, .context = (void *)path};
}

void for_each_file(const char *variable, void (*use)(const char *path, const struct text *content))
{
    glob_t found;
    const char *pattern = getenv(variable);
    require(pattern && glob(pattern, 0, NULL, &found) == 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        AUTO_TEXT struct text content = {0};
        require(read_file(found.gl_pathv[i], SPV_SIZE_LIMIT, &content) == 0);
        use(found.gl_pathv[i], &content);
    }
    globfree(&found);
}

static uint32_t *rewrite(const struct spv_module *module, uint32_t features,
                         const struct patch *const *patches, size_t count, size_t *size)
{
    struct job *jobs = calloc(count, sizeof(*jobs));
    require(jobs);
    for (size_t i = 0; i < count; i++)
        jobs[i].patch = patches[i];
    uint32_t *code = pipeline_run(module, features, jobs, count, size);
    for (size_t i = 0; i < count; i++) {
        require(!jobs[i].failed || (jobs[i].problem[0] && !jobs[i].changed));
        require(code || !jobs[i].changed);
    }
    free(jobs);
    return code;
}

void check_rewrite(const struct spv_module *module, uint32_t features, const struct patch *const *patches,
                   size_t count)
{
    size_t size;
    uint32_t *code = rewrite(module, features, patches, count, &size);
    if (!code)
        return;
    struct spv_module mended;
    require(!spv_module_open(&mended, code, size));
    require(!rewrite(&mended, features, patches, count, &size));
    free(code);
}
