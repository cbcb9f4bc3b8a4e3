#include "cli/fixes/cache_key.h"

#include "cli/common/cli.h"
#include "cli/fixes/choices.h"

#include <inttypes.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static const char PREFIX[] = "-DSPVMEND_FIXES_";

/* The serial stands for the shipped patches, so only the user's own are read. */
static uint64_t hash_own_patches(uint64_t hash, const char *names)
{
    struct library *library = user_library();
    const struct folders own = {.items = library->folders.items + 1, .count = library->folders.count - 1};
    for_each_word (name, own.count ? names : NULL, WORD_SEPARATORS) {
        const struct patch *patch = patch_exists(&own, name) ? library_patch(library, name) : NULL;
        hash = patch ? hash_bytes(hash, &patch->hash, sizeof(patch->hash)) : hash;
    }
    return hash;
}

const char *cache_key_flag(bool is_watching)
{
    const struct settings *settings = user_settings();
    const struct database *database = &user_library()->database;
    const char *parts[] = {SPVMEND_VERSION, settings->patch, settings->enable, settings->disable};
    uint64_t hash = database->files.count ? database->files.items[0].serial : 0;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        hash = hash_string(hash, parts[i]);
    hash = hash_own_patches(hash, settings->patch);
    list_for_each (quirk, database->quirks) {
        hash = hash_own_patches(hash_string(hash, quirk->id), quirk->values[KEY_PATCH]);
        for (enum key key = 0; key < KEY_COUNT; key++)
            hash = hash_string(hash, quirk->values[key]);
    }
    struct timespec now;
    if (is_watching && clock_gettime(CLOCK_REALTIME, &now) == 0)
        hash = hash_bytes(hash, (long[]){getpid(), now.tv_sec, now.tv_nsec}, 3 * sizeof(long));
    return format("%s%016" PRIx64, PREFIX, hash);
}

/* An outer spvmend's macro stays: under bisect, it is what tells the runs apart. */
static void add_flag(struct strings *variables, const char *name, const char *flag)
{
    const char *own = setting(name);
    if (!own || !strstr(own, flag))
        strings_add(variables, format("%s=%s%s%s", name, flag, own ? " " : "", own ? own : ""), NULL);
}

void add_cache_key_variables(struct strings *variables, bool is_watching)
{
    const char *flag = cache_key_flag(is_watching);
    add_flag(variables, CHIPSTAR_FLAGS, flag);
    /* This replaces all other flags, chipStar's own too, so it must stay unset if it is. */
    if (setting(CHIPSTAR_FLAGS "_OVERRIDE"))
        add_flag(variables, CHIPSTAR_FLAGS "_OVERRIDE", flag);
}

void set_cache_key_variables(void)
{
    struct strings variables = {0};
    add_cache_key_variables(&variables, user_settings()->dump || user_settings()->override);
    list_for_each (variable, variables)
        need_memory(putenv((char *)*variable) == 0);
    list_free(variables);
}
