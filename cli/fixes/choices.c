#include "cli/fixes/choices.h"

#include "cli/common/cli.h"
#include "cli/common/listing.h"
#include "cli/fixes/doubts.h"
#include "cli/probe_file/probe.h"
#include "engine/base/file.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static struct text flagged_patches, flagged_to_enable, flagged_to_disable;
static struct text held_errors;
static bool shows_errors;

static void add_to_variable(const char *variable, const char *separator, const char *item)
{
    AUTO_TEXT struct text value = {0};
    text_add(&value, setting(variable) ? setting(variable) : "");
    text_join(&value, separator, item);
    need_memory(!value.failed && setenv(variable, text_string(&value), true) == 0);
}

static void add_absolute_path(struct text *absolute, const char *path)
{
    if (path[0] != '/') {
        char *folder = getcwd(NULL, 0);
        if (!folder)
            die("cannot find the working directory: %s", strerror(errno));
        text_printf(absolute, "%s/", folder);
        free(folder);
    }
    text_add(absolute, path);
    need_memory(!absolute->failed);
}

void set_path_variable(const char *variable, const char *path)
{
    AUTO_TEXT struct text absolute = {0};
    add_absolute_path(&absolute, path);
    need_memory(setenv(variable, absolute.data, true) == 0);
}

static void add_database(const char *path)
{
    AUTO_TEXT struct text absolute = {0};
    add_absolute_path(&absolute, path);
    if (strchr(absolute.data, ':'))
        die("%s: SPVMEND_DB cannot hold a path with a colon; move the file", absolute.data);
    add_to_variable("SPVMEND_DB", ":", absolute.data);
}

bool take_choice(int option, const char *value)
{
    if (option == 'B') {
        if (access(value, R_OK) != 0)
            die("%s: %s", value, strerror(errno));
        add_database(value);
    } else if (option == 'P') {
        text_join(&flagged_patches, ",", value);
        add_to_variable("SPVMEND_PATCH", ",", value);
    } else if (option == 'E') {
        text_join(&flagged_to_enable, ",", value);
        add_to_variable("SPVMEND_ENABLE", ",", value);
    } else if (option == 'D') {
        text_join(&flagged_to_disable, ",", value);
        add_to_variable("SPVMEND_DISABLE", ",", value);
    } else if (option == 'L' || option == 'A') {
        need_memory(setenv(option == 'L' ? "SPVMEND_PRELOAD" : "SPVMEND_AUDIT", "1", true) == 0);
    }
    return option && strchr("BPEDLA", option);
}

static bool is_switched_on(const char *variable)
{
    bool is_on = false;
    if (setting(variable) && !span_to_bool(span_trim(span_of(setting(variable))), &is_on))
        die("%s must be 1 or 0, not '%s'", variable, setting(variable));
    return is_on;
}

struct entrances chosen_entrances(char *const *command)
{
    struct entrances asked = {.preload = is_switched_on("SPVMEND_PRELOAD"),
                              .audit = is_switched_on("SPVMEND_AUDIT")};
    return entrances_for_command(asked, command);
}

static void make_variables_absolute(void)
{
    static const char *const PATHS[] = {"SPVMEND_LOG", "SPVMEND_DUMP", "SPVMEND_OVERRIDE"};
    for (size_t i = 0; i < COUNT_OF(PATHS); i++)
        if (setting(PATHS[i]))
            set_path_variable(PATHS[i], setting(PATHS[i]));

    AUTO_TEXT struct text paths = {0}, path = {0};
    text_add(&paths, setting("SPVMEND_DB") ? setting("SPVMEND_DB") : "");
    unsetenv("SPVMEND_DB");
    for_each_word (word, paths.data, ":") {
        text_truncate(&path, 0);
        text_add_bytes(&path, word.start, word.length);
        add_database(text_string(&path));
    }
}

static void check_quirk(const char *flag, struct span id)
{
    struct library *library = user_library();
    if (database_find(&library->database, id))
        return;
    show_library_errors();
    if (patch_exists(&library->folders, id))
        die_of_usage("%s takes a quirk, but '%.*s' is a patch; `spvmend list` shows which quirks use it",
                     flag, SPAN_ARGS(id));
    die_of_usage("%s: there is no quirk '%.*s'; `spvmend list` shows them all", flag, SPAN_ARGS(id));
}

void check_choices(void)
{
    make_variables_absolute();
    doubt_drop_ins(user_library());
    for_each_word (name, flagged_patches.data, WORD_SEPARATORS)
        need_patch(name);
    for_each_word (id, flagged_to_enable.data, WORD_SEPARATORS)
        check_quirk("--enable", id);
    for_each_word (id, flagged_to_disable.data, WORD_SEPARATORS)
        if (!span_is(id, "all"))
            check_quirk("--disable", id);
}

/* Under `spvmend run` the layers warn of these, and once is enough. */
static void hold_error(void *context, const char *message)
{
    (void)context;
    text_printf(&held_errors, "%s\n", message);
    if (shows_errors)
        show_library_errors();
}

void show_library_errors(void)
{
    shows_errors = true;
    fputs(text_string(&held_errors), stderr);
    text_truncate(&held_errors, 0);
}

struct library *user_library(void)
{
    static struct reporter reporter = {.print = hold_error};
    static struct library library;
    if (!library.reporter)
        library_load(&library, setting("SPVMEND_DB"), &reporter);
    return &library;
}

const struct settings *user_settings(void)
{
    static struct arena arena;
    static struct settings settings;
    if (!arena.blocks) {
        settings_read(&settings, &arena);
        /* The command's own name says nothing about the programs that it will run. */
        settings.program_names[0] = NULL;
    }
    need_memory(!arena.failed);
    return &settings;
}

const struct patch *need_patch(struct span name)
{
    struct library *library = user_library();
    const struct patch *patch = library_patch(library, name);
    if (patch)
        return patch;
    show_library_errors();
    if (patch_exists(&library->folders, name))
        die("patch %.*s has errors", SPAN_ARGS(name));
    if (database_find(&library->database, name))
        die_of_usage("'%.*s' is a quirk, not a patch; `spvmend run` takes it with --enable", SPAN_ARGS(name));
    die_of_usage("there is no patch '%.*s'; `spvmend list` shows them all", SPAN_ARGS(name));
}

void add_patch_names(struct text *names)
{
    for (const struct named_pass *pass = PASSES; pass->name; pass++)
        words_add_once(names, pass->name);
    list_for_each (folder, user_library()->folders) {
        struct strings paths = list_files(*folder, "{patches/,}*.{rule,ptxrule,cl}");
        list_for_each (path, paths) {
            const char *file = base_name(*path);
            struct span name = {file, (size_t)(strrchr(file, '.') - file)};
            if (is_plain_name(name) && !is_probe_file(*path))
                words_add_once(names, format("%.*s", SPAN_ARGS(name)));
        }
        list_free(paths);
    }
}
