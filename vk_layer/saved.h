/* What a program saves in place of code must not outlive the plan that it was made under: else it would hide
 * a new fix, or keep an old one. So the plan's hash is mixed into identifiers, keys and UUIDs.
 *
 * A VkPipelineCache needs none of this, as the driver looks pipelines up by the code that it is given. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* A hash of 0 changes nothing. */
void saved_mask(uint8_t *bytes, size_t size, uint64_t hash);
void saved_unmask(uint8_t *bytes, size_t size, uint64_t hash);
