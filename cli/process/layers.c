#include "cli/process/layers.h"

#include "cli/common/cli.h"
#include "cli/process/variables.h"
#include "engine/base/file.h"
#include "engine/core/settings.h"

#include <stdlib.h>
#include <string.h>

struct entrances entrances_for_command(struct entrances asked, char *const *command)
{
    for (; *command; command++)
        asked.audit |= has_prefix(base_name(*command), "julia");
    return asked;
}

/* Empty items stay: in LD_LIBRARY_PATH one means the working directory. */
static void put_first(const struct addition *addition)
{
    const char *old = setting(addition->variable) ? setting(addition->variable) : addition->when_unset;
    if (!old && addition->only_if_set)
        return;
    AUTO_TEXT struct text value = {0};
    text_add(&value, addition->item);
    while (old) {
        struct span item = {old, strcspn(old, ":")};
        if (item.length != strlen(addition->item) || memcmp(item.start, addition->item, item.length) != 0)
            text_printf(&value, ":%.*s", SPAN_ARGS(item));
        old = old[item.length] ? old + item.length + 1 : NULL;
    }
    need_memory(!value.failed && setenv(addition->variable, value.data, true) == 0);
}

void layers_activate(struct entrances entrances)
{
    AUTO_ADDITIONS struct additions additions = {0};
    additions_find(&additions, entrances);
    list_for_each (addition, additions.list)
        put_first(addition);
}
