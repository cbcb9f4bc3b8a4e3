#include "engine/core/account.h"

#include "engine/core/events.h"
#include "engine/core/require.h"

#include <string.h>

enum {
    DETAIL_LIMIT = 16 * 1024, /* of a compiler's log */
};

static const struct {
    const char *name, *reason;
} OUTCOMES[OUTCOME_COUNT] = {
    [OUTCOME_NOT_NEEDED] = {"not-needed", "the code does not need it"},
    [OUTCOME_SET] = {"set", "an option or a variable was set"},
    [OUTCOME_MENDED_EARLIER] = {"mended-earlier", "the code was mended earlier"},
    [OUTCOME_MENDED] = {"mended", "the code was mended"},
    [OUTCOME_BINARY] = {"binary", "the code came as a binary, which is not known to hold the fix"},
    [OUTCOME_NO_FORM] = {"no-form", "the fix has no form for the route"},
    [OUTCOME_UNREAD] = {"unread", "spvmend could not read the code"},
    [OUTCOME_NO_FRONT_END] = {"no-front-end", "the driver's front end cannot be used"},
    [OUTCOME_CONFLICT] = {"conflict", "a setting stands against the fix"},
    [OUTCOME_UNFINISHED] = {"unfinished", "the fix could not be finished"},
    [OUTCOME_REFUSED] = {"refused", "the driver refused the mended code"},
    [OUTCOME_NO_CURE] = {"no-cure", "the code has the shape of a fault with no known cure"},
};

const char *outcome_name(enum outcome outcome)
{
    return OUTCOMES[outcome].name;
}

enum outcome outcome_from_name(const char *name)
{
    enum outcome outcome = 0;
    while (outcome < OUTCOME_COUNT && strcmp(OUTCOMES[outcome].name, name) != 0)
        outcome++;
    return outcome;
}

struct span telling_line(const char *log)
{
    /* Without their first letters, which may be capitals. */
    static const char *const SIGNS[] = {"rror", "nvalid", "ndefined", "ail"};
    struct span last = {"", 0};
    for (size_t i = 0; i < COUNT_OF(SIGNS); i++) {
        for_each_word (line, log, "\r\n") {
            last = span_trim(line).length ? span_trim(line) : last;
            if (memmem(line.start, line.length, SIGNS[i], strlen(SIGNS[i])))
                return last;
        }
    }
    return last;
}

void outcome_add_reason(struct text *text, enum outcome outcome, const char *route, const char *detail)
{
    text_add(text, OUTCOMES[outcome].reason);
    if (outcome == OUTCOME_NO_FORM)
        text_printf(text, " '%s'", route);
    struct span line = telling_line(detail);
    if (line.length)
        text_printf(text, " (%.*s)", SPAN_ARGS(line));
}

static struct account_entry *find_entry(struct account *account, const struct plan *plan,
                                        const struct step *step)
{
    list_for_each (entry, account->entries)
        if (entry->step == step)
            return entry;
    if (list_push(account->entries, (struct account_entry){.plan = plan, .step = step}))
        return &account->entries.items[account->entries.count - 1];
    account->is_incomplete = true;
    return NULL;
}

static void set_outcome(struct account_entry *entry, enum outcome outcome, const char *detail)
{
    free(entry->detail);
    entry->outcome = outcome;
    entry->detail = detail ? strndup(detail, DETAIL_LIMIT) : NULL;
}

void account_note(struct account *account, const struct plan *plan, const struct step *step,
                  enum outcome outcome, const char *detail)
{
    struct account_entry *entry = find_entry(account, plan, step);
    /* A variable comes too late for code that has been compiled. */
    if (entry && !(account->route == ROUTE_BINARY && outcome == OUTCOME_SET))
        set_outcome(entry, outcome, detail);
}

void account_note_all(struct account *account, const struct plan_list *plans, enum outcome outcome,
                      const char *detail)
{
    list_for_each (plan, *plans)
        for (const struct step *step = (*plan)->steps; step < (*plan)->steps + (*plan)->step_count; step++)
            if (!step->quirk || quirk_covers_route(step->quirk, account->route))
                account_note(account, *plan, step, outcome, detail);
}

void account_take_back(struct account *account, enum outcome outcome, const char *detail)
{
    list_for_each (entry, account->entries)
        if (entry->outcome == OUTCOME_SET || entry->outcome == OUTCOME_MENDED)
            set_outcome(entry, outcome, detail);
}

void account_inherit(struct account *whole, const struct account *part)
{
    if (!whole->entries.count && !whole->kernels.length) {
        whole->route = part->route;
        whole->hash = part->hash;
    }
    if (part->kernels.length)
        text_join(&whole->kernels, " ", part->kernels.data);
    whole->is_incomplete |= part->is_incomplete;
    list_for_each (given, part->entries) {
        struct account_entry *entry = find_entry(whole, given->plan, given->step);
        if (entry && given->outcome > entry->outcome) {
            set_outcome(entry, given->outcome, given->detail);
            entry->told = given->told;
        }
    }
}

enum outcome account_outcome(const struct account *account, const struct step *step)
{
    list_for_each (entry, account->entries)
        if (entry->step == step)
            return entry->outcome;
    return OUTCOME_NOT_NEEDED;
}

void account_add_names(const struct account *account, enum outcome outcome, struct text *quirks,
                       struct text *patches)
{
    list_for_each (entry, account->entries)
        if (entry->outcome == outcome)
            step_add_names(entry->step, quirks, patches);
}

/* The steps of one quirk on one device are told together, as is a forced patch alone. */
static bool are_one_fix(const struct account_entry *a, const struct account_entry *b)
{
    return a == b || (a->plan == b->plan && a->step->quirk && a->step->quirk == b->step->quirk);
}

static bool is_worst_of_its_fix(const struct account *account, const struct account_entry *entry)
{
    list_for_each (other, account->entries)
        if (are_one_fix(entry, other) &&
            (other->outcome > entry->outcome || (other->outcome == entry->outcome && other < entry)))
            return false;
    return true;
}

static void add_fix_name(struct text *text, const struct step *step)
{
    text_printf(text, "%s %s", step->quirk ? "quirk" : "patch",
                step->quirk ? step->quirk->id : step->patch->name);
}

/* Binaries, missing forms and the user's own settings are everyday things, which the summary tells of. */
static void warn_of_lack(const struct account *account, const struct account_entry *entry)
{
    if (entry->outcome <= OUTCOME_UNREAD)
        return;
    AUTO_TEXT struct text name = {0}, why = {0};
    add_fix_name(&name, entry->step);
    outcome_add_reason(&why, entry->outcome, route_name(account->route), entry->detail);
    struct span message = telling_line(entry->detail);
    if (entry->outcome == OUTCOME_REFUSED)
        warn("the driver refused code mended by %s, and took it without; its results may be wrong%s%.*s",
             text_string(&name), message.length ? ". It said: " : "", SPAN_ARGS(message));
    else
        warn("%s: %s; its results may be wrong", text_string(&name), text_string(&why));
}

static void send_fix(const struct account *account, const struct account_entry *worst, enum outcome was)
{
    AUTO_TEXT struct text event = {0}, patches = {0};
    /* Code that lacks a fix is worth naming each time. */
    const uintptr_t key[] = {(uintptr_t)worst->step, account->route, worst->outcome, was};
    if (worst->outcome < OUTCOME_FIRST_LACK
            ? !event_start_counted(&event, "fix", hash_bytes(0, key, sizeof(key)))
            : !event_start(&event, "fix"))
        return;
    list_for_each (entry, account->entries)
        if (are_one_fix(worst, entry) && entry->outcome == worst->outcome && entry->step->patch)
            words_add_once(&patches, entry->step->patch->name);
    record_add(&event, "api", api_name(worst->plan->device.api));
    record_add(&event, "device", worst->plan->device.name);
    record_add(&event, "route", route_name(account->route));
    record_add_hash(&event, "code", account->hash);
    record_add_words(&event, "kernels", text_string(&account->kernels));
    record_add(&event, "quirk", worst->step->quirk ? worst->step->quirk->id : "");
    record_add_words(&event, "patches", text_string(&patches));
    record_add(&event, "outcome", outcome_name(worst->outcome));
    if (was != OUTCOME_NOT_NEEDED)
        record_add(&event, "was", outcome_name(was));
    if (worst->detail)
        record_add(&event, "detail", worst->detail);
    event_send(&event);
}

static void tell_change(struct account *account, const struct account_entry *worst)
{
    enum outcome was = OUTCOME_NOT_NEEDED;
    list_for_each (entry, account->entries) {
        if (are_one_fix(worst, entry)) {
            was = entry->told > was ? entry->told : was;
            entry->told = worst->outcome;
        }
    }
    if (was == worst->outcome)
        return;
    warn_of_lack(account, worst);
    send_fix(account, worst, was);
}

static void insist(const struct account *account, const struct account_entry *worst, struct text *reason)
{
    const struct quirk *quirk = worst->step->quirk;
    if (worst->outcome < OUTCOME_FIRST_LACK || !is_required(process_settings(), quirk ? quirk->id : NULL))
        return;
    text_add(reason, "spvmend: ");
    add_fix_name(reason, worst->step);
    text_add(reason, " is required, but ");
    outcome_add_reason(reason, worst->outcome, route_name(account->route), worst->detail);
    text_add(reason, "\n");
}

static void stop_build(const struct text *lines)
{
    for_each_word (line, lines->data, "\n") {
        struct span message = line;
        span_take_prefix(&message, "spvmend: ");
        warn("%.*s; the build fails", SPAN_ARGS(message));
    }
    AUTO_TEXT struct text event = {0};
    if (event_start(&event, "stopped")) {
        record_add(&event, "message", text_string(lines));
        event_send(&event);
    }
}

bool account_settle(struct account *account, const struct plan_list *plans, struct text *reason)
{
    const struct settings *settings = process_settings();
    AUTO_TEXT struct text lines = {0};
    list_for_each (plan, *plans) {
        require_quirks_on(*plan, &lines);
        list_for_each (entry, account->entries) {
            if (entry->plan == *plan && is_worst_of_its_fix(account, entry)) {
                tell_change(account, entry);
                insist(account, entry, &lines);
            }
        }
    }
    if (account->is_incomplete && settings_insist(settings))
        text_add(&lines, "spvmend: a fix is required, but memory ran out\n");
    if (!lines.length && !lines.failed)
        return true;
    stop_build(&lines);
    if (reason)
        text_add(reason, text_string(&lines));
    return false;
}

void account_free(struct account *account)
{
    list_for_each (entry, account->entries)
        free(entry->detail);
    list_free(account->entries);
    text_free(&account->kernels);
}
