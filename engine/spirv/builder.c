#include "engine/spirv/builder.h"

#include <stdio.h>
#include <string.h>

/* A cursor is a word offset and a rank, which orders what meets at that offset. */
enum rank {
    RANK_AFTER,
    RANK_SECTION,
    RANK_BEFORE = RANK_SECTION + SPV_SECTION_COUNT,
    RANK_REMOVE,
};

enum {
    /* Both grow with the module, so that a small one needs little memory. */
    FIRST_ARENA_BLOCK = 1024,
    LEAST_SPARE_WORDS = 64,
    MOST_SPARE_WORDS = 2000,
};

void spv_builder_init(struct spv_builder *b, const struct spv_module *module, uint32_t features)
{
    *b = (struct spv_builder){.module = module,
                              .features = features,
                              .version = module->version,
                              .arena.block_size = FIRST_ARENA_BLOCK};
}

void spv_builder_free(struct spv_builder *b)
{
    list_free(b->edits[0]);
    list_free(b->edits[1]);
    list_free(b->added_capabilities);
    list_free(b->new_definitions);
    list_free(b->decorations);
    free(b->interned);
    text_free(&b->suspects);
    arena_free(&b->arena);
}

void spv_fail(struct spv_builder *b, const char *format, ...)
{
    if (spv_failed(b))
        return;
    va_list args;
    va_start(args, format);
    vsnprintf(b->error, sizeof(b->error), format, args);
    va_end(args);
}

void spv_fail_memory(struct spv_builder *b)
{
    spv_fail(b, "out of memory");
}

const struct spv_op_info *spv_known_op(struct spv_builder *b, struct spv_inst inst)
{
    const struct spv_op_info *info = spv_op_by_code(SPV_SET_CORE, spv_opcode(inst));
    if (!info)
        spv_fail(b, "opcode %u is newer than the SPIR-V headers that spvmend was built with",
                 spv_opcode(inst));
    return info;
}

void *spv_alloc(struct spv_builder *b, size_t count, size_t size)
{
    void *memory = spv_failed(b) ? NULL : arena_alloc(&b->arena, count, size);
    if (!memory)
        spv_fail_memory(b);
    return memory;
}

static spv_cursor cursor_at(const struct spv_builder *b, struct spv_inst inst, enum rank rank)
{
    return (uint32_t)(inst.words - b->module->words) << SPV_RANK_BITS | rank;
}

spv_cursor spv_before(const struct spv_builder *b, struct spv_inst inst)
{
    return cursor_at(b, inst, RANK_BEFORE);
}

spv_cursor spv_after(const struct spv_builder *b, struct spv_inst inst)
{
    return cursor_at(b, spv_next(inst), RANK_AFTER);
}

static bool is_debug_or_decoration(uint32_t opcode)
{
    switch (opcode) {
    case SpvOpString:
    case SpvOpSource:
    case SpvOpSourceContinued:
    case SpvOpSourceExtension:
    case SpvOpName:
    case SpvOpMemberName:
    case SpvOpModuleProcessed:
    case SpvOpDecorate:
    case SpvOpMemberDecorate:
    case SpvOpDecorationGroup:
    case SpvOpGroupDecorate:
    case SpvOpGroupMemberDecorate:
    case SpvOpDecorateId:
    case SpvOpDecorateString:
    case SpvOpMemberDecorateString:
        return true;
    default:
        return false;
    }
}

static struct spv_inst find_section(const struct spv_module *module, enum spv_section section)
{
    if (section == SPV_SECTION_GLOBALS)
        return spv_functions(module);
    if (section == SPV_SECTION_MARKER || section == SPV_SECTION_STRINGS)
        return spv_after_modes(module);

    bool is_early = section <= SPV_SECTION_IMPORTS;
    struct spv_inst end = is_early ? spv_begin(module) : spv_after_modes(module);
    spv_for_each_in (inst, end, spv_functions(module)) {
        uint32_t opcode = spv_opcode(inst);
        bool is_import = opcode == SpvOpExtension || opcode == SpvOpExtInstImport;
        if (is_early ? opcode == SpvOpCapability || (is_import && section == SPV_SECTION_IMPORTS)
                     : is_debug_or_decoration(opcode))
            end = spv_next(inst);
        else if (spv_is(inst, SPV_OP_KNOWN))
            break;
    }
    return end;
}

spv_cursor spv_section(struct spv_builder *b, enum spv_section section)
{
    if (!b->section_offsets[section])
        b->section_offsets[section] = (uint32_t)(find_section(b->module, section).words - b->module->words);
    return b->section_offsets[section] << SPV_RANK_BITS | (RANK_SECTION + section);
}

static void add_edit(struct spv_builder *b, spv_cursor cursor, const uint32_t *words, uint32_t count)
{
    __typeof__(b->edits[0]) *edits = &b->edits[cursor >> SPV_RANK_BITS > b->module->functions];
    b->growth += words ? (ptrdiff_t)count : -(ptrdiff_t)count;
    if (edits->count) {
        struct spv_edit *last = &edits->items[edits->count - 1];
        if (last->words && last->cursor == cursor && last->words + last->count == words) {
            last->count += count;
            return;
        }
    }
    if (!list_push(*edits, (struct spv_edit){words, count, cursor, (uint32_t)edits->count}))
        spv_fail_memory(b);
}

/* Room for one instruction, with its first word filled in. */
static uint32_t *add_instruction(struct spv_builder *b, spv_cursor cursor, uint32_t opcode, size_t length)
{
    if (length > UINT16_MAX)
        spv_fail(b, "Op%s would be longer than an instruction can be", spv_opcode_name(opcode));
    if (length > b->spare_count) {
        size_t spare = LEAST_SPARE_WORDS + b->module->size / 32;
        spare = spare < MOST_SPARE_WORDS ? spare : MOST_SPARE_WORDS;
        b->spare_count = (uint32_t)(length > spare ? length : spare);
        b->spare_words = spv_alloc(b, b->spare_count, sizeof(uint32_t));
    }
    if (spv_failed(b))
        return NULL;

    uint32_t *words = b->spare_words;
    b->spare_words += length;
    b->spare_count -= (uint32_t)length;
    words[0] = (uint32_t)length << SpvWordCountShift | opcode;
    add_edit(b, cursor, words, (uint32_t)length);
    return words;
}

spv_id spv_insert(struct spv_builder *b, spv_cursor cursor, uint32_t opcode, spv_id type, spv_id result,
                  const uint32_t *args, uint32_t count)
{
    bool has_type = spv_op_flags[opcode] & SPV_OP_HAS_TYPE;
    bool has_result = spv_op_flags[opcode] & SPV_OP_HAS_RESULT;
    if (has_type && !type)
        spv_fail(b, "the type for a new Op%s is unknown", spv_opcode_name(opcode));
    if (has_result && !result)
        result = spv_new_id(b);

    uint32_t *words = add_instruction(b, cursor, opcode, (size_t)count + 1 + has_type + has_result);
    if (!words)
        return 0;
    uint32_t *next = words + 1;
    if (has_type)
        *next++ = type;
    if (has_result)
        *next++ = result;
    if (count)
        memcpy(next, args, count * sizeof(uint32_t));

    if (has_result && result >= b->first_new_id && result - b->first_new_id < b->new_definitions.count)
        b->new_definitions.items[result - b->first_new_id].words = words;
    return result;
}

spv_id spv_emit_bare(struct spv_builder *b, uint32_t opcode, spv_id type)
{
    return spv_insert(b, b->cursor, opcode, type, 0, NULL, 0);
}

void spv_emit_label(struct spv_builder *b, spv_id label)
{
    spv_insert(b, b->cursor, SpvOpLabel, 0, label, NULL, 0);
}

spv_id spv_insert_string(struct spv_builder *b, spv_cursor cursor, uint32_t opcode, const char *string)
{
    uint32_t count = spv_string_words(string);
    uint32_t *words = spv_alloc(b, count, sizeof(uint32_t));
    return words ? spv_insert(b, cursor, opcode, 0, 0, memcpy(words, string, strlen(string) + 1), count) : 0;
}

void spv_remove(struct spv_builder *b, struct spv_inst inst)
{
    if (!spv_failed(b))
        add_edit(b, cursor_at(b, inst, RANK_REMOVE), NULL, spv_length(inst));
}

void spv_replace_words(struct spv_builder *b, struct spv_inst inst, uint32_t opcode, const uint32_t *args,
                       uint32_t count)
{
    spv_insert(b, spv_before(b, inst), opcode, spv_result_type(inst), spv_result(inst), args, count);
    spv_remove(b, inst);
}

uint32_t *spv_modify(struct spv_builder *b, struct spv_inst inst, uint32_t extra)
{
    uint32_t length = spv_length(inst);
    uint32_t *words = add_instruction(b, spv_before(b, inst), spv_opcode(inst), (size_t)length + extra);
    if (!words)
        return NULL;
    memcpy(words + 1, inst.words + 1, (length - 1) * sizeof(uint32_t));
    spv_remove(b, inst);
    return words + length - spv_arg_count(inst);
}
