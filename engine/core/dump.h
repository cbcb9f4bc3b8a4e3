/* --dump and --override. Both name a program's files by a hash of the code that the program gave. */
#pragma once

#include "engine/quirks/quirk.h"

uint64_t code_hash(enum route route, struct span code);
/* Without its dot. */
const char *route_file_ending(enum route route);
/* Writes FOLDER/HASH.NAME, if a dump was asked for. */
void dump_file(uint64_t hash, const char *name, const void *data, size_t size);
/* Reads FOLDER/HASH.NAME, if overrides were asked for and the user has made that file. */
bool read_override(uint64_t hash, const char *name, struct text *content);
