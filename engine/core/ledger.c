#include "engine/core/ledger.h"

#include "engine/base/file.h"
#include "engine/core/events.h"

#include <inttypes.h>
#include <string.h>

enum {
    NOTE_LIMIT = 1024 * 1024
};

static bool add_folder(struct text *path)
{
    const char *cache = setting("XDG_CACHE_HOME"), *home = setting("HOME");
    if (cache && *cache == '/')
        text_printf(path, "%s/spvmend/binaries", cache);
    else if (home && *home == '/')
        text_printf(path, "%s/.cache/spvmend/binaries", home);
    return path->length && !path->failed;
}

static bool add_note_name(struct text *path, struct span binary)
{
    text_printf(path, "/%016" PRIx64 "-%zu", hash_bytes(0, binary.start, binary.length), binary.length);
    return !path->failed;
}

/* A note has a line for each step that the code was given or did not need: the step's hash, and its outcome.
 */
static void add_line_start(struct text *line, const struct step *step)
{
    text_printf(line, "%016" PRIx64 " ", step_hash(step));
}

void ledger_remember(const struct account *account, const struct plan *plan, struct span binary)
{
    AUTO_TEXT struct text path = {0}, note = {0};
    if (!binary.length || !plan->step_count || account->is_incomplete || !add_folder(&path))
        return;
    for (const struct step *step = plan->steps; step < plan->steps + plan->step_count; step++) {
        add_line_start(&note, step);
        text_printf(&note, "%s\n", outcome_name(account_outcome(account, step)));
    }
    /* Without its note the binary counts as unknown, which is all the harm that an error does. */
    struct write_guard guard;
    write_guard_begin(&guard);
    if (!note.failed && make_folders(path.data) == 0 && add_note_name(&path, binary))
        put_file(path.data, note.data, note.length);
    write_guard_end(&guard);
}

static enum outcome recalled(const struct text *note, const struct step *step)
{
    AUTO_TEXT struct text start = {0}, name = {0};
    add_line_start(&start, step);
    const char *line = start.failed ? NULL : strstr(text_string(note), start.data);
    if (line)
        text_add_bytes(&name, line + start.length, strcspn(line + start.length, "\n"));
    enum outcome outcome = outcome_from_name(text_string(&name));
    if (outcome == OUTCOME_SET || outcome == OUTCOME_MENDED)
        return OUTCOME_MENDED_EARLIER;
    return outcome == OUTCOME_COUNT ? OUTCOME_BINARY : outcome;
}

void ledger_recall(struct account *account, const struct plan *plan, struct span binary)
{
    AUTO_TEXT struct text path = {0}, note = {0};
    if (plan->step_count && add_folder(&path) && add_note_name(&path, binary))
        read_file(path.data, NOTE_LIMIT, &note);
    for (const struct step *step = plan->steps; step < plan->steps + plan->step_count; step++)
        if (!step_gives_way(step))
            account_note(account, plan, step, recalled(&note, step), NULL);
}
