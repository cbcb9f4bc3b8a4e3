#pragma once

#include "cli/process/child.h"

/* The paths in `folder` that match a shell pattern, which may have braces. Free the list with list_free. */
struct strings list_files(const char *folder, const char *pattern);
