/* Intel's vectoriser packs the 3-component vectors of a call with one stride and unpacks them with another.
 * The driver inlines every function that allows it, so only those marked noinline are at risk, as all are at
 * -O0. */
#include "engine/source/edits.h"
#include "patches/pass.h"

enum {
    CONTROL_OPT_NONE = 0x10000 /* which needs DontInline, and keeps the vectoriser away */
};

static bool passes_vector3(struct spv_builder *b, spv_id signature)
{
    struct spv_inst def = spv_def(b, signature);
    for (uint32_t i = 0; spv_opcode(def) == SpvOpTypeFunction && i < spv_arg_count(def); i++)
        if (spv_shape_of(b, spv_arg(def, i)).lanes == 3)
            return true;
    return false;
}

static bool is_kept_apart(struct spv_inst inst)
{
    return spv_opcode(inst) == SpvOpFunction &&
           (spv_arg(inst, 0) & (SpvFunctionControlDontInlineMask | CONTROL_OPT_NONE)) ==
               SpvFunctionControlDontInlineMask;
}

static bool applies(const struct spv_module *module)
{
    return module->is_kernel && spv_has_opcode(module, SpvOpTypeVector);
}

static void allow_inlining(struct spv_builder *b)
{
    spv_for_each_in (inst, spv_functions(b->module), spv_end(b->module))
        if (is_kept_apart(inst) && passes_vector3(b, spv_arg(inst, 1)))
            spv_replace(b, inst, SpvOpFunction,
                        spv_arg(inst, 0) & ~(uint32_t)SpvFunctionControlDontInlineMask, spv_arg(inst, 1));
}

static bool names_vector3(const struct token *token, const struct tokens *typedefs)
{
    struct span scalar = {token->text.start, token->text.length - 1};
    if (token->kind != TOKEN_NAME)
        return false;
    for_each_word (name,
                   scalar.start[scalar.length] == '3'
                       ? "char uchar short ushort int uint long ulong half float double"
                       : "",
                   " ")
        if (span_equal(name, scalar))
            return true;
    list_for_each (name, *typedefs)
        if (span_equal(name->text, token->text))
            return true;
    return token_is(token, "ext_vector_type");
}

static void drop_noinline(struct edits *edits, const struct token *first, const struct token *end)
{
    const struct token *attribute_end = first;
    for (const struct token *token = first; token < end; token++) {
        if (token_is(token, "__attribute__") && token + 1 < end)
            attribute_end = tokens_after_group(token + 1, end);
        bool is_noinline =
            token < attribute_end && (token_is(token, "noinline") || token_is(token, "__noinline__"));
        if (is_noinline && !edit_replace(edits, token, ""))
            edits->problem =
                "a function with a 3-component vector gets noinline from a pasted or quoted token";
    }
}

/* From `first` to before the ';' or '{'. */
static void edit_declaration(struct edits *edits, const struct token *first, const struct token *end,
                             struct tokens *typedefs)
{
    bool has_vector3 = false, is_typedef = false;
    const struct token *name = NULL;
    for (const struct token *token = first; token < end; token++) {
        has_vector3 = has_vector3 || names_vector3(token, typedefs);
        is_typedef |= token_is(token, "typedef");
    }
    if (!has_vector3)
        return;
    for (const struct token *token = first;
         token<end; token = token_nesting(token)> 0 ? tokens_after_group(token, end) : token + 1)
        name = token->kind == TOKEN_NAME && !token_is(token, "__attribute__") ? token : name;
    if (!is_typedef)
        drop_noinline(edits, first, end);
    else if (name && !list_push(*typedefs, *name))
        edits->problem = "out of memory";
}

static void edit(struct edits *edits)
{
    const struct tokens *code = &edits->survey->code;
    if (!code->count || !survey_spells_part(edits->survey, "noinline"))
        return;
    struct tokens typedefs = {0};
    const struct token *first = code->items, *end = first + code->count;
    for (const struct token *token = first; token < end;) {
        bool is_last = token_is(token, ";") || token_is(token, "{");
        if (is_last)
            edit_declaration(edits, first, token, &typedefs);
        token = token_nesting(token) > 0 ? tokens_after_group(token, end) : token + 1;
        first = is_last ? token : first;
    }
    list_free(typedefs);
}

const struct pass pass_inline_vector3 = {
    .summary = "Let a function be inlined if it takes or returns a vector of 3 components",
    .applies = applies,
    .run = allow_inlining,
    .edit = edit,
};
