/* PoCL 7's vectoriser reads w[3 * id & 15] as w[3 * id]: it makes one wide load of a stride that starts at 0,
 * and misses that it wraps. It does so for strides up to 8, and a power of two wraps in another way, which it
 * sees. So such a product is hidden from it before it is masked. */
#include "engine/source/edits.h"
#include "engine/source/statements.h"
#include "patches/barriers/sizes.h"
#include "patches/pass.h"

enum {
    STEP_LIMIT = 8,   /* casts and variables between a product and its mask */
    TOKEN_LIMIT = 32, /* in a product */
};

/* A char leaves the type of every product as it is. */
static const char UNKNOWN_ONE[] = "SPVMEND_FUNCTION char spvmend_unknown_one(void)\n"
                                  "{ uint n = get_work_dim(); return (n * n * n - n) % 3 + 1; }\n";

static bool is_risky_stride(uint64_t stride)
{
    return stride == 3 || (stride >= 5 && stride <= 7);
}

/* Below 8, each of those strides counts as a negative one. */
static bool is_risky_period(uint64_t period)
{
    return period >= 8 && !(period & (period - 1));
}

/* `stored` is the last value for each variable. */
static bool is_strided(struct spv_builder *b, const spv_id *stored, spv_id value)
{
    struct spv_inst def = spv_def(b, value);
    for (int i = 0; i < STEP_LIMIT; i++) {
        if (spv_opcode(def) == SpvOpLoad)
            def = spv_def(b, stored[spv_slot(b, spv_arg(def, 0))]);
        else if (spv_opcode(def) == SpvOpUConvert || spv_opcode(def) == SpvOpSConvert)
            def = spv_def(b, spv_arg(def, 0));
    }
    uint64_t stride;
    return spv_opcode(def) == SpvOpIMul &&
           (spv_is_splat(b, spv_arg(def, 0), &stride) || spv_is_splat(b, spv_arg(def, 1), &stride)) &&
           is_risky_stride(stride);
}

static bool wraps(struct spv_builder *b, struct spv_inst inst)
{
    uint32_t opcode = spv_opcode(inst);
    if (opcode == SpvOpUConvert)
        return spv_shape_of(b, spv_result_type(inst)).bits < 32;
    uint64_t constant;
    return (opcode == SpvOpBitwiseAnd || opcode == SpvOpUMod || opcode == SpvOpSRem) &&
           spv_is_splat(b, spv_arg(inst, 1), &constant) &&
           is_risky_period(constant + (opcode == SpvOpBitwiseAnd));
}

static void hide_in_module(struct spv_builder *b)
{
    spv_id *stored = spv_alloc(b, spv_slot_count(b), sizeof(spv_id)), dimensions = 0;
    if (!stored)
        return;
    spv_for_each_in (inst, spv_functions(b->module), spv_end(b->module)) {
        if (spv_opcode(inst) == SpvOpStore)
            stored[spv_slot(b, spv_arg(inst, 0))] = spv_arg(inst, 1);
        if (!wraps(b, inst) || spv_shape_of(b, spv_result_type(inst)).lanes != 1 ||
            !is_strided(b, stored, spv_arg(inst, 0)))
            continue;
        b->cursor = spv_before(b, inst);
        spv_id hidden = spv_emit_hidden(b, &dimensions, spv_arg(inst, 0));
        uint32_t *args = spv_modify(b, inst, 0);
        if (args)
            args[0] = hidden;
    }
}

/* Of `& 15`, `% 16` or `& (16 - 1)`. */
static uint64_t period_at(const struct token *sign, const struct token *end)
{
    const struct token *at = sign + 1;
    while (at < end && token_is(at, "("))
        at++;
    uint64_t number = at < end ? token_integer(at) : 0;
    const struct token *next = at + 1;
    while (next < end && token_is(next, ")"))
        next++;
    bool is_one_less = at > sign + 1 && next + 1 < end && token_is(next, "-") && token_integer(next + 1) == 1;
    return number + (token_is(sign, "&") && !is_one_less);
}

/* Whether what ends before `end` is a product of a name and a risky stride, or a variable that holds one. */
static bool ends_in_stride(const struct token *first, const struct token *end, const struct names *strided)
{
    bool has_stride = false, has_name = false;
    int depth = 0;
    for (const struct token *at = end - 1; at > first && end - at < TOKEN_LIMIT; at--) {
        depth -= token_nesting(at);
        if (depth < 0 || (at->kind == TOKEN_SIGN && !token_is_among(at, "* ( ) .")))
            return depth <= 0 && has_stride && has_name;
        has_name |= at->kind == TOKEN_NAME;
        has_stride |= is_risky_stride(token_integer(at)) && (token_is(at - 1, "*") || token_is(at + 1, "*"));
        has_stride |= at->kind == TOKEN_NAME && names_find(strided, at->text);
    }
    return false;
}

static void hide_in_function(struct edits *edits, struct stretch body)
{
    struct names strided = {0};
    for (const struct token *at = body.first + 1; at < body.end; at++) {
        if (token_is(at, "=") && at[-1].kind == TOKEN_NAME) {
            const struct token *limit = body.end - at > TOKEN_LIMIT ? at + TOKEN_LIMIT : body.end - 1;
            const struct token *end = stretch_find((struct stretch){at, limit}, ", ; + -");
            if (end < limit && token_is_among(end, ", ;") && ends_in_stride(at - 1, end, &strided))
                edits->survey->arena.failed |= !names_add(&strided, &edits->survey->arena, at[-1].text);
        }
        /* A macro may also be used where a constant is needed. */
        if (token_is_among(at, "& %") && !at->in_directive && is_risky_period(period_at(at, body.end)) &&
            ends_in_stride(body.first, at, &strided))
            edit_before(edits, at, "* spvmend_unknown_one()");
    }
}

static void hide_in_source(struct edits *edits)
{
    struct program_tree tree;
    size_t count_before = edits->list.count;
    edits->survey->arena.failed |= !program_tree_make(&tree, edits->survey);
    list_for_each (function, tree.functions)
        hide_in_function(edits, function->body->all);
    program_tree_free(&tree);
    if (edits->list.count > count_before)
        text_add(&edits->code, UNKNOWN_ONE);
}

static bool applies(const struct spv_module *module)
{
    return module->is_kernel && spv_has_opcode(module, SpvOpIMul);
}

const struct pass pass_hide_wrapped_stride = {
    .summary = "Hide from the vectoriser a small stride that a mask makes wrap",
    .applies = applies,
    .run = hide_in_module,
    .edit = hide_in_source,
};
