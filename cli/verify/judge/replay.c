#include "cli/verify/judge/replay.h"

#include "cli/common/cli.h"
#include "cli/launch/wire.h"
#include "engine/core/library.h"
#include "engine/core/settings.h"

#include <inttypes.h>
#include <string.h>

enum {
    LIVE_CURED_LIMIT = 5,
    MESSAGE_LIMIT = 200,
};

static struct side *new_side(struct side side)
{
    return memcpy(allocate(1, sizeof(side)), &side, sizeof(side));
}

void session_open(struct session *session, const struct strings *manifests)
{
    struct drivers drivers = find_references(manifests);
    session->are_references_named = manifests->count > 0;
    list_for_each (driver, drivers)
        need_memory(list_push(session->references,
                              new_side((struct side){*driver, .device = &(*driver)->found.device})));
    list_free(drivers);
}

void session_close(struct session *session)
{
    list_for_each (side, session->suspects)
        runner_close((*side)->runner);
    list_for_each (side, session->references)
        runner_close((*side)->runner);
    list_for_each (side, session->cured)
        runner_close((*side)->runner);
    list_free(session->suspects);
    list_free(session->references);
    list_free(session->cured);
    list_free(session->hangs);
}

static uint64_t hash_side(const struct side *side)
{
    uint64_t hash =
        hash_string(hash_string(side->is_suspect, side->device->name), side->device->version_text);
    for (size_t i = 0; i < side->cure_count; i++)
        hash = hash_string(hash, side->cures[i].name);
    return hash;
}

struct side *cured_side(struct trial *trial, const struct cure *cures, size_t count)
{
    struct session *session = trial->session;
    struct side wanted = {trial->suspect->driver, trial->suspect->device, true, cures, .cure_count = count},
                *found = NULL;
    size_t live = 0;
    for (size_t i = session->cured.count; i-- > 0;) {
        struct side *side = session->cured.items[i];
        if (hash_side(side) == hash_side(&wanted)) {
            found = side;
        } else if (side->runner && ++live >= LIVE_CURED_LIMIT) {
            runner_close(side->runner);
            side->runner = NULL;
        }
    }
    if (!found) {
        wanted.cures = memcpy(allocate(count, sizeof(*cures)), cures, count * sizeof(*cures));
        need_memory(list_push(session->cured, found = new_side(wanted)));
    }
    return found;
}

struct sides references_of(const struct trial *trial)
{
    struct sides sides = {0};
    const struct device *own = trial->suspect->device;
    for (int is_kin = 0; is_kin < 2; is_kin++)
        list_for_each (side, trial->session->references)
            if (is_same_family((*side)->device, own) == is_kin &&
                (trial->session->are_references_named || !is_same_driver((*side)->device, own)))
                need_memory(list_push(sides, *side));
    return sides;
}

void trial_begin(struct trial *trial)
{
    struct device *device = &trial->saved.device;
    trial->types = "";
    list_for_each (side, trial->session->suspects)
        if (is_same_driver((*side)->device, device) && strcmp((*side)->device->name, device->name) == 0)
            trial->suspect = *side;
    if (trial->suspect)
        return;
    const struct driver *driver = find_own_driver(device, trial->saved.driver_library);
    library_identify(device);
    trial->suspect = new_side((struct side){
        driver,
        driver ? &driver->found.device : memcpy(allocate(1, sizeof(*device)), device, sizeof(*device)),
        .is_suspect = true});
    need_memory(list_push(trial->session->suspects, trial->suspect));
}

void trial_end(struct trial *trial)
{
    list_for_each (replay, trial->replays)
        if (replay->is_owned)
            launch_result_free(replay->result);
    list_free(trial->replays);
    arena_free(&trial->arena);
}

const struct traits *trial_traits(struct trial *trial)
{
    if (!trial->traits.layouts)
        trial->traits = traits_of(&trial->arena, &trial->saved.launch, trial->types);
    return &trial->traits;
}

static struct runner *runner_of(const struct session *session, struct side *side)
{
    if (side->runner)
        return side->runner;
    struct runner_setup setup = {&side->driver->found, .time_limit = session->time_limit};
    list_for_each (variable, side->driver->variables)
        strings_add(&setup.variables, *variable, NULL);
    if (side->is_suspect)
        add_trial_variables(&setup.variables, side->cures, side->cure_count, side->device);
    else
        strings_add(&setup.variables, "SPVMEND_DISABLE", "SPVMEND_DB", "OPENCL_LAYERS", NULL);
    if (side->is_suspect && setting("SPVMEND_OVERRIDE"))
        strings_add(&setup.variables, format("SPVMEND_OVERRIDE=%s", setting("SPVMEND_OVERRIDE")), NULL);
    side->runner = runner_open(&setup);
    list_free(setup.variables);
    return side->runner;
}

static bool is_plain(const struct variant *variant)
{
    return memcmp(variant, &(struct variant){.repeat = variant->repeat}, sizeof(*variant)) == 0;
}

static struct launch_result run(struct trial *trial, struct side *side, const struct variant *variant,
                                enum audience audience)
{
    AUTO_ARENA struct arena arena = {0};
    struct job job = {vary_launch(&arena, &trial->saved.launch,
                                  variant->is_shaken ? trial_traits(trial) : NULL, variant, audience),
                      .time_limit = trial->time_limit};
    /* A runner would use its build again, with the values that the last launch left in its variables. */
    static int spaces;
    struct build fresh = *job.launch.build;
    if (trial->saved.has_variables) {
        fresh.options =
            arena_printf(&arena, "%s%*s", fresh.options ? fresh.options : "", 1 + spaces++ % 256, "");
        job.launch.build = &fresh;
    }
    struct runner *runner = runner_of(trial->session, side);
    if (trial->session->show_step)
        trial->session->show_step(side->cure_count ? side->cures[0].name : side->driver->title);
    runner_submit(runner, &job);
    while (!job.is_done)
        runners_wait(&runner, 1, trial->session->time_limit);
    return job.result;
}

static struct launch_result run_on(struct trial *trial, struct side *side, const struct variant *variant)
{
    if (side->is_suspect)
        return run(trial, side, variant, FOR_ITS_DRIVER);
    /* A kernel that counts on a GPU's lockstep would cost the whole time limit at each launch. */
    const struct launch *launch = &trial->saved.launch;
    uint64_t kernel = hash_string(build_hash(launch->build) ^ hash_side(side), launch->kernel);
    list_for_each (known, trial->session->hangs)
        if (*known == kernel)
            return (struct launch_result){
                .ending = LAUNCH_FAILED, .message = "an earlier launch did not end", .types = ""};
    struct launch_result first = run(trial, side, variant, FOR_OTHER_DRIVER);
    need_memory(first.ending != LAUNCH_HUNG || !trial->name || !is_plain(variant) ||
                list_push(trial->session->hangs, kernel));
    if (first.ending != LAUNCH_REFUSED)
        return first;
    /* If no option changes, the runner knows the build and its refusal. */
    struct launch_result second = run(trial, side, variant, FOR_OTHER_STANDARD);
    bool is_better = second.ending != LAUNCH_REFUSED || strstr(first.message, "-cl-std");
    launch_result_free(is_better ? &first : &second);
    return is_better ? second : first;
}

static bool load(struct trial *trial, const char *name, struct launch_result *result)
{
    return name && !store_get_result(trial->session->store.folder, name, &trial->arena, result);
}

static const char *recorded_name(struct trial *trial)
{
    return trial->name ? arena_printf(&trial->arena, STORE_RESULTS "/%s." RECORDED, trial->name) : NULL;
}

/* It stands for the very code that ran, as another release may make a variant in another way. */
static const char *stored_name(struct trial *trial, const struct variant *variant, uint64_t key)
{
    AUTO_ARENA struct arena arena = {0};
    if (!trial->name)
        return NULL;
    key ^= build_hash(vary_launch(&arena, &trial->saved.launch, NULL, variant, FOR_ITS_DRIVER).build);
    return arena_printf(&trial->arena, STORE_RESULTS "/%s.%016" PRIx64, trial->name, key);
}

const struct launch_result *replay(struct trial *trial, struct side *side, struct variant variant)
{
    uint64_t key = hash_bytes(hash_side(side), &variant, sizeof(variant));
    list_for_each (known, trial->replays)
        if (known->key == key)
            return known->result;
    struct replay made = {key, side, .result = arena_new(&trial->arena, struct launch_result, 1)};
    const char *name = side->is_suspect ? stored_name(trial, &variant, key) : NULL;
    need_memory(made.result);
    bool is_recorded = side == trial->suspect && is_plain(&variant) && !variant.repeat &&
                       load(trial, recorded_name(trial), made.result);
    made.is_owned = !is_recorded && side->driver;
    if (made.is_owned)
        *made.result = run_on(trial, side, &variant);
    else if (!is_recorded && !load(trial, name, made.result))
        *made.result = (struct launch_result){
            .ending = LAUNCH_FAILED, .message = "the device is not on this machine", .types = ""};
    /* For a machine that lacks this device. Without room for it, that has less to go on. */
    if (made.is_owned && name)
        store_put_result(&trial->session->store, name, made.result);
    if (!*trial->types && !side->is_suspect)
        trial->types = made.result->types;
    need_memory(list_push(trial->replays, made));
    return made.result;
}

void forget_replays(struct trial *trial, const struct side *side)
{
    size_t kept = 0;
    list_for_each (replay, trial->replays) {
        if (replay->side == side && replay->is_owned)
            launch_result_free(replay->result);
        else
            trial->replays.items[kept++] = *replay;
    }
    trial->replays.count = kept;
}

struct comparison compare_in(struct trial *trial, const struct launch_result *found,
                             const struct launch_result *wanted)
{
    return have_same_bits(found, wanted)
               ? (struct comparison){.likeness = LIKE_SAME}
               : compare_results(&trial->saved.launch, trial_traits(trial), found, wanted);
}

const char *describe_ending(const struct side *side, const struct launch_result *result)
{
    const char *title = driver_title(side->device), *message = result->message,
               *error = strstr(message, "error: ");
    message = error && result->ending == LAUNCH_REFUSED ? error + strlen("error: ")
                                                        : message + strspn(message, " \n");
    size_t length = strcspn(message, "\n");
    char *line = format("%.*s", length < MESSAGE_LIMIT ? (int)length : MESSAGE_LIMIT, message);
    make_one_line(line);
    return result->ending == LAUNCH_REFUSED  ? format("%s cannot build it: %s", title, line)
           : result->ending == LAUNCH_FAILED ? format("%s cannot run it: %s", title, line)
                                             : format("on %s it %s", title, line);
}
