/* A SPIR-V module, read in place. All that is asked of it is that its words can be walked: drivers take
 * invalid modules every day, so every accessor is safe on any instruction and gives 0 for what is missing. */
#pragma once

#include "engine/spirv/grammar.h"

typedef uint32_t spv_id;

enum {
    SPV_HEADER_WORDS = 5,
    SPV_SIZE_LIMIT = 256 * 1024 * 1024, /* bytes */
    SPV_OPCODE_SLOTS = 8192,
    SPV_EXTENDED_SLOTS = 256,
};

#define SPV_VERSION_WORD(major, minor) ((uint32_t)(major) << 16 | (uint32_t)(minor) << 8)

struct spv_inst {
    const uint32_t *words;
};

struct spv_module {
    const uint32_t *words;
    uint32_t size; /* in words */
    uint32_t version;
    uint32_t generator; /* the tool's registered number */
    uint32_t bound;
    uint32_t instruction_count;
    uint32_t after_modes; /* an offset */
    uint32_t functions;   /* the offset of the first OpFunction, or `size` */
    uint32_t *starts;     /* each instruction's offset; NULL unless spv_module_load opened it */
    bool is_kernel;

    /* What it may hold. */
    uint32_t int_widths, float_widths;     /* the widths of its types, or-ed together */
    int32_t decision_count;                /* conditional branches and cases, less one for each loop */
    bool has_extended[SPV_EXTENDED_SLOTS]; /* by the low bits of an OpExtInst's number, in any set */
    bool has_opcode[SPV_OPCODE_SLOTS];
};

/* An OpNop, which stands for "no such instruction". */
extern const struct spv_inst SPV_NO_INST;

/* In either byte order. `code` need not be aligned. */
bool spv_has_magic(const void *code, size_t size);
/* Returns NULL, or the reason why the words cannot be walked. */
const char *spv_module_open(struct spv_module *module, const uint32_t *code, size_t size);
/* The same, but the walk also fills `starts`, which spares a builder a walk of its own. Close the module
 * after, whatever this returned. */
const char *spv_module_load(struct spv_module *module, const uint32_t *code, size_t size);
void spv_module_close(struct spv_module *module);
#define AUTO_MODULE __attribute__((cleanup(spv_module_close)))
/* Adds an instruction to what the module may hold. */
void spv_module_note(struct spv_module *module, struct spv_inst inst);
/* Works out `after_modes` again. */
void spv_module_find_modes_end(struct spv_module *module);
bool spv_has_capability(const struct spv_module *module, uint32_t capability);

static inline uint32_t spv_opcode_slot(uint32_t opcode)
{
    return opcode < SPV_OPCODE_SLOTS ? opcode : SPV_OPCODE_SLOTS - 1;
}

static inline bool spv_has_opcode(const struct spv_module *module, uint32_t opcode)
{
    return module->has_opcode[spv_opcode_slot(opcode)];
}

static inline uint32_t spv_opcode(struct spv_inst inst)
{
    return inst.words[0] & SpvOpCodeMask;
}

static inline uint32_t spv_length(struct spv_inst inst)
{
    /* Each step of a walk waits for this, so it is one load, with no shift. */
    typedef uint16_t __attribute__((may_alias)) half_word;
    return ((const half_word *)inst.words)[__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__];
}

static inline bool spv_exists(struct spv_inst inst)
{
    return inst.words != SPV_NO_INST.words;
}

static inline bool spv_is(struct spv_inst inst, enum spv_op_flag flag)
{
    return spv_op_flags[spv_opcode(inst)] & flag;
}

static inline uint32_t spv_word(struct spv_inst inst, uint32_t index)
{
    return index < spv_length(inst) ? inst.words[index] : 0;
}

static inline spv_id spv_result_type(struct spv_inst inst)
{
    return spv_is(inst, SPV_OP_HAS_TYPE) ? spv_word(inst, 1) : 0;
}

static inline spv_id spv_result(struct spv_inst inst)
{
    return spv_is(inst, SPV_OP_HAS_RESULT) ? spv_word(inst, 1u + spv_is(inst, SPV_OP_HAS_TYPE)) : 0;
}

/* Arguments are the operands after the result id. */
static inline uint32_t spv_first_arg(struct spv_inst inst)
{
    return 1u + spv_is(inst, SPV_OP_HAS_TYPE) + spv_is(inst, SPV_OP_HAS_RESULT);
}

static inline uint32_t spv_arg_count(struct spv_inst inst)
{
    return spv_length(inst) > spv_first_arg(inst) ? spv_length(inst) - spv_first_arg(inst) : 0;
}

static inline const uint32_t *spv_args(struct spv_inst inst)
{
    return inst.words + spv_length(inst) - spv_arg_count(inst);
}

static inline uint32_t spv_arg(struct spv_inst inst, uint32_t index)
{
    return spv_word(inst, spv_first_arg(inst) + index);
}

/* The string that starts at argument `index`; "" if it does not end inside the instruction. */
const char *spv_string_arg(struct spv_inst inst, uint32_t index);
uint32_t spv_string_words(const char *string);

static inline struct spv_inst spv_next(struct spv_inst inst)
{
    return (struct spv_inst){inst.words + spv_length(inst)};
}

static inline struct spv_inst spv_at(const struct spv_module *module, uint32_t offset)
{
    return (struct spv_inst){module->words + offset};
}

static inline struct spv_inst spv_begin(const struct spv_module *module)
{
    return spv_at(module, SPV_HEADER_WORDS);
}

static inline struct spv_inst spv_functions(const struct spv_module *module)
{
    return spv_at(module, module->functions);
}

/* Past the last instruction: only for comparing. */
static inline struct spv_inst spv_end(const struct spv_module *module)
{
    return spv_at(module, module->size);
}

// NOLINTBEGIN(bugprone-macro-parentheses): `inst` is a name being declared
#define spv_for_each_in(inst, first, end)                                                   \
    for (struct spv_inst inst = (first), inst##_end = (end); inst.words < inst##_end.words; \
         inst = spv_next(inst))
// NOLINTEND(bugprone-macro-parentheses)
#define spv_for_each(inst, module) spv_for_each_in (inst, spv_begin(module), spv_end(module))

/* The first instruction that is past the entry points and execution modes. */
static inline struct spv_inst spv_after_modes(const struct spv_module *module)
{
    return spv_at(module, module->after_modes);
}

/* Shuffles of every extension, and the other reads of one other lane by its index. */
extern const uint16_t SPV_SHUFFLES[]; /* ends with 0 */
