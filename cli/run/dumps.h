/* The layers dump and take binary SPIR-V. These make it text that people can read and edit. */
#pragma once

/* Writes HASH.diff for each program that was changed, and HASH.before.spvasm and HASH.after.spvasm for each
 * module. */
void describe_dumps(const char *folder);
/* Turns each HASH.edit.spvasm into HASH.edit.spv. Exits after an error. */
void assemble_overrides(const char *folder);
