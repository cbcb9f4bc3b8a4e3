#include "cli/common/listing.h"

#include "cli/common/cli.h"

#include <glob.h>
#include <string.h>

struct strings list_files(const char *folder, const char *pattern)
{
    AUTO_TEXT struct text whole = {0};
    for (const char *c = folder; *c; c++)
        text_printf(&whole, strchr("*?[{,}\\", *c) ? "\\%c" : "%c", *c);
    text_printf(&whole, "/%s", pattern);

    glob_t found = {0};
    need_memory(!whole.failed && glob(whole.data, GLOB_BRACE, NULL, &found) != GLOB_NOSPACE);
    struct strings paths = {0};
    for (size_t i = 0; i < found.gl_pathc; i++)
        strings_add(&paths, format("%s", found.gl_pathv[i]), NULL);
    globfree(&found);
    return paths;
}
