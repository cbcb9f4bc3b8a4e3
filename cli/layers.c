#include "cli/layers.h"

#include "base/file.h"
#include "cli/cli.h"
#include "core/locations.h"
#include "core/settings.h"

#include <stdlib.h>
#include <string.h>

struct entrances entrances_for_command(struct entrances asked, char *const *command)
{
    for (; *command; command++)
        asked.audit |= has_prefix(base_name(*command), "julia");
    return asked;
}

static void put_first(const char *variable, const char *when_unset, const char *installed_path)
{
    AUTO_TEXT struct text value = {0};
    need_memory(add_installed_path(&value, installed_path));
    size_t length = value.length;
    for_each_word (item, setting(variable) ? setting(variable) : when_unset, ":")
        if (item.length != length || memcmp(item.start, value.data, length) != 0)
            text_printf(&value, ":%.*s", SPAN_ARGS(item));
    need_memory(!value.failed && setenv(variable, value.data, true) == 0);
}

void layers_activate(struct entrances entrances)
{
    (void)entrances;
    put_first("OPENCL_LAYERS", "", SPVMEND_LIB_DIR "/libspvmend-opencl-layer.so");
    put_first("XDG_DATA_DIRS", "/usr/local/share:/usr/share", SPVMEND_SHARE_DIR);
    if (setting("VK_IMPLICIT_LAYER_PATH"))
        put_first("VK_IMPLICIT_LAYER_PATH", "", SPVMEND_SHARE_DIR "/vulkan/implicit_layer.d");
}
