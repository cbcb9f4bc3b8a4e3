/* Intel's CPU vectoriser interleaves the work-items' private arrays, and then gets a `select` between two
 * pointers into them wrong: all work-items use the first one's items. The optimiser makes such a select of
 * any index that has two values, as in p[a > b].
 *
 * So an index that differs between work-items gets an xor with a 0 that the optimiser cannot know. A pointer
 * that they choose goes through an integer, after which its arrays are not interleaved. */
#include "engine/spirv/uniformity.h"
#include "patches/barriers/sizes.h"
#include "patches/hide_private_choice/source.h"
#include "patches/pass.h"

enum {
    SWEEP_LIMIT = 32, /* each follows a pointer at least one call further */
};

struct hider {
    struct spv_builder *b;
    const struct spv_uniformity *uniformity;
    bool *leads_to_private; /* generic pointers, and the variables and functions that give them */
    bool has_grown;
    spv_id dimensions; /* the built-in variable; 0 until it is needed */
};

/* Where a pointer that is stored through this one is kept. */
static spv_id holder_of(const struct hider *h, spv_id pointer)
{
    spv_id variable = spv_variable_behind(h->b, pointer);
    return variable ? variable : pointer;
}

static bool may_be_private(const struct hider *h, spv_id pointer)
{
    uint32_t storage_class = spv_storage_class(h->b, pointer);
    return storage_class == SpvStorageClassFunction ||
           (storage_class == SpvStorageClassGeneric && h->leads_to_private[spv_slot(h->b, pointer)]);
}

static void pass_on(struct hider *h, bool is_private, spv_id to)
{
    uint32_t slot = spv_slot(h->b, to);
    if (is_private && slot && !h->leads_to_private[slot])
        h->has_grown = h->leads_to_private[slot] = true;
}

static void pass_to_callee(struct hider *h, struct spv_inst call)
{
    struct spv_inst callee = spv_def(h->b, spv_arg(call, 0));
    uint32_t index = 1;
    if (!spv_entry_block(h->uniformity, spv_arg(call, 0)))
        return;
    spv_for_each_in (inst, callee, spv_entry_label(h->b, callee))
        if (spv_opcode(inst) == SpvOpFunctionParameter)
            pass_on(h, may_be_private(h, spv_arg(call, index++)), spv_result(inst));
}

/* Hiding an index into global memory would cost its vector loads, so a generic pointer must come from a
 * private one to count. */
static void follow_generic_pointers(struct hider *h)
{
    spv_id function = 0;
    spv_for_each_in (inst, spv_functions(h->b->module), spv_end(h->b->module)) {
        uint32_t opcode = spv_opcode(inst);
        spv_id first = spv_arg(inst, 0), result = spv_result(inst);
        function = opcode == SpvOpFunction ? result : function;
        if (opcode == SpvOpFunctionCall)
            pass_to_callee(h, inst);
        if (opcode == SpvOpStore)
            pass_on(h, may_be_private(h, spv_arg(inst, 1)), holder_of(h, first));
        else if (opcode == SpvOpReturnValue)
            pass_on(h, may_be_private(h, first), function);
        else if (opcode == SpvOpLoad || opcode == SpvOpFunctionCall)
            pass_on(h, h->leads_to_private[spv_slot(h->b, holder_of(h, first))], result);
        else if (spv_storage_class(h->b, result) == SpvStorageClassGeneric)
            for (uint32_t i = 0; i < spv_arg_count(inst); i++)
                pass_on(h, may_be_private(h, spv_arg(inst, i)), result);
    }
}

static void hide_indices(struct hider *h, struct spv_inst chain)
{
    struct spv_builder *b = h->b;
    uint32_t count = spv_arg_count(chain), *args = NULL;
    for (uint32_t i = 1; i < count; i++) {
        if (!spv_value_varies(h->uniformity, spv_arg(chain, i)))
            continue;
        if (!args && !(args = arena_copy(&b->arena, spv_args(chain), count * sizeof(uint32_t)))) {
            spv_fail_memory(b);
            return;
        }
        b->cursor = spv_before(b, chain);
        args[i] = spv_emit_hidden(b, &h->dimensions, args[i]);
    }
    if (args)
        spv_replace_words(b, chain, spv_opcode(chain), args, count);
}

static bool chooses(const struct hider *h, struct spv_inst inst)
{
    if (spv_opcode(inst) == SpvOpSelect)
        return spv_value_varies(h->uniformity, spv_arg(inst, 0));
    return (spv_opcode(inst) == SpvOpLoad &&
            spv_value_is_chosen(h->uniformity, holder_of(h, spv_arg(inst, 0)))) ||
           (spv_opcode(inst) == SpvOpPhi && spv_value_is_chosen(h->uniformity, spv_result(inst)));
}

static void hide_pointer(struct hider *h, struct spv_inst inst)
{
    struct spv_builder *b = h->b;
    spv_id type = spv_result_type(inst);
    spv_id pointer =
        spv_insert(b, spv_before(b, inst), spv_opcode(inst), type, 0, spv_args(inst), spv_arg_count(inst));
    spv_remove(b, inst);
    struct spv_inst last = inst;
    spv_for_each_in (next, spv_next(inst), spv_end(b->module)) {
        if (spv_opcode(next) != SpvOpPhi && spv_opcode(next) != SpvOpLine && spv_opcode(next) != SpvOpNoLine)
            break;
        last = next;
    }
    b->cursor = spv_after(b, last);
    spv_id address = spv_emit(b, SpvOpConvertPtrToU, spv_size_type(b, 1), pointer);
    spv_emit_as(b, spv_result(inst), SpvOpConvertUToPtr, type, spv_emit_hidden(b, &h->dimensions, address));
}

static void hide_choices(struct spv_builder *b)
{
    struct hider h = {.b = b, .uniformity = spv_analyse_work_group(b)};
    h.leads_to_private = spv_alloc(b, spv_slot_count(b), sizeof(bool));
    h.has_grown = spv_has_opcode(b->module, SpvOpPtrCastToGeneric);
    if (spv_failed(b))
        return;
    for (int sweep = 0; h.has_grown && sweep < SWEEP_LIMIT; sweep++) {
        h.has_grown = false;
        follow_generic_pointers(&h);
    }
    spv_for_each_in (inst, spv_functions(b->module), spv_end(b->module)) {
        if (spv_is_access_chain(inst) && may_be_private(&h, spv_arg(inst, 0)))
            hide_indices(&h, inst);
        else if (chooses(&h, inst) && may_be_private(&h, spv_result(inst)))
            hide_pointer(&h, inst);
    }
}

static bool applies(const struct spv_module *module)
{
    return module->is_kernel && spv_has_opcode(module, SpvOpTypeArray) &&
           spv_has_capability(module, SpvCapabilityAddresses);
}

const struct pass pass_hide_private_choice = {
    .summary = "Hide from the optimiser which part of a private array each work-item chooses",
    .applies = applies,
    .source_can_need = source_may_choose_privately,
    .run = hide_choices,
};
