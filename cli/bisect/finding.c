#include "cli/bisect/finding.h"

#include "cli/common/cli.h"
#include "cli/fixes/entries.h"
#include "engine/base/file.h"
#include "engine/core/settings.h"

#include <string.h>
#include <unistd.h>

static const char FILE_NAME[] = "last-bisect.db";

void add_entries_as_judged(struct text *file, const char *entries, bool has_own_bug)
{
    for (const char *rest = entries ? entries : ""; *rest;) {
        struct span line = next_line(&rest);
        const char *text = format("%.*s", SPAN_ARGS(line));
        if (has_own_bug && has_suffix(text, "= " FOUND_BY_BISECT))
            text_printf(file, "%.*s%s\n", (int)(line.length - strlen(FOUND_BY_BISECT)), text, HIDES_OWN_BUG);
        else if (!has_own_bug || !has_prefix(text, key_name(KEY_EVIDENCE)))
            text_printf(file, "%s\n", text);
    }
}

static const char *state_folder(void)
{
    const char *state = setting("XDG_STATE_HOME"), *home = setting("HOME");
    if (state && *state == '/')
        return format("%s/spvmend", state);
    return home && *home == '/' ? format("%s/.local/state/spvmend", home) : NULL;
}

void remember_finding(const struct text *entries)
{
    const char *folder = state_folder();
    AUTO_TEXT struct text file = {0};
    add_database_header(&file);
    text_add(&file, text_string(entries));
    if (folder && !file.failed && make_folders(folder) == 0)
        put_file(format("%s/%s", folder, FILE_NAME), file.data, file.length);
}

const char *last_finding_path(void)
{
    const char *path = state_folder() ? format("%s/%s", state_folder(), FILE_NAME) : NULL;
    return path && access(path, R_OK) == 0 ? path : NULL;
}
