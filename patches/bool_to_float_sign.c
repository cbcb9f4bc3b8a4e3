/* LLVM's `sitofp i1` must give -1 for true, and two SPIR-V producers make it select +1. */
#include "patches/pass.h"

enum {
    GENERATOR_TRANSLATOR = 6,
    GENERATOR_LLVM_BACKEND = 43,
};

struct state {
    struct spv_inst function; /* the last one that was judged */
    bool is_unoptimised;
    bool module_was_judged, module_has_unoptimised;
};

static struct spv_inst through_casts(struct spv_builder *b, spv_id id)
{
    struct spv_inst def = spv_def(b, id);
    for (int casts = 0; casts < 2; casts++)
        if (spv_opcode(def) == SpvOpBitcast || spv_opcode(def) == SpvOpPtrCastToGeneric ||
            spv_opcode(def) == SpvOpSelect)
            def = spv_def(b, spv_arg(def, 0));
    return def;
}

/* Unoptimised code stores every parameter in a variable first, but for structs, which are in memory already.
 */
static bool spills_parameters(struct spv_builder *b, struct spv_inst function)
{
    uint32_t parameters = 0, spills = 0, labels = 0;
    spv_for_each_in (inst, spv_next(function), spv_end(b->module)) {
        uint32_t opcode = spv_opcode(inst);
        labels += opcode == SpvOpLabel;
        if (labels > 1 || opcode == SpvOpFunctionEnd || opcode == SpvOpFunction)
            break;
        if (opcode == SpvOpFunctionParameter)
            parameters += spv_storage_class(b, spv_result(inst)) != SpvStorageClassFunction;
        else if (opcode == SpvOpStore)
            spills += spv_opcode(through_casts(b, spv_arg(inst, 0))) == SpvOpVariable &&
                      spv_opcode(through_casts(b, spv_arg(inst, 1))) == SpvOpFunctionParameter;
    }
    return spills && spills >= parameters;
}

static bool looks_unoptimised(struct spv_builder *b, struct spv_inst function)
{
    return (spv_arg(function, 0) & SpvFunctionControlDontInlineMask) && spills_parameters(b, function);
}

static bool is_unoptimised(struct spv_builder *b, struct spv_inst function, struct state *state)
{
    if (!(spv_arg(function, 0) & SpvFunctionControlDontInlineMask))
        return false;
    if (spv_arg_count(spv_def(b, spv_arg(function, 1))) > 1)
        return spills_parameters(b, function);

    /* With no parameters to go by, it was built like the rest of the module. */
    if (!state->module_was_judged)
        spv_for_each_in (inst, spv_functions(b->module), spv_end(b->module))
            state->module_has_unoptimised |= spv_opcode(inst) == SpvOpFunction && looks_unoptimised(b, inst);
    state->module_was_judged = true;
    return state->module_has_unoptimised;
}

/* Each producer picks the integer's width in its own way. Another width came from the program. */
static bool has_producers_width(struct spv_builder *b, spv_id int_type, spv_id float_type)
{
    unsigned bits = spv_shape_of(b, int_type).bits;
    if (b->module->generator == GENERATOR_LLVM_BACKEND)
        return bits == spv_shape_of(b, float_type).bits;
    return b->module->generator != GENERATOR_TRANSLATOR || bits == 32;
}

static bool select_minus_one(struct spv_builder *b, struct spv_inst convert, void *data)
{
    struct state *state = data;
    struct spv_inst select = spv_def(b, spv_arg(convert, 0));
    spv_id type = spv_result_type(select);
    if (spv_opcode(select) != SpvOpSelect || !spv_is_splat_of(b, spv_arg(select, 1), 1) ||
        !spv_is_splat_of(b, spv_arg(select, 2), 0) || !has_producers_width(b, type, spv_result_type(convert)))
        return false;

    /* Only the optimiser makes `sitofp i1`. Without it, these words are a correct `(long)(x >= 2)`. */
    if (state->function.words != b->function.words) {
        state->function = b->function;
        state->is_unoptimised = is_unoptimised(b, b->function, state);
    }
    if (state->is_unoptimised)
        return false;

    /* A select of its own, as the old one may have other users. */
    b->cursor = spv_before(b, convert);
    spv_id sign = spv_emit(b, SpvOpSelect, type, spv_arg(select, 0), spv_splat(b, type, UINT64_MAX),
                           spv_arg(select, 2));
    spv_replace(b, convert, SpvOpConvertSToF, sign);
    return true;
}

const struct pass pass_bool_to_float_sign = {
    .summary = "Convert a true boolean to -1.0, where an LLVM producer selected +1",
    .changes_results = true,
    .opcodes = (const uint16_t[]){SpvOpConvertSToF, 0},
    .state_size = sizeof(struct state),
    .visit = select_minus_one,
};
