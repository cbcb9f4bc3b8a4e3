#include "cli/report/folder.h"

#include "cli/common/cli.h"

#include <unistd.h>

static bool holds(const char *folder, const char *name)
{
    return access(format("%s/%s", folder, name), F_OK) == 0;
}

bool report_folder(const char *path)
{
    if (!holds(path, "."))
        return false;
    if (holds(path, "verdicts.json"))
        report_verdicts(path);
    else if (holds(path, "findings.json"))
        report_findings(path);
    else
        die("%s has neither the verdicts.json of `spvmend verify` nor the findings.json of `spvmend hunt`",
            path);
    return true;
}
