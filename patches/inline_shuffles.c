/* Has the driver inline each function with one of Intel's shuffles, and so each that calls such a function.
 */
#include "engine/spirv/structure.h"
#include "patches/pass.h"

enum {
    CONTROL_OPT_NONE = 0x10000 /* which needs DontInline */
};

struct search {
    struct spv_builder *b;
    struct spv_structure s;
    LIST(struct spv_edge) calls; /* from the called function to its caller */
    bool *shuffles;
    uint32_t *found, count; /* the functions that do */
};

static void add_function(struct search *search, uint32_t function)
{
    if (!search->shuffles[function])
        search->found[search->count++] = function;
    search->shuffles[function] = true;
}

static void note(void *context, struct spv_inst inst)
{
    struct search *search = context;
    uint32_t function = spv_function_number(search->b, &search->s, spv_result(search->b->function));
    uint32_t called = spv_function_number(search->b, &search->s, spv_arg(inst, 0));
    if (function == search->s.function_count)
        return;
    if (spv_opcode(inst) != SpvOpFunctionCall)
        add_function(search, function);
    else if (called < search->s.function_count &&
             !list_push(search->calls, (struct spv_edge){called, function}))
        spv_fail_memory(search->b);
}

static void force_inlining(struct spv_builder *b, struct spv_inst function)
{
    uint32_t control =
        spv_arg(function, 0) & ~(uint32_t)(SpvFunctionControlDontInlineMask | CONTROL_OPT_NONE);
    if (!(control & SpvFunctionControlInlineMask))
        spv_replace(b, function, SpvOpFunction, control | SpvFunctionControlInlineMask, spv_arg(function, 1));
}

static void inline_shuffles(struct spv_builder *b)
{
    struct search search = {.b = b};
    if (!spv_structure_list(b, &search.s))
        return;
    search.shuffles = spv_alloc(b, search.s.function_count, sizeof(bool));
    search.found = spv_alloc(b, search.s.function_count, sizeof(uint32_t));
    struct spv_opcodes wanted = {.has[SpvOpFunctionCall] = true};
    for (uint32_t opcode = SpvOpSubgroupShuffleINTEL; opcode <= SpvOpSubgroupShuffleXorINTEL; opcode++)
        wanted.has[opcode] = true;
    spv_visit(b, &wanted, note, &search);

    struct spv_graph callers;
    bool has_graph =
        spv_graph_build(b, &callers, search.s.function_count, search.calls.items, search.calls.count, false);
    for (uint32_t i = 0; has_graph && i < search.count; i++) {
        uint32_t function = search.found[i];
        if (callers.starts[function] < callers.starts[function + 1])
            force_inlining(b, search.s.functions[function].start);
        for (uint32_t edge = callers.starts[function]; edge < callers.starts[function + 1]; edge++)
            add_function(&search, callers.targets[edge]);
    }
    list_free(search.calls);
}

static bool applies(const struct spv_module *module)
{
    return spv_has_opcode(module, SpvOpFunctionCall) &&
           spv_has_capability(module, SpvCapabilitySubgroupShuffleINTEL);
}

const struct pass pass_inline_shuffles = {
    .summary = "Mark for inlining each function through which a kernel reaches one of Intel's shuffles",
    .applies = applies,
    .run = inline_shuffles,
};
