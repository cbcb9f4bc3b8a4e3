#include "cli/common/cli.h"
#include "cli/fixes/checker.h"
#include "cli/update/changes.h"
#include "cli/update/store.h"
#include "engine/core/library.h"
#include "engine/core/locations.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A folder with a quirks.db. */
struct data {
    const char *kind;
    const char *folder;
    uint32_t serial;
};

/* Whose data is being updated: one user's, or the system's. */
struct scope {
    const char *store;
    const char *kind;
    struct data below; /* what is used unless the store has a higher serial */
};

static struct data data_in(const char *kind, const char *folder)
{
    return (struct data){kind, folder, serial_of_folder(folder)};
}

/* The rule of find_base_folder: a tie goes to the data below. */
static struct data newer_of(struct data below, struct data above)
{
    return above.serial > below.serial ? above : below;
}

static struct data data_in_use(const struct scope *scope)
{
    return newer_of(scope->below, data_in(scope->kind, format("%s/" CURRENT_UPDATE, scope->store)));
}

static void open_scope(struct scope *scope, bool is_system)
{
    AUTO_TEXT struct text packaged = {0}, user = {0};
    need_memory(add_installed_path(&packaged, SPVMEND_DATA_DIR));
    scope->below = data_in("the packaged data", keep(&packaged).start);
    scope->kind = "the system's update";
    scope->store = SYSTEM_UPDATES_FOLDER;
    if (is_system) {
        if (geteuid() != 0 && access(scope->store, W_OK) != 0)
            die("--system writes to %s, which needs root; without it, the update is yours alone",
                scope->store);
        /* Every user's programs read these files. */
        umask(022);
        return;
    }
    if (!add_user_updates_folder(&user))
        die("there is no folder for your updates: set HOME or XDG_DATA_HOME to an absolute path");
    scope->below = data_in_use(scope);
    scope->kind = "your update";
    scope->store = keep(&user).start;
}

struct renaming {
    const char *staged, *source;
};

/* An error should name the user's file, and not our copy of it. */
static void print_with_source(void *context, const char *message)
{
    const struct renaming *names = context;
    bool is_staged = has_prefix(message, names->staged);
    fprintf(stderr, "%s%s\n", is_staged ? names->source : "",
            message + (is_staged ? strlen(names->staged) : 0));
}

/* The copy is checked, as the source could change meanwhile. It may lean on no drop-in's files. */
static void check_staged(struct data staged, const char *source)
{
    struct renaming names = {staged.folder, source};
    struct reporter reporter = {.print = print_with_source, .context = &names};
    /* A database in a newer format shows no serial, and the other files' errors would bury that cause. */
    const char *path = staged.serial ? staged.folder : format("%s/" MAIN_DATABASE, staged.folder);
    check_path(path, &(struct folders){0}, &reporter);
    if (reporter.errors)
        die("%s has %u error%s, so nothing was changed", source, reporter.errors, plural(reporter.errors));
    if (!staged.serial)
        die("%s has no serial: its " MAIN_DATABASE " needs [database] with 'serial = NUMBER'", source);
}

static bool holds_bundle(struct data data, const struct bundle *bundle)
{
    struct bundle held;
    bundle_read(&held, data.folder);
    bool is_equal = bundle_equal(&held, bundle);
    bundle_free(&held);
    return is_equal;
}

static void print_outcome(const struct text *changes, struct data before, struct data after)
{
    printf("%sIn use: %s, serial %u (was %s, serial %u).\n", text_string(changes), after.kind, after.serial,
           before.kind, before.serial);
}

static void install(const struct scope *scope, const struct bundle *bundle, bool is_forced)
{
    store_lock(scope->store);
    struct data before = data_in_use(scope);
    struct data staged = data_in(scope->kind, store_stage(scope->store, bundle));
    check_staged(staged, bundle->source);

    if (!is_forced && staged.serial < before.serial)
        die("%s has serial %u, which is older than %s, serial %u; --force installs it anyway", bundle->source,
            staged.serial, before.kind, before.serial);
    if (!is_forced && staged.serial == before.serial) {
        if (!holds_bundle(before, bundle))
            die("%s differs from %s, but has the same serial, %u; raise the serial, or use --force",
                bundle->source, before.kind, before.serial);
        printf("Nothing to do: %s is the same, serial %u.\n", before.kind, before.serial);
        return;
    }

    /* Printed after the swap, so that a closed pipe cannot stop it. */
    AUTO_TEXT struct text changes = {0};
    struct data after = newer_of(scope->below, staged);
    describe_changes(&changes, before.folder, after.folder);
    store_commit(scope->store);
    print_outcome(&changes, before, after);
    if (after.folder != staged.folder)
        say("the bundle is installed but not used, as its serial, %u, is not above that of %s", staged.serial,
            after.kind);
}

static void roll_back(const struct scope *scope)
{
    /* Without an update there may be no folder, and none should be made. */
    if (store_has_update(scope->store))
        store_lock(scope->store);
    if (!store_has_update(scope->store))
        die("there is nothing to roll back: %s holds no update", scope->store);

    AUTO_TEXT struct text changes = {0};
    struct data before = data_in_use(scope), after = scope->below;
    const char *previous = store_previous(scope->store);
    if (previous)
        after = newer_of(after, data_in(scope->kind, previous));
    describe_changes(&changes, before.folder, after.folder);
    store_roll_back(scope->store);
    print_outcome(&changes, before, after);
}

static int update_main(int argc, char **argv)
{
    int is_system = false, is_forced = false, is_rollback = false;
    const struct option options[] = {{"system", no_argument, &is_system, true},
                                     {"force", no_argument, &is_forced, true},
                                     {"rollback", no_argument, &is_rollback, true},
                                     {0}};
    while (next_option(argc, argv, "", options) != -1)
        continue;
    if (is_rollback && (optind != argc || is_forced))
        die_of_usage("--rollback takes no bundle and no --force");
    if (!is_rollback && optind != argc - 1)
        die_of_usage("update needs one bundle: a folder or a tarball");

    struct scope scope = {0};
    open_scope(&scope, is_system);
    if (is_rollback) {
        roll_back(&scope);
    } else {
        struct bundle bundle;
        bundle_read(&bundle, argv[optind]);
        install(&scope, &bundle, is_forced);
        bundle_free(&bundle);
    }
    return 0;
}

const struct command command_update = {
    .name = "update",
    .summary = "Install a newer database with its rules, preludes and probes",
    .usage = "[--system] [--force] DIR|TARBALL, or [--system] --rollback",
    .help = "  --system    update for all users, in " SYSTEM_UPDATES_FOLDER
            ", and not in ~/.local/share/spvmend\n"
            "  --force     install a bundle whose serial is not newer\n"
            "  --rollback  go back to the update before, or else to the packaged data\n"
            "\n"
            "The whole bundle is checked first, and the changes for this machine's devices are shown.\n"
            "Of the packaged data, the system's update and yours, the one with the highest serial is used.\n"
            "A bundle is code that your programs will run, and is not signed: take it only from a source you "
            "trust.\n",
    .main = update_main,
};
