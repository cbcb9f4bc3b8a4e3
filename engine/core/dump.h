/* --dump and --override. Both name a program's files by a hash of the code that the program gave. */
#pragma once

#include "engine/base/text.h"

#include <stdint.h>

/* Writes FOLDER/HASH.NAME, if a dump was asked for. */
void dump_file(uint64_t hash, const char *name, const void *data, size_t size);
/* Reads FOLDER/HASH.NAME, if overrides were asked for and the user has made that file. */
bool read_override(uint64_t hash, const char *name, struct text *content);
