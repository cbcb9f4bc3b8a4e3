/* Inside the skeleton: what its statements and its expressions share. Every value is a uint. */
#pragma once

#include "patches/barriers/skeleton.h"

enum {
    SKETCH_DEPTH_LIMIT = 64, /* of brackets; what lies deeper counts as divergent */
    SKETCH_BUCKETS = 1024,
};

enum fixed_id {
    ID_UINT = 1,
    ID_PRIVATE_POINTER,
    ID_INPUT_POINTER,
    ID_ZERO,
    ID_ONE,
    ID_GROUP_SCOPE,
    ID_SUBGROUP_SCOPE,
    ID_LANE, /* a variable that differs between work-items */
    ID_FIRST_FUNCTION,
};

struct binding {
    struct span name;
    spv_id id; /* 0 for memory that the group shares */
    uint32_t earlier;
};

/* Bindings count from 1. */
struct scopes {
    LIST(struct binding) bindings;
    uint32_t latest[SKETCH_BUCKETS];
};

struct sketch {
    struct skeleton *skeleton;
    spv_id next_id, block;
    unsigned depth;
    struct scopes variables, labels;
};

const struct binding *scopes_find(const struct scopes *scopes, struct span name);
void scopes_bind(struct sketch *s, struct scopes *scopes, struct span name, spv_id id);
void scopes_keep(struct scopes *scopes, size_t count);

void sketch_words(struct sketch *s, uint32_t opcode, const uint32_t *words, uint32_t count);
#define sketch_emit(s, opcode, ...) sketch_words((s), (opcode), SPV_WORDS(__VA_ARGS__))
/* These two end the block, and go on in `next`. */
void sketch_jump(struct sketch *s, spv_id target, spv_id next);
void sketch_branch(struct sketch *s, spv_id condition, spv_id yes, spv_id no, spv_id next);

spv_id sketch_expression(struct sketch *s, struct stretch expression);
void sketch_simple_statement(struct sketch *s, struct stretch statement);
void sketch_parameters(struct sketch *s, struct stretch parameters, spv_id entry);
