#include "engine/mend/catalog.h"

#include <string.h>
#include <sys/stat.h>

bool find_data_file(const struct folders *folders, const char *subfolder, struct span name,
                    const char *ending, struct text *path)
{
    for (size_t i = is_plain_name(name) ? folders->count : 0; i-- > 0;) {
        const char *places[] = {subfolder, NULL};
        for (size_t j = 0; j < COUNT_OF(places); j++) {
            text_truncate(path, 0);
            text_printf(path, "%s/%s%s%.*s%s", folders->items[i], places[j] ? places[j] : "",
                        places[j] ? "/" : "", SPAN_ARGS(name), ending);
            /* Out of memory counts as found, so that the caller reports it. In a setuid program, access()
             * would ask with other rights than open(). */
            if (path->failed || stat(path->data, &(struct stat){0}) == 0)
                return true;
        }
    }
    return false;
}

/* Patch files have lower-case names, but an entry may spell one otherwise. */
static bool find_patch_file(const struct folders *folders, struct span name, const char *ending,
                            struct text *path)
{
    char lower[256];
    size_t length = name.length < sizeof(lower) ? name.length : 0;
    bool differs = false;
    for (size_t i = 0; i < length; i++) {
        lower[i] = ascii_lower(name.start[i]);
        differs |= lower[i] != name.start[i];
    }
    return find_data_file(folders, "patches", name, ending, path) ||
           (differs && find_data_file(folders, "patches", (struct span){lower, length}, ending, path));
}

static const struct named_pass *find_pass(struct span name)
{
    for (const struct named_pass *entry = PASSES; entry->name; entry++)
        if (span_is(name, entry->name))
            return entry;
    return NULL;
}

bool patch_exists(const struct folders *folders, struct span name)
{
    AUTO_TEXT struct text path = {0};
    return find_pass(name) || find_patch_file(folders, name, ".rule", &path) ||
           find_patch_file(folders, name, ".cl", &path) || find_patch_file(folders, name, ".ptxrule", &path);
}

static bool read_form(struct patch *patch, const struct folders *folders, struct span name,
                      const char *ending, struct text *path, struct text *content, struct reporter *reporter)
{
    text_truncate(content, 0);
    if (!find_patch_file(folders, name, ending, path))
        return false;
    if (path->failed)
        report(reporter, patch->name, 1, "out of memory");
    if (path->failed || !read_data_file(path->data, content, reporter))
        return false;
    patch->hash = hash_bytes(patch->hash, content->data, content->length);
    return true;
}

/* Beside a drop-in, a .cl file may be a probe or anybody's kernel. Returns the folders up to the last one
 * that has a prelude of this name. */
static struct folders without_strays(const struct folders *folders, struct span name)
{
    struct folders rest = *folders;
    for (; rest.count; rest.count--) {
        AUTO_TEXT struct text path = {0}, content = {0};
        const struct folders last = {rest.items + rest.count - 1, 1, 1};
        if (!find_patch_file(&last, name, ".cl", &path))
            continue;
        bool is_in_patches = path.failed || strchr(path.data + strlen(*last.items) + 1, '/');
        if (is_in_patches || !read_data_file(path.data, &content, &(struct reporter){0}) ||
            looks_like_prelude(content.data))
            break;
    }
    return rest;
}

static bool has_form(const struct patch *patch)
{
    return patch->pass || patch->rules || patch->prelude || patch->ptx;
}

static void take_description(struct patch *patch, const char *summary, bool changes_results)
{
    patch->summary = *patch->summary || !summary ? patch->summary : summary;
    patch->changes_results |= changes_results;
}

const struct patch *patch_load(struct arena *arena, const struct folders *folders, struct span name,
                               struct reporter *reporter)
{
    struct patch *patch = arena_new(arena, struct patch, 1);
    char *lower = arena_strndup(arena, name.start, name.length);
    if (!patch || !lower) {
        report(reporter, "patches", 1, "out of memory");
        return NULL;
    }
    for (char *c = lower; *c; c++)
        *c = ascii_lower(*c);
    *patch = (struct patch){.name = lower, .summary = "", .hash = hash_string(0, lower)};

    const struct named_pass *entry = find_pass(name);
    if (entry) {
        patch->pass = entry->pass;
        take_description(patch, entry->pass->summary, entry->pass->changes_results);
    }

    unsigned errors_before = reporter->errors;
    AUTO_TEXT struct text path = {0}, content = {0};
    if (read_form(patch, folders, name, ".rule", &path, &content, reporter) &&
        (patch->rules = rules_parse(arena, path.data, content.data, reporter)))
        take_description(patch, patch->rules->summary, patch->rules->changes_results);
    if (read_form(patch, folders, name, ".ptxrule", &path, &content, reporter) &&
        (patch->ptx = ptx_rules_parse(arena, path.data, content.data, reporter)))
        take_description(patch, patch->ptx->summary, patch->ptx->changes_results);
    struct folders with_prelude = without_strays(folders, name);
    /* A file that is all there is of the patch gets a message about what it lacks. */
    if (read_form(patch, with_prelude.count || has_form(patch) ? &with_prelude : folders, name, ".cl", &path,
                  &content, reporter) &&
        (patch->prelude = prelude_parse(arena, path.data, content.data, reporter)))
        take_description(patch, patch->prelude->summary, patch->prelude->changes_results);

    return reporter->errors == errors_before && has_form(patch) ? patch : NULL;
}
