/* pNext chains. They are the program's, may lie in read-only memory, and are never written to. */
#pragma once

#include "engine/base/arena.h"
#include "vk_layer/api.h"

const void *chain_find(const void *chain, uint32_t type);
/* Points `*chain` at a chain with a copy of `node` in it, and returns that copy for the caller to change.
 * NULL, with `*chain` as it was, if memory runs out or an unknown structure comes before `node`. */
void *chain_copy_through(struct arena *arena, const void **chain, const void *node);
