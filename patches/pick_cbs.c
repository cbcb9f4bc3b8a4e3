/* PoCL 7 has a second, sound way to make loops of a kernel, which it calls cbs. It picks that by itself for a
 * kernel in which a loop has a barrier and two exits. So a tangled kernel gets such a loop, as a decoy that
 * no work-item enters. It goes away once PoCL knows the size of the group.
 *
 * That way crashes on a subgroup function that only some subgroups call, and ends an uneven loop with the
 * last work-item, so those kernels are left alone. It hangs on a call that does not return, so none is left.
 */
#include "engine/spirv/builtins.h"
#include "patches/barriers/sizes.h"
#include "patches/barriers/skeleton.h"
#include "patches/pass.h"

static const char DECOY[] = "SPVMEND_FUNCTION int spvmend_decoy(void)\n"
                            "{\n"
                            "    if (get_local_size(0) != 0)\n"
                            "        return 0;\n"
                            "    for (volatile int leave = 1;;) {\n"
                            "        barrier(0);\n"
                            "        if (leave) return 1;\n"
                            "        barrier(0);\n"
                            "        if (leave) return 1;\n"
                            "    }\n"
                            "}\n";

static bool needs_decoy(struct shapes shapes)
{
    return shapes.is_tangled && !shapes.has_divergent_subgroup_call && !shapes.has_uneven_loop;
}

static void inline_dead_end(struct edits *edits, const struct function *function)
{
    edit_before(edits, function->name, "__attribute__((__always_inline__))");
    for (const struct token *at = function->head.first; at < function->head.end; at++)
        if (token_is_among(at, "noinline __noinline__"))
            edit_replace(edits, at, "__unused__");
}

static void edit_source(struct edits *edits)
{
    AUTO_SKELETON struct skeleton skeleton;
    if (!skeleton_make(&skeleton, edits))
        return;
    size_t count_before = edits->list.count;
    list_for_each (function, skeleton.tree.functions) {
        struct shapes shapes = skeleton_shapes(&skeleton, function);
        const char *call = function->is_kernel ? "if (spvmend_decoy()) return;" : "spvmend_decoy();";
        if (shapes.has_uneven_loop)
            suspect_function(edits, function);
        if (needs_decoy(shapes) && !edit_after(edits, function->body->all.first, call))
            edits->problem = "a kernel starts in text that cannot be changed";
    }
    if (edits->list.count == count_before)
        return;
    text_add(&edits->code, DECOY);
    list_for_each (function, skeleton.tree.functions)
        if (!function->is_kernel && !skeleton_can_return(&skeleton, function))
            inline_dead_end(edits, function);
    /* PoCL's usual way drops the code that leads to either. */
    list_for_each (token, edits->survey->code)
        if (token_is(token, "__builtin_trap"))
            edit_replace(edits, token, "__builtin_unreachable");
}

/* The entry block has no phis, so a new one can go before it. Only its variables have to move. */
static void add_decoy(struct spv_builder *b, struct spv_inst entry, spv_id sizes)
{
    spv_id uint = spv_uint_type(b, 1), truth = spv_bool_like(b, uint), size_type = spv_size_type(b, 1);
    spv_id rounds[] = {spv_new_id(b), spv_new_id(b)}, exit = spv_new_id(b);
    b->cursor = spv_before(b, entry);
    spv_emit_label(b, spv_new_id(b));
    spv_for_each_in (inst, entry, spv_block_at(b, entry).terminator) {
        if (spv_opcode(inst) != SpvOpVariable)
            continue;
        spv_insert(b, b->cursor, SpvOpVariable, spv_result_type(inst), spv_result(inst), spv_args(inst),
                   spv_arg_count(inst));
        spv_remove(b, inst);
    }
    spv_id leave = spv_emit(b, SpvOpVariable, spv_pointer_type(b, SpvStorageClassFunction, uint),
                            SpvStorageClassFunction);
    spv_id width = spv_load_side(b, sizes, 0);
    spv_id is_empty = spv_emit(b, SpvOpIEqual, truth, width, spv_splat(b, size_type, 0));
    spv_emit(b, SpvOpBranchConditional, 0, is_empty, rounds[0], spv_result(entry));

    spv_id group = spv_uint(b, SpvScopeWorkgroup), zero = spv_uint(b, 0);
    for (size_t i = 0; i < COUNT_OF(rounds); i++) {
        spv_emit_label(b, rounds[i]);
        spv_emit(b, SpvOpStore, 0, leave, zero, SpvMemoryAccessVolatileMask);
        spv_emit(b, SpvOpControlBarrier, 0, group, group, spv_uint(b, GROUP_BARRIER_SEMANTICS));
        spv_id value = spv_emit(b, SpvOpLoad, uint, leave, SpvMemoryAccessVolatileMask);
        spv_id leaves = spv_emit(b, SpvOpIEqual, truth, value, zero);
        spv_emit(b, SpvOpBranchConditional, 0, leaves, exit, rounds[!i]);
    }
    spv_emit_label(b, exit);
    spv_insert(b, b->cursor, SpvOpReturn, 0, 0, NULL, 0);
}

static void inline_dead_ends(struct spv_builder *b, struct shape_finder *finder)
{
    spv_for_each_in (inst, spv_functions(b->module), spv_end(b->module)) {
        if (spv_opcode(inst) != SpvOpFunction || function_can_return(finder, spv_result(inst)))
            continue;
        uint32_t *args = spv_modify(b, inst, 0);
        if (args && spv_arg_count(inst))
            args[0] = SpvFunctionControlInlineMask;
    }
}

static void mend_module(struct spv_builder *b)
{
    struct shape_finder finder;
    bool *is_done = spv_alloc(b, spv_slot_count(b), sizeof(bool));
    if (!is_done || !shape_finder_start(&finder, b))
        return;
    spv_id sizes = 0;
    spv_for_each_in (inst, spv_begin(b->module), spv_after_modes(b->module)) {
        spv_id kernel = spv_opcode(inst) == SpvOpEntryPoint ? spv_arg(inst, 1) : 0;
        if (!spv_entry_block(finder.uniformity, kernel) || is_done[spv_slot(b, kernel)])
            continue;
        is_done[spv_slot(b, kernel)] = true;
        struct shapes shapes = shapes_of(&finder, kernel);
        if (shapes.has_uneven_loop)
            words_add_once(&b->suspects, spv_string_arg(inst, 2));
        if (!needs_decoy(shapes))
            continue;
        sizes = sizes ? sizes : spv_group_size_variable(b);
        add_decoy(b, spv_entry_label(b, spv_def(b, kernel)), sizes);
    }
    if (!sizes)
        return;
    spv_list_builtins(b, &sizes, 1);
    inline_dead_ends(b, &finder);
}

static bool applies(const struct spv_module *module)
{
    return module->is_kernel &&
           (spv_has_opcode(module, SpvOpBranchConditional) || spv_has_opcode(module, SpvOpSwitch));
}

const struct pass pass_pick_cbs = {
    .summary = "Make PoCL 7 pick its cbs method, for the kernels whose control flow it would get wrong",
    .applies = applies,
    .run = mend_module,
    .edit = edit_source,
};
