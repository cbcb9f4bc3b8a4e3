/* The parts that bug reports share. Each prints on stdout. */
#pragma once

#include "engine/quirks/device.h"

/* Text made safe for a paragraph or a table's cell. */
const char *markdown_plain(const char *text);
void markdown_code(const char *language, const char *code);
/* A heading, and a table of the driver's version and this system. */
void markdown_device(const struct device *device);
