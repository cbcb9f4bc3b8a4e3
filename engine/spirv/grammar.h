/* What SPIRV-Headers' grammar says about instructions. generate_grammar.py makes the tables at build time. */
#pragma once

#include "engine/base/words.h"

#include <spirv/unified1/spirv.h>

enum spv_op_flag {
    SPV_OP_HAS_TYPE = 1,
    SPV_OP_HAS_RESULT = 2,
    SPV_OP_KNOWN = 4,
    SPV_OP_PURE = 8, /* the result depends on the operands alone */
    SPV_OP_ATOMIC = 16,
    SPV_OP_EXPRESSION = 32, /* pure, atomic, group or derivative: it has no part in the module's structure */
    SPV_OP_ID_PLACE = 64,   /* the top bits count the words before the result id, if there is one */
};

enum spv_set {
    SPV_SET_CORE,
    SPV_SET_GLSL,
    SPV_SET_OPENCL,
    SPV_SET_COUNT,
};

enum {
    SPV_NAME_SIZE = 88,
    SPV_OPERANDS_SIZE = 32,
};

/* The tables hold no pointers, as every process that loads a layer would have to relocate them. */
struct spv_op_info {
    char name[SPV_NAME_SIZE];
    /* A letter for each operand after the result: 'i' id, 's' scope or semantics id, 'l' anything else.
     * '?' follows an optional one, and '*' one that repeats. */
    char operands[SPV_OPERANDS_SIZE];
    enum spv_set set;
    uint16_t opcode;
    uint32_t version;
    uint8_t capability_count; /* any one of them allows the instruction */
    uint16_t capabilities[4];
};

struct spv_enumerant {
    char name[SPV_NAME_SIZE]; /* as "Scope.Subgroup" */
    uint32_t value;
};

extern const uint8_t spv_op_flags[UINT16_MAX + 1];
extern const struct spv_op_info spv_op_infos[]; /* sorted by set, then by opcode */
extern const uint16_t spv_ops_by_name[];        /* indices into that, sorted by lower-case name */
extern const size_t spv_op_info_count;
extern const uint16_t spv_core_ops[]; /* for each core opcode, its index plus 1 */
extern const size_t spv_core_op_limit;
extern const struct spv_enumerant spv_enumerants[];
extern const size_t spv_enumerant_count;

/* Each returns NULL for what the grammar lacks. Names ignore letter case. */
const struct spv_op_info *spv_op_by_code(enum spv_set set, uint32_t opcode);
const struct spv_op_info *spv_op_by_name(enum spv_set set, struct span name);
const struct spv_enumerant *spv_enumerant_by_name(struct span name);

/* The letter of operand `index`, or 0 past the last. */
char spv_operand_kind(const struct spv_op_info *op, uint32_t index);
/* For a core instruction. A switch's cases and the scopes of memory operands do not count. */
bool spv_is_id_operand(const struct spv_op_info *op, uint32_t index);
uint32_t spv_required_operands(const struct spv_op_info *op);
/* For messages. */
const char *spv_opcode_name(uint32_t opcode);
