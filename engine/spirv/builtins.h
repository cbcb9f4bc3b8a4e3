/* Reading an integer built-in that the module may not have yet. */
#pragma once

#include "engine/spirv/builder.h"

/* The module's variable for it, or a new one. Ask once, and then give it to spv_list_builtins. */
spv_id spv_builtin_variable(struct spv_builder *b, uint32_t builtin);
/* The same for a built-in with one number for each axis. */
spv_id spv_builtin_axes(struct spv_builder *b, uint32_t builtin);
/* Puts the variables in every entry point's interface, where they belong there. Call it at most once.
 * It reorders `variables`. */
void spv_list_builtins(struct spv_builder *b, spv_id *variables, uint32_t count);
/* Emits the load of a scalar, which is 32 bits wide whatever the variable's width. */
spv_id spv_load_builtin(struct spv_builder *b, spv_id variable);
/* What is decorated as WorkgroupSize, which in a shader is a constant; else SPV_NO_INST. */
struct spv_inst spv_group_size_builtin(struct spv_builder *b);
