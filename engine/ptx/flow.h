/* Which instructions' results can go into which others, at any distance: a compiler may fold away whatever
 * stands between them. The answer errs towards yes. It ignores the order of instructions, and takes private
 * memory and calls as one place. Values are not followed through addresses, or through memory that other
 * threads can see. */
#pragma once

#include "engine/base/arena.h"
#include "engine/ptx/module.h"

enum ptx_access {
    PTX_READS,
    PTX_WRITES,
};

struct ptx_flow {
    const struct ptx_module *module;
    struct arena arena;
    LIST(struct ptx_reference) references; /* in the order of their instructions */
    uint32_t *first_of_instruction;
    uint32_t *last_of_place; /* a place has the number of the first reference to it */
};

/* False when memory runs out. The flow must be freed either way. */
bool ptx_flow_make(struct ptx_flow *flow, const struct ptx_module *module);
/* For each instruction: whether what it reads can come from, or what it writes can go into, an instruction
 * whose opcode matches and that is `among` these, unless that is NULL. The caller frees the answers; NULL
 * when memory runs out. */
bool *ptx_flow_links(const struct ptx_flow *flow, enum ptx_access access, const char *opcodes,
                     const bool *among);
void ptx_flow_free(struct ptx_flow *flow);
