/* SPIR-V as text, through SPIRV-Tools. */
#pragma once

#include "engine/base/datafile.h"

/* `minor` is the version's: 3 for SPIR-V 1.3. Reports why if it cannot. */
bool assemble(const char *path, const char *text, uint32_t minor, struct text *code,
              struct reporter *reporter);
/* With numbers for ids, so that two modules can be compared. Adds the reason instead, if it cannot. */
void disassemble(struct span code, struct text *text);
