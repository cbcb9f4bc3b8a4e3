/* What the libFuzzer targets share. */
#pragma once

#include "engine/mend/pipeline.h"
#include "tests/safety/require.h"

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Requires that each message is one line, which starts with the file and a line number. */
struct reporter checking_reporter(const char *path);
/* Calls `use` with the content of each file that the shell pattern in this variable matches. */
void for_each_file(const char *variable, void (*use)(const char *path, const struct text *content));
/* Requires that the patches' output can be walked, and that they leave it alone a second time. */
void check_rewrite(const struct spv_module *module, uint32_t features, const struct patch *const *patches,
                   size_t count);
