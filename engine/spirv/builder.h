/* Edits a module: looks things up on demand, collects edits, and copies the words out once.
 *
 * The builder remembers its first error. After one, every call does nothing and returns 0, so a pass needs
 * no checks of its own. Instructions stay readable, as they were, until the builder is freed. */
#pragma once

#include "engine/base/arena.h"
#include "engine/base/list.h"
#include "engine/spirv/features.h"
#include "engine/spirv/module.h"
#include "engine/spirv/shape.h"

enum {
    SPV_RANK_BITS = 4, /* a cursor has a word offset above these */
    SPV_SHAPE_CACHE = 32,
};

/* The places before the functions where new instructions go, in the order of the specification. */
enum spv_section {
    SPV_SECTION_CAPABILITIES,
    SPV_SECTION_IMPORTS,
    SPV_SECTION_MARKER,
    SPV_SECTION_STRINGS,
    SPV_SECTION_DECORATIONS,
    SPV_SECTION_FIRST_GLOBALS,
    SPV_SECTION_GLOBALS,
    SPV_SECTION_COUNT,
};

/* A place between two instructions. New instructions at one place keep the order in which they came. */
typedef uint32_t spv_cursor;

struct spv_edit {
    const uint32_t *words; /* NULL: `count` words are removed */
    uint32_t count;
    spv_cursor cursor;
    uint32_t order;
};

struct spv_decoration_entry {
    spv_id target;
    uint32_t kind;
    uint32_t source; /* the offset of the OpDecorate, or a group's id */
};

struct spv_builder {
    const struct spv_module *module;
    uint32_t features;  /* the device's */
    uint32_t version;   /* the output's */
    spv_cursor cursor;  /* where spv_emit puts instructions */
    struct arena arena; /* for passes too; it lasts as long as the builder */
    char error[200];
    /* A pass's `run` adds, as words, the kernels that have a fault's shape and that it cannot mend. */
    struct text suspects;

    /* Around the instruction that a pass is visiting. `previous` leaves out line numbers. */
    struct spv_inst function, label, previous;

    /* The rest belongs to spirv/. */
    LIST(struct spv_edit) edits[2]; /* before the functions, and in them */
    ptrdiff_t growth;               /* in words */
    uint32_t *spare_words;
    uint32_t spare_count;
    uint32_t section_offsets[SPV_SECTION_COUNT];
    spv_id imports[SPV_SET_COUNT];
    LIST(uint32_t) added_capabilities;

    uint32_t *definitions; /* an offset for each slot */
    spv_id *sparse_ids;    /* sorted; NULL when each id is its own slot */
    uint32_t slot_count;
    uint32_t dense_count;   /* the same if each id is its own slot, else 0 */
    uint32_t indexed_count; /* of instructions: the globals come first, and the rest when an id is missed */
    const uint32_t *starts; /* the module's, or our own */
    uint32_t global_count;  /* of instructions before the functions */
    spv_id first_new_id;
    LIST(struct spv_inst) new_definitions;

    LIST(struct spv_decoration_entry) decorations;
    bool decorations_indexed;
    uint64_t decoration_kinds; /* a bit for each kind that is there, modulo 64; 0 before we have looked */
    struct {
        bool is_known, is_stated;
        uint32_t flags;
    } default_modes[8]; /* for each set of float widths */

    struct spv_inst *interned; /* a hash table of types and constants */
    uint32_t interned_count, interned_capacity;
    uint32_t global_searches; /* after a few, the table gets all of the module's */
    struct {
        spv_id type;
        struct spv_shape shape;
    } shapes[SPV_SHAPE_CACHE]; /* by the id's low bits */
    struct {
        spv_id type;
        struct spv_shape shape;
    } types[SPV_SHAPE_CACHE]; /* by a hash of the shape */
};

void spv_builder_init(struct spv_builder *b, const struct spv_module *module, uint32_t features);
void spv_builder_free(struct spv_builder *b);
bool spv_changed(const struct spv_builder *b);
/* In words, with the edits so far. */
size_t spv_output_size(const struct spv_builder *b);
/* The edited module, to free; NULL after an error. */
uint32_t *spv_finish(struct spv_builder *b, size_t *size);
/* Opens what spv_finish returned, with no walk. An opcode that was removed still counts as present. `output`
 * may be the builder's own module, and the builder can then only be freed. */
void spv_describe_output(const struct spv_builder *b, const uint32_t *code, struct spv_module *output);
/* The parts of that output which the edits wrote, in order. They live as long as the builder. */
struct spv_range {
    uint32_t start, end; /* offsets */
};
const struct spv_range *spv_written_ranges(struct spv_builder *b, size_t *count);

void spv_fail(struct spv_builder *b, const char *format, ...) PRINTF_LIKE(2);
void spv_fail_memory(struct spv_builder *b);
/* For a pass that must know every operand. NULL, and an error, for an opcode that the grammar lacks. */
const struct spv_op_info *spv_known_op(struct spv_builder *b, struct spv_inst inst);
/* Zeroed memory from the builder's arena; NULL, and an error, when there is none. */
void *spv_alloc(struct spv_builder *b, size_t count, size_t size);

static inline bool spv_failed(const struct spv_builder *b)
{
    return b->error[0];
}

/* Ids (ids.c) */

/* Each instruction's offset; NULL after an error. It also sets `global_count`. */
const uint32_t *spv_starts(struct spv_builder *b);
/* Indexes every id, and fails if one is not below the bound. */
void spv_index_all(struct spv_builder *b);
/* The slow part of spv_def. */
struct spv_inst spv_find_def(struct spv_builder *b, spv_id id);

/* SPV_NO_INST if no known instruction defines it. */
static inline struct spv_inst spv_def(struct spv_builder *b, spv_id id)
{
    uint32_t offset = id < b->dense_count ? b->definitions[id] : 0;
    return offset ? spv_at(b->module, offset) : spv_find_def(b, id);
}

static inline spv_id spv_type_of(struct spv_builder *b, spv_id value)
{
    return spv_result_type(spv_def(b, value));
}

spv_id spv_new_id(struct spv_builder *b);
/* A side table with spv_slot_count entries has one for each of the input's ids, and stays small under a huge
 * id bound. Any other id gets slot 0. */
uint32_t spv_slot_count(struct spv_builder *b);
uint32_t spv_slot(struct spv_builder *b, spv_id id);

/* Walking (visit.c) */

struct spv_opcodes {
    bool has[SPV_OPCODE_SLOTS]; /* by spv_opcode_slot */
};
typedef void spv_visitor(void *context, struct spv_inst inst);

/* Visits each instruction in the functions that has one of `opcodes`, up to the first error. Labels, line
 * numbers and OpFunction are never visited. Much faster than a loop over all instructions. */
void spv_visit(struct spv_builder *b, const struct spv_opcodes *opcodes, spv_visitor *visit, void *context);

/* Instructions (builder.c). A cursor can be made only from an instruction of the input. */

spv_cursor spv_before(const struct spv_builder *b, struct spv_inst inst);
spv_cursor spv_after(const struct spv_builder *b, struct spv_inst inst);
spv_cursor spv_section(struct spv_builder *b, enum spv_section section);

/* Adds an instruction at `cursor` and returns its result. `result` 0 asks for a new id. */
spv_id spv_insert(struct spv_builder *b, spv_cursor cursor, uint32_t opcode, spv_id type, spv_id result,
                  const uint32_t *args, uint32_t count);
void spv_remove(struct spv_builder *b, struct spv_inst inst);
/* The new instruction takes over the old one's result id and type, so uses need no change. */
void spv_replace_words(struct spv_builder *b, struct spv_inst inst, uint32_t opcode, const uint32_t *args,
                       uint32_t count);
/* Replaces `inst` by a copy with `extra` more arguments, all 0, and returns its arguments to change.
 * NULL after an error. */
uint32_t *spv_modify(struct spv_builder *b, struct spv_inst inst, uint32_t extra);

#define SPV_WORDS(...) \
    (const uint32_t[]){__VA_ARGS__}, sizeof((const uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t)
/* `type` is 0 for an instruction that has none. Arguments that emit would run in the compiler's order, so
 * give each such value a name first; constants and types are fine as arguments. */
#define spv_emit(b, opcode, type, ...) \
    spv_insert((b), (b)->cursor, (opcode), (type), 0, SPV_WORDS(__VA_ARGS__))
#define spv_emit_as(b, result, opcode, type, ...) \
    spv_insert((b), (b)->cursor, (opcode), (type), (result), SPV_WORDS(__VA_ARGS__))
#define spv_replace(b, inst, opcode, ...) spv_replace_words((b), (inst), (opcode), SPV_WORDS(__VA_ARGS__))

/* An instruction with no arguments. */
spv_id spv_emit_bare(struct spv_builder *b, uint32_t opcode, spv_id type);
void spv_emit_label(struct spv_builder *b, spv_id label);
/* An instruction whose one argument is a string. */
spv_id spv_insert_string(struct spv_builder *b, spv_cursor cursor, uint32_t opcode, const char *string);
