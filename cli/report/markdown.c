#include "cli/report/markdown.h"

#include "cli/common/cli.h"
#include "cli/process/devices.h"

#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>

/* Besides Markdown's own marks, trackers act on '#', '@' and '!'. */
const char *markdown_plain(const char *text)
{
    AUTO_TEXT struct text escaped = {0};
    for (const char *c = text; *c; c++)
        text_printf(&escaped, strchr("\\`*_[]<>|#@!~&$", *c) ? "\\%c" : "%c",
                    (unsigned char)*c < ' ' ? ' ' : *c);
    return keep(&escaped).start;
}

void markdown_code(const char *language, const char *code)
{
    AUTO_TEXT struct text fence = {0};
    text_add(&fence, "```");
    while (!fence.failed && strstr(code, fence.data))
        text_add(&fence, "`");
    printf("%s%s\n%s%s%s\n\n", text_string(&fence), language, code, has_suffix(code, "\n") ? "" : "\n",
           text_string(&fence));
}

void markdown_device(const struct device *device)
{
    struct utsname system = {0};
    uname(&system);
    printf("## %s\n\n| | |\n| --- | --- |\n", markdown_plain(device_title(device)));
    printf("| Platform | %s |\n", markdown_plain(device->platform));
    printf("| Driver version | %s |\n", markdown_plain(device->version_text));
    printf("| Vendor and device id | 0x%04x, 0x%04x |\n", device->vendor_id, device->device_id);
    printf("| System | %s |\n\n",
           markdown_plain(format("%s %s %s", system.sysname, system.release, system.machine)));
}
