#include "cli/fixes/checker.h"

#include "cli/common/cli.h"
#include "cli/common/listing.h"
#include "cli/evaluate/agreement.h"
#include "cli/fixes/choices.h"
#include "cli/fixes/doubts.h"
#include "cli/probe_file/probe.h"
#include "engine/base/file.h"
#include "engine/core/locations.h"
#include "engine/rules/print.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

enum {
    BUILTINS_SHOWN = 6
};

static bool exists(void *folders, enum key key, struct span name)
{
    if (key == KEY_PATCH)
        return patch_exists(folders, name);
    struct arena arena = {0};
    struct probe_paths paths = {0};
    probe_find_files(&arena, folders, name, &paths);
    bool is_found = paths.count;
    list_free(paths);
    arena_free(&arena);
    return is_found;
}

static void check_database(const char *path, const struct folders *known, struct reporter *reporter)
{
    AUTO_TEXT struct text own = {0};
    add_folder_of(&own, path);
    struct folders folders = {0};
    list_for_each (folder, *known)
        need_memory(list_push(folders, *folder));
    need_memory(list_push(folders, text_string(&own)));

    /* A main database has nothing under it. */
    bool is_drop_in = strcmp(base_name(path), MAIN_DATABASE) != 0;
    struct database database = {0};
    database_read(&database, path,
                  &(struct database_reader){.reporter = reporter,
                                            .reports_all = true,
                                            .exists = exists,
                                            .context = &folders,
                                            .below = is_drop_in ? &user_library()->database : NULL});
    doubt_file_name(path);
    doubt_database(&database, &user_library()->database);
    database_free(&database);
    list_free(folders);
}

static void print_routes(const char *path, const struct rule_set *rules)
{
    AUTO_TEXT struct text names = {0}, shown = {0};
    rules_list_builtins(rules, &names);
    size_t count = 0;
    for_each_word (name, names.data, " ")
        if (++count <= BUILTINS_SHOWN)
            text_join(&shown, ", ", format("%.*s", SPAN_ARGS(name)));
    if (count > BUILTINS_SHOWN)
        text_printf(&shown, " and %zu more", count - BUILTINS_SHOWN);
    need_memory(!names.failed && !shown.failed);
    if (count)
        printf("%s: serves the routes spirv and source, where it mends %s\n", path, shown.data);
    else
        printf("%s: serves the route spirv only, as it mends no built-in of OpenCL C\n", path);
}

static void check_code(const char *path, bool says_routes, struct reporter *reporter)
{
    AUTO_ARENA struct arena arena = {0};
    AUTO_TEXT struct text content = {0};
    if (!read_data_file(path, &content, reporter))
        return;
    if (has_suffix(path, ".rule")) {
        const struct rule_set *rules = rules_parse(&arena, path, content.data, reporter);
        unsigned errors_before = reporter->errors;
        if (rules)
            rules_check(rules, reporter);
        if (rules && reporter->errors == errors_before)
            check_agreement(rules, reporter);
        if (rules && says_routes && reporter->errors == errors_before)
            print_routes(path, rules);
    } else if (has_suffix(path, ".ptxrule")) {
        ptx_rules_parse(&arena, path, content.data, reporter);
    } else if (is_probe_file(path)) {
        probe_parse(&arena, path, content.data, reporter);
    } else {
        prelude_parse(&arena, path, content.data, reporter);
    }
}

static bool is_code(const char *path)
{
    return has_suffix(path, ".rule") || has_suffix(path, ".ptxrule") || has_suffix(path, ".cl") ||
           has_suffix(path, ".spvasm");
}

static void check_folder(const char *path, const struct folders *folders, struct reporter *reporter)
{
    struct strings files = list_files(path, "{,patches/,probes/}*");
    list_for_each (file, files) {
        if (has_suffix(*file, ".db"))
            check_database(*file, folders, reporter);
        else if (is_code(*file))
            check_code(*file, false, reporter);
    }
    list_free(files);
    doubt_folder(path);
}

void check_path(const char *path, const struct folders *folders, struct reporter *reporter)
{
    struct stat status;
    if (stat(path, &status) == 0 && S_ISDIR(status.st_mode))
        check_folder(path, folders, reporter);
    else if (is_code(path))
        check_code(path, true, reporter);
    else
        check_database(path, folders, reporter);
}
