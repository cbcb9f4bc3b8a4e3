/* A pass may give a kernel an alias, "spvmend_as_TAG_NAME", which the OpenCL hooks then hide from the
 * program. All that they need to know is in the alias, so it still holds for a binary that was saved. */
#pragma once

#include "engine/spirv/builder.h"

#include <inttypes.h>

#define ALIAS_PREFIX "spvmend_as_"
/* The tag of a kernel whose last argument is its unit's variables: their size, and the unit's hash. The
 * kernel that has this tag and no name gives them their first values. */
#define GLOBALS_TAG "g%" PRIu64 "x%016" PRIx64

/* The program's own name for a kernel; "" for one that a pass has added. */
const char *alias_original(const char *name);
/* The size of the variables that the kernel takes, or 0. `*starter` is then the name of the kernel that fills
 * them. */
uint64_t alias_globals(const char *name, struct span *starter);

struct entry_point {
    spv_id function;
    const char *name;
    const char *tag; /* NULL for no alias */
    const spv_id *interface;
    uint32_t interface_count;
};

struct entry_point spv_read_entry_point(struct spv_inst inst);
void spv_emit_kernel_entry(struct spv_builder *b, struct entry_point entry);
