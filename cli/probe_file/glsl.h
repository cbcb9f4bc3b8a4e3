#pragma once

#include "engine/base/datafile.h"

/* Compiles a compute shader with glslangValidator, for SPIR-V 1.`minor` or else 1.3. Reports why if it
 * cannot.
 */
bool compile_glsl(const char *path, const char *text, uint32_t minor, struct text *code,
                  struct reporter *reporter);
