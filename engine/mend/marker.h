/* A mended module says which patches it has been through, in an OpSourceExtension. That makes every patch
 * idempotent, even one whose output matches its own pattern. The marker holds the module's size, so that it
 * lapses when the module is linked with other code. */
#pragma once

#include "engine/spirv/builder.h"

/* The patches' names, as words; "" without a current marker. */
const char *marker_patches(const struct spv_module *module);

/* Adds or replaces the marker. This must be the builder's last edit. */
void marker_write(struct spv_builder *b, const char *patches);
