/* What a module declares before its functions: capabilities, imports, decorations and built-in variables. */
#pragma once

#include "engine/spirv/builder.h"

/* In the input, or added since. */
bool spv_declares(const struct spv_builder *b, uint32_t capability);
void spv_add_capability(struct spv_builder *b, uint32_t capability);
/* Whether the module, with what the device allows us to add, can hold this instruction. */
bool spv_can_use(const struct spv_builder *b, const struct spv_op_info *op);
/* Adds the capability that it needs. */
void spv_use(struct spv_builder *b, const struct spv_op_info *op);

/* The set that an OpExtInst belongs to; SPV_SET_COUNT for one that we have no grammar of. */
enum spv_set spv_set_of(struct spv_builder *b, struct spv_inst inst);
/* The id of the set's import, which is added if it is missing. */
spv_id spv_import(struct spv_builder *b, enum spv_set set);

/* The OpDecorate that gives `id` this decoration, directly or through a group; else SPV_NO_INST. */
struct spv_inst spv_decoration(struct spv_builder *b, spv_id id, uint32_t kind);
bool spv_is_decorated(struct spv_builder *b, spv_id id, uint32_t kind);
void spv_undecorate(struct spv_builder *b, spv_id id, uint32_t kind);
/* The arguments are the target, the decoration and its operands. */
#define spv_decorate(b, ...) \
    spv_insert((b), spv_section((b), SPV_SECTION_DECORATIONS), SpvOpDecorate, 0, 0, SPV_WORDS(__VA_ARGS__))

/* The variable with this BuiltIn decoration, or 0. */
spv_id spv_find_builtin(struct spv_builder *b, uint32_t builtin);
/* Before SPIR-V 1.4, only inputs and outputs are listed, so any other variable may be used. */
bool spv_entry_point_may_use(const struct spv_builder *b, struct spv_inst entry_point, spv_id variable);
/* Lists the variables in each entry point that does not have them yet. Call it at most once. */
void spv_add_to_interfaces(struct spv_builder *b, const spv_id *variables, uint32_t count);
