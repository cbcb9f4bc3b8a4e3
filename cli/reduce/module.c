#include "cli/reduce/module.h"

#include "cli/common/cli.h"
#include "cli/common/scratch.h"
#include "cli/process/child.h"
#include "cli/verify/analysis/traits.h"
#include "engine/base/file.h"
#include "engine/spirv/builder.h"

#include <string.h>

enum {
    OPTIMIZER_TIME_LIMIT = 60
};

static void remove_other_roots(struct spv_builder *b, const char *kernel)
{
    spv_id kept = 0;
    spv_for_each_in (inst, spv_begin(b->module), spv_functions(b->module)) {
        uint32_t opcode = spv_opcode(inst);
        if (opcode == SpvOpEntryPoint && strcmp(spv_string_arg(inst, 2), kernel) == 0)
            kept = spv_arg(inst, 1);
        else if (opcode == SpvOpEntryPoint || (opcode == SpvOpExecutionMode && spv_arg(inst, 0) != kept) ||
                 (opcode == SpvOpDecorate && spv_arg(inst, 1) == SpvDecorationLinkageAttributes &&
                  spv_word(inst, spv_length(inst) - 1) == SpvLinkageTypeExport))
            spv_remove(b, inst);
    }
}

void add_only_kernel(struct text *smaller, struct span code, const char *kernel)
{
    struct spv_module module;
    if (spv_module_open(&module, (const void *)code.start, code.length))
        return;
    struct spv_builder b;
    spv_builder_init(&b, &module, SPV_ALL_FEATURES);
    remove_other_roots(&b, kernel);
    size_t size;
    uint32_t *words = spv_changed(&b) ? spv_finish(&b, &size) : NULL;
    const char *path = scratch_file(".spv", words ? (struct span){(const char *)words, size} : code);
    free(words);
    spv_builder_free(&b);

    struct child child = {.time_limit = OPTIMIZER_TIME_LIMIT};
    strings_add(&child.command, "spirv-opt", "--eliminate-dead-functions", "--eliminate-dead-const", path,
                "-o", path, NULL);
    run_child(&child);
    if (child_succeeded(&child))
        read_file(path, SPV_SIZE_LIMIT, smaller);
    child_free(&child);
}

struct function {
    spv_id id;
    size_t size;
};

static int compare_sizes(const void *a, const void *b)
{
    const struct function *first = a, *second = b;
    return (first->size < second->size) - (first->size > second->size);
}

uint32_t function_by_size(struct span code, size_t rank)
{
    struct spv_module module;
    LIST(struct function) functions = {0};
    if (spv_module_open(&module, (const void *)code.start, code.length))
        return 0;
    spv_for_each_in (inst, spv_functions(&module), spv_end(&module)) {
        need_memory(spv_opcode(inst) != SpvOpFunction ||
                    list_push(functions, (struct function){spv_result(inst), 0}));
        if (functions.count)
            functions.items[functions.count - 1].size++;
    }
    if (functions.count)
        qsort(functions.items, functions.count, sizeof(*functions.items), compare_sizes);
    spv_id id = rank < functions.count ? functions.items[rank].id : 0;
    list_free(functions);
    return id;
}

size_t count_undefined(struct span code)
{
    struct spv_module module;
    size_t count = 0;
    if (is_spirv(code) && !spv_module_open(&module, (const void *)code.start, code.length))
        spv_for_each (inst, &module)
            count += spv_opcode(inst) == SpvOpUndef;
    return count;
}
