#include "engine/core/settings.h"

#include "engine/base/file.h"
#include "engine/base/words.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <unistd.h>

const char *setting(const char *variable)
{
    const char *value = secure_getenv(variable);
    return value && *value ? value : NULL;
}

static const char *copy_setting(struct arena *arena, const char *variable)
{
    const char *value = setting(variable);
    return value ? arena_strdup(arena, value) : NULL;
}

void settings_read(struct settings *settings, struct arena *arena)
{
    *settings = (struct settings){
        .patch = copy_setting(arena, "SPVMEND_PATCH"),
        .enable = copy_setting(arena, "SPVMEND_ENABLE"),
        .disable = copy_setting(arena, "SPVMEND_DISABLE"),
        .require = copy_setting(arena, "SPVMEND_REQUIRE"),
        .db = copy_setting(arena, "SPVMEND_DB"),
        .log = copy_setting(arena, "SPVMEND_LOG"),
        .dump = copy_setting(arena, "SPVMEND_DUMP"),
        .override = copy_setting(arena, "SPVMEND_OVERRIDE"),
        .journal = copy_setting(arena, "SPVMEND_JOURNAL"),
    };

    /* A value that we cannot read counts as yes: a job that meant to insist must not run without. */
    const char *strict = setting("SPVMEND_STRICT");
    if (strict && !span_to_bool(span_trim(span_of(strict)), &settings->is_strict))
        settings->is_strict = true;

    /* A program started through a link goes by both names, but the caller cannot rename a setuid program. */
    const char **name = settings->program_names;
    if (!getauxval(AT_SECURE))
        *name++ = arena_strdup(arena, program_invocation_short_name);
    char executable[PATH_MAX] = "";
    if (readlink("/proc/self/exe", executable, sizeof(executable) - 1) > 0)
        *name = arena_strdup(arena, base_name(executable));
    settings->is_incomplete = arena->failed;
}

static struct settings host_settings;

static void read_host_settings(void)
{
    static struct arena arena;
    settings_read(&host_settings, &arena);
}

const struct settings *process_settings(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_host_settings);
    return &host_settings;
}
