#include "engine/core/process.h"

#include "engine/base/shortage.h"
#include "engine/core/events.h"

#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int holders_cancel_state;
static pthread_once_t started = PTHREAD_ONCE_INIT;

/* The entrances are linked so that they are never unloaded, and none of this is freed. */
static struct library library;
static LIST(const struct plan *) plans;

/* Files are read under the lock, and a thread that was cancelled there would never give it back. */
static void take_lock(void)
{
    int state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
    pthread_mutex_lock(&lock);
    holders_cancel_state = state;
}

void process_unlock(void)
{
    int state = holders_cancel_state;
    pthread_mutex_unlock(&lock);
    pthread_setcancelstate(state, NULL);
}

static void watch_forks(void)
{
    pthread_atfork(take_lock, process_unlock, process_unlock);
}

void process_lock(void)
{
    pthread_once(&started, watch_forks);
    take_lock();
}

static void warn_of_data(void *context, const char *message)
{
    (void)context;
    warn("%s (skipped)", message);
}

static void log_plan(const struct plan *plan)
{
    AUTO_TEXT struct text event = {0}, quirks = {0}, patches = {0};
    if (!event_start(&event, "device"))
        return;
    /* A quirk's steps lie together, so its id need not be looked for among thousands. */
    for (const struct step *step = plan->steps; step < plan->steps + plan->step_count; step++) {
        if (step->quirk && (step == plan->steps || step->quirk != step[-1].quirk))
            text_join(&quirks, " ", step->quirk->id);
        if (step->patch)
            words_add_once(&patches, step->patch->name);
    }
    device_to_record(&plan->device, &event);
    record_add_words(&event, "quirks", text_string(&quirks));
    record_add_words(&event, "patches", text_string(&patches));
    record_add(&event, "spvmend", SPVMEND_VERSION);
    record_add_number(&event, "serial",
                      library.database.files.count ? library.database.files.items[0].serial : 0);
    record_add_hash(&event, "plan", plan->hash);
    event_send(&event);
}

/* Half a library could lack the entry that turns a quirk off, so it is dropped, and read again next time. */
static bool load_library(void)
{
    static struct reporter reporter = {.print = warn_of_data};
    unsigned shortages = shortage_count();
    library_load(&library, process_settings()->db, &reporter);
    if (shortage_count() == shortages)
        return true;
    library_free(&library);
    library.reporter = NULL;
    return false;
}

static const struct plan *find_or_make_plan(const struct device *described)
{
    /* With the settings incomplete, a quirk that the user turned off could come on. */
    if (process_settings()->is_incomplete || (!library.reporter && !load_library()))
        return NULL;
    struct device device = *described;
    database_identify(&library.database, &device);
    list_for_each (plan, plans)
        if (device_equal(&(*plan)->device, &device))
            return *plan;

    unsigned shortages = shortage_count();
    const struct plan *plan = plan_make(&library, process_settings(), &device);
    if (!plan || shortage_count() != shortages || !list_push(plans, plan))
        return NULL;
    log_plan(plan);
    return plan;
}

const struct plan *process_plan(const struct device *device)
{
    process_lock();
    const struct plan *plan = find_or_make_plan(device);
    process_unlock();
    if (!plan)
        warn_out_of_memory();
    return plan;
}

bool process_has_quirk_on(const struct quirk *quirk)
{
    bool is_on = false;
    process_lock();
    list_for_each (plan, plans)
        is_on |= quirk_state(&library.database, process_settings(), quirk, &(*plan)->device) >= QUIRK_ON;
    process_unlock();
    return is_on;
}
