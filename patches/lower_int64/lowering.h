/* What the files of lower-int64 share. Functions that emit do so at the builder's cursor. */
#pragma once

#include "patches/pass.h"

enum {
    I64_MAX_LANES = 4
};

/* Of one id of the input. */
struct id_facts {
    spv_id renamed;       /* a type that another has replaced */
    spv_id strided;       /* a 64-bit vector's twin for buffers, where an array needs a stride */
    uint8_t lanes;        /* of a 64-bit scalar or vector type; else 0 */
    bool is_involved;     /* a type that is, holds or points to a 64-bit integer */
    bool holds_vector;    /* a type that is or holds a 64-bit vector */
    bool is_laid_out;     /* a type with offsets or a stride, or a pointer into a buffer */
    bool is_mask_builtin; /* a variable */
};

struct lowering {
    struct spv_builder *b;
    struct id_facts *facts;
    spv_id word, pair, quad; /* uint, uvec2 and uvec4. spv_type does not know them, and must not be asked. */
    spv_id boolean;
    spv_id divide;           /* the function, once it is called */
    struct spv_inst spec_op; /* the OpSpecConstantOp that is being lowered, or SPV_NO_INST */
};

/* A 64-bit integer, as two uint values. */
struct pair {
    spv_id low, high;
};

/* Types and other globals (globals.c) */

const struct id_facts *i64_facts(struct lowering *l, spv_id id);
/* The type that takes the place of `type`. */
spv_id i64_type(struct lowering *l, spv_id type);
/* The same for a part of an aggregate type, or for what a pointer type points to. */
spv_id i64_type_within(struct lowering *l, spv_id holder, spv_id type);
unsigned i64_lanes(struct lowering *l, spv_id type);
/* For a type, or for a value by its type. */
bool i64_is_involved(struct lowering *l, spv_id id);
/* Each i64_lower function returns false for an instruction that it does not know. */
bool i64_lower_global(struct lowering *l, struct spv_inst inst);

/* Emitting (emit.c). While an OpSpecConstantOp is lowered, each instruction becomes a constant. */

spv_id i64_insert(struct lowering *l, uint32_t opcode, spv_id type, spv_id result, const uint32_t *args,
                  uint32_t count);
#define i64_emit(l, opcode, type, ...) i64_insert((l), (opcode), (type), 0, SPV_WORDS(__VA_ARGS__))
void i64_remove(struct lowering *l, struct spv_inst inst);
spv_id i64_word(struct lowering *l, uint32_t value);
bool i64_lower_spec_op(struct lowering *l, struct spv_inst inst);

/* Taking values apart, and putting results together (values.c) */

struct pair i64_constant(struct lowering *l, uint64_t value);
/* The lowered type of one component. */
spv_id i64_component_type(struct lowering *l, spv_id type);
/* One component of any value; a 64-bit one is a uvec2. A scalar stands for every lane. */
spv_id i64_component(struct lowering *l, spv_id value, unsigned lane);
struct pair i64_split(struct lowering *l, spv_id uvec2);
spv_id i64_join(struct lowering *l, struct pair x);
/* One component of an integer of any width, extended with zeros or cut to fit. */
struct pair i64_pair(struct lowering *l, spv_id value, unsigned lane);
spv_id i64_low_word(struct lowering *l, spv_id value, unsigned lane);
/* `x` as one component of the integer type `type`, of any width. */
spv_id i64_as_component(struct lowering *l, struct pair x, spv_id type);
/* Replaces `inst` by an instruction with its result id and its lowered type. */
void i64_replace(struct lowering *l, struct spv_inst inst, uint32_t opcode, const uint32_t *args,
                 uint32_t count);
void i64_replace_by_components(struct lowering *l, struct spv_inst inst, const spv_id *components,
                               unsigned count);

/* Arithmetic on pairs (arithmetic.c). Shift amounts are uint values, of which the low 6 bits count. */

struct pair i64_bitwise(struct lowering *l, uint32_t opcode, struct pair x, struct pair y);
struct pair i64_select(struct lowering *l, spv_id condition, struct pair x, struct pair y);
struct pair i64_add(struct lowering *l, struct pair x, struct pair y);
struct pair i64_subtract(struct lowering *l, struct pair x, struct pair y);
struct pair i64_multiply(struct lowering *l, struct pair x, struct pair y);
struct pair i64_negate_if(struct lowering *l, spv_id condition, struct pair x);
struct pair i64_shift_left(struct lowering *l, struct pair x, spv_id amount);
struct pair i64_shift_right(struct lowering *l, struct pair x, spv_id amount, bool is_signed);
/* A uint with the sign of `word` in every bit. */
spv_id i64_sign_word(struct lowering *l, spv_id word);
spv_id i64_is_negative(struct lowering *l, struct pair x);
spv_id i64_equal(struct lowering *l, struct pair x, struct pair y);
spv_id i64_less(struct lowering *l, struct pair x, struct pair y, bool is_signed);
/* A GLSL.std.450 instruction with one operand. */
spv_id i64_glsl(struct lowering *l, uint32_t instruction, spv_id type, spv_id x);

/* Division (divide.c): OpUDiv, OpUMod, OpSDiv, OpSRem or OpSMod. */
struct pair i64_divide(struct lowering *l, uint32_t opcode, struct pair x, struct pair y);
void i64_define_divide(struct lowering *l);

/* Conversions (convert.c) */
spv_id i64_to_float(struct lowering *l, struct pair x, bool is_signed, spv_id result_type);
struct pair i64_from_float(struct lowering *l, spv_id x, bool is_signed);
bool i64_lower_cast(struct lowering *l, struct spv_inst inst);

/* Instructions that move values (moves.c), and those that work on each component (operations.c) */
bool i64_lower_move(struct lowering *l, struct spv_inst inst);
bool i64_lower_operation(struct lowering *l, struct spv_inst inst);
