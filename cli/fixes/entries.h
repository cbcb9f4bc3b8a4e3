/* Database entries that we write for one exact device. */
#pragma once

#include "engine/quirks/quirk.h"

/* An entry whose device keys take in this device and driver version alone. Its id starts with `stem`, and
 * differs for each `stem`, `detail` and device, as nodes of several kinds may share one home folder. */
struct quirk entry_for_device(const char *stem, const char *detail, const struct device *device);
/* Eight hexadecimal digits that stand for the device and its driver version. */
const char *device_tag(const struct device *device, const char *detail);
/* A pattern for the `program` or `kernel` key, in whose lists a space or a comma would split the name. */
const char *word_pattern(struct span name);
/* Adds "# " and the text, on one line whatever it holds. */
void add_comment(struct text *file, const char *text);
/* The first lines of a drop-in. */
void add_database_header(struct text *file);
