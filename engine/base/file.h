/* Whole files, in and out. Each function returns 0 or an errno value. */
#pragma once

#include "engine/base/text.h"

/* Appends to `content`. EFBIG past `limit` bytes. */
int read_descriptor(int descriptor, size_t limit, struct text *content);
int read_file(const char *path, size_t limit, struct text *content);
int write_descriptor(int descriptor, const void *data, size_t size);
/* Afterwards `path` is either as it was, or holds all of `data`. A link there is replaced, not followed. */
int put_file(const char *path, const void *data, size_t size);
/* The same for a path that the user named: it follows links, and writes straight into a device or pipe. */
int replace_file(const char *path, const void *data, size_t size);
/* Makes the folder and any missing parents. */
int make_folders(const char *path);

/* What follows the last '/'. */
const char *base_name(const char *path);
/* Adds `path` without its last part to `folder`. */
void add_folder_of(struct text *folder, const char *path);
