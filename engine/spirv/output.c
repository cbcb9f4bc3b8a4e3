/* Copies a module out, with the builder's edits. */
#include "engine/spirv/builder.h"

#include <string.h>

bool spv_changed(const struct spv_builder *b)
{
    return b->edits[0].count || b->edits[1].count;
}

size_t spv_output_size(const struct spv_builder *b)
{
    return (size_t)((ptrdiff_t)b->module->size + b->growth);
}

static int compare_edits(const void *left, const void *right)
{
    const struct spv_edit *a = left, *b = right;
    if (a->cursor != b->cursor)
        return a->cursor < b->cursor ? -1 : 1;
    return a->order < b->order ? -1 : a->order > b->order;
}

/* A pass mostly edits from front to back, and then there is nothing to do. */
static void sort_edits(struct spv_edit *edits, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        if (edits[i].cursor < edits[i - 1].cursor) {
            qsort(edits, count, sizeof(*edits), compare_edits);
            return;
        }
    }
}

static void check_edits(struct spv_builder *b)
{
    size_t removed_to = 0;
    for (size_t part = 0; part < COUNT_OF(b->edits); part++) {
        sort_edits(b->edits[part].items, b->edits[part].count);
        list_for_each (edit, b->edits[part]) {
            if (edit->cursor >> SPV_RANK_BITS < removed_to)
                spv_fail(b, "two edits change the same instruction");
            removed_to = (edit->cursor >> SPV_RANK_BITS) + (edit->words ? 0 : edit->count);
        }
    }
    if (spv_output_size(b) > SPV_SIZE_LIMIT / sizeof(uint32_t))
        spv_fail(b, "the module would grow past the limit of %d MiB", SPV_SIZE_LIMIT >> 20);
}

static uint32_t *copy_words(uint32_t *to, const uint32_t *from, size_t count)
{
    return (uint32_t *)memcpy(to, from, count * sizeof(uint32_t)) + count;
}

uint32_t *spv_finish(struct spv_builder *b, size_t *size)
{
    /* New ids are safe only if no old one lies past the bound. */
    if (b->new_definitions.count)
        spv_index_all(b);
    check_edits(b);
    *size = spv_output_size(b) * sizeof(uint32_t);
    uint32_t *output = spv_failed(b) || !*size ? NULL : malloc(*size);
    if (!output) {
        spv_fail_memory(b);
        return NULL;
    }

    const struct spv_module *module = b->module;
    uint32_t *next = output, copied = 0;
    for (size_t part = 0; part < COUNT_OF(b->edits); part++) {
        list_for_each (edit, b->edits[part]) {
            uint32_t offset = edit->cursor >> SPV_RANK_BITS;
            next = copy_words(next, module->words + copied, offset - copied);
            copied = offset + (edit->words ? 0 : edit->count);
            if (edit->words)
                next = copy_words(next, edit->words, edit->count);
        }
    }
    copy_words(next, module->words + copied, module->size - copied);

    spv_id bound = b->first_new_id + (spv_id)b->new_definitions.count;
    output[1] = b->version;
    output[3] = bound > module->bound ? bound : module->bound;
    return output;
}

static void describe_edit(const struct spv_edit *edit, struct spv_module *output)
{
    output->instruction_count -= !edit->words;
    for (const uint32_t *word = edit->words; word && word < edit->words + edit->count;
         word += *word >> SpvWordCountShift) {
        spv_module_note(output, (struct spv_inst){word});
        output->instruction_count++;
    }
}

void spv_describe_output(const struct spv_builder *b, const uint32_t *code, struct spv_module *output)
{
    uint32_t size = (uint32_t)spv_output_size(b), old_functions = b->module->functions,
             functions = old_functions;
    if (output != b->module)
        *output = *b->module;
    for (size_t part = 0; part < COUNT_OF(b->edits); part++) {
        list_for_each (edit, b->edits[part]) {
            describe_edit(edit, output);
            if (edit->cursor >> SPV_RANK_BITS < old_functions)
                functions += edit->words ? edit->count : -edit->count;
        }
    }
    /* New globals and new functions meet where the old functions began. */
    while (functions < size && (code[functions] & SpvOpCodeMask) != SpvOpFunction)
        functions += code[functions] >> SpvWordCountShift;

    output->words = code;
    output->size = size;
    output->version = code[1];
    output->bound = code[3];
    output->functions = functions;
    output->starts = NULL;
    spv_module_find_modes_end(output);
}

const struct spv_range *spv_written_ranges(struct spv_builder *b, size_t *count)
{
    struct spv_range *ranges = spv_alloc(b, b->edits[0].count + b->edits[1].count, sizeof(*ranges));
    uint32_t shift = 0;
    *count = 0;
    for (size_t part = 0; ranges && part < COUNT_OF(b->edits); part++) {
        list_for_each (edit, b->edits[part]) {
            uint32_t start = (edit->cursor >> SPV_RANK_BITS) + shift;
            if (edit->words)
                ranges[(*count)++] = (struct spv_range){start, start + edit->count};
            shift += edit->words ? edit->count : -edit->count;
        }
    }
    return ranges;
}
