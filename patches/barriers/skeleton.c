#include "patches/barriers/sketch.h"

/* Where the jumps in a statement lead. */
struct targets {
    spv_id exit, next_round;
    spv_id selector, *next_case; /* a switch is a chain of branches, one at each case */
};

static void add_statements(struct sketch *s, const struct statement *first, const struct targets *targets);

static void add_test(struct sketch *s, struct stretch test, spv_id yes, spv_id no, spv_id next)
{
    int truth = stretch_truth(test);
    if (truth >= 0) {
        sketch_jump(s, truth ? yes : no, next);
        return;
    }
    const char *sign = stretch_find(test, "||") < test.end ? "||" : "&&";
    bool is_bracketed = token_is(test.first, "(") && tokens_after_group(test.first, test.end) == test.end;
    if (s->depth == SKETCH_DEPTH_LIMIT || stretch_find(test, "? = ,") < test.end ||
        (!is_bracketed && stretch_find(test, sign) == test.end) || test.end - test.first < 2) {
        sketch_branch(s, sketch_expression(s, test), yes, no, next);
        return;
    }
    s->depth++;
    for (const struct token *split; (split = stretch_find(test, sign)) < test.end; test.first = split + 1) {
        spv_id rest = s->next_id++;
        add_test(s, (struct stretch){test.first, split}, *sign == '|' ? yes : rest, *sign == '|' ? rest : no,
                 rest);
    }
    add_test(s, (struct stretch){test.first + is_bracketed, test.end - is_bracketed}, yes, no, next);
    s->depth--;
}

static void add_if(struct sketch *s, const struct statement *branch, const struct targets *targets)
{
    spv_id yes = s->next_id++, no = s->next_id++, after = s->next_id++;
    add_test(s, branch->value, yes, no, yes);
    add_statements(s, branch->body, targets);
    sketch_jump(s, after, no);
    add_statements(s, branch->other, targets);
    sketch_jump(s, after, after);
}

static void add_loop(struct sketch *s, const struct statement *loop, struct targets targets)
{
    spv_id header = s->next_id++, body = s->next_id++;
    targets.next_round = s->next_id++;
    targets.exit = s->next_id++;
    sketch_simple_statement(s, loop->start);
    sketch_jump(s, header, header);
    if (loop->kind == STATEMENT_LOOP)
        add_test(s, loop->value, body, targets.exit, body);
    add_statements(s, loop->body, &targets);
    sketch_jump(s, targets.next_round, targets.next_round);
    sketch_expression(s, loop->step);
    if (loop->kind == STATEMENT_DO)
        add_test(s, loop->value, header, targets.exit, targets.exit);
    else
        sketch_jump(s, header, targets.exit);
}

static void add_switch(struct sketch *s, const struct statement *choice, struct targets targets)
{
    spv_id next_case = s->next_id++;
    targets.next_case = &next_case;
    targets.exit = s->next_id++;
    targets.selector = sketch_expression(s, choice->value);
    sketch_jump(s, next_case, s->next_id++);
    add_statements(s, choice->body, &targets);
    sketch_jump(s, targets.exit, next_case);
    sketch_jump(s, targets.exit, targets.exit);
}

static void add_case(struct sketch *s, const struct targets *targets)
{
    if (!targets->next_case)
        return;
    spv_id body = s->next_id++;
    sketch_jump(s, body, *targets->next_case);
    *targets->next_case = s->next_id++;
    sketch_branch(s, targets->selector, body, *targets->next_case, body);
}

static spv_id named_label(struct sketch *s, struct stretch name)
{
    const struct binding *binding = name.first < name.end ? scopes_find(&s->labels, name.first->text) : NULL;
    if (binding)
        return binding->id;
    if (name.first < name.end)
        scopes_bind(s, &s->labels, name.first->text, s->next_id);
    return s->next_id++;
}

static void add_jump(struct sketch *s, const struct statement *jump, const struct targets *targets)
{
    const struct token *word = jump->all.first;
    if (token_is(word, "return")) {
        sketch_emit(s, SpvOpReturnValue, sketch_expression(s, jump->value));
        sketch_emit(s, SpvOpLabel, s->block = s->next_id++);
        return;
    }
    spv_id target = token_is(word, "goto")    ? named_label(s, jump->value)
                    : token_is(word, "break") ? targets->exit
                                              : targets->next_round;
    sketch_jump(s, target, s->next_id++);
}

static void add_statement(struct sketch *s, const struct statement *statement, const struct targets *targets)
{
    size_t variables = s->variables.bindings.count;
    switch (statement->kind) {
    case STATEMENT_SIMPLE:
        sketch_simple_statement(s, statement->value);
        if (token_is_among(statement->all.first, "__builtin_trap __builtin_unreachable")) {
            sketch_words(s, SpvOpUnreachable, NULL, 0);
            sketch_emit(s, SpvOpLabel, s->block = s->next_id++);
        }
        return;
    case STATEMENT_BLOCK:
        add_statements(s, statement->body, targets);
        break;
    case STATEMENT_IF:
        add_if(s, statement, targets);
        break;
    case STATEMENT_LOOP:
    case STATEMENT_DO:
        add_loop(s, statement, *targets);
        break;
    case STATEMENT_SWITCH:
        add_switch(s, statement, *targets);
        break;
    case STATEMENT_CASE:
        add_case(s, targets);
        break;
    case STATEMENT_LABEL: {
        spv_id label = named_label(s, statement->value);
        sketch_jump(s, label, label);
        break;
    }
    case STATEMENT_JUMP:
        add_jump(s, statement, targets);
        break;
    }
    scopes_keep(&s->variables, variables);
}

static void add_statements(struct sketch *s, const struct statement *first, const struct targets *targets)
{
    for (const struct statement *each = first; each; each = each->next) {
        if (each->all.first->is_unlikely && each->all.end[-1].is_unlikely)
            continue;
        s->skeleton->labels[each->index] = s->block;
        add_statement(s, each, targets);
    }
}

static spv_id id_of(const struct skeleton *skeleton, const struct function *function)
{
    return ID_FIRST_FUNCTION + (spv_id)(function - skeleton->tree.functions.items);
}

static void add_module(struct sketch *s)
{
    struct skeleton *skeleton = s->skeleton;
    const uint32_t header[SPV_HEADER_WORDS] = {SpvMagicNumber, SPV_VERSION_WORD(1, 0)};
    for (size_t i = 0; i < COUNT_OF(header); i++)
        *skeleton->failed |= !list_push(skeleton->words, header[i]);
    sketch_emit(s, SpvOpCapability, SpvCapabilityKernel);
    sketch_emit(s, SpvOpMemoryModel, SpvAddressingModelPhysical64, SpvMemoryModelOpenCL);
    sketch_emit(s, SpvOpTypeInt, ID_UINT, 32, 0);
    sketch_emit(s, SpvOpTypePointer, ID_PRIVATE_POINTER, SpvStorageClassFunction, ID_UINT);
    sketch_emit(s, SpvOpTypePointer, ID_INPUT_POINTER, SpvStorageClassInput, ID_UINT);
    sketch_emit(s, SpvOpConstant, ID_UINT, ID_ZERO, 0);
    sketch_emit(s, SpvOpConstant, ID_UINT, ID_ONE, 1);
    sketch_emit(s, SpvOpConstant, ID_UINT, ID_GROUP_SCOPE, SpvScopeWorkgroup);
    sketch_emit(s, SpvOpConstant, ID_UINT, ID_SUBGROUP_SCOPE, SpvScopeSubgroup);
    sketch_emit(s, SpvOpVariable, ID_INPUT_POINTER, ID_LANE, SpvStorageClassInput);
    list_for_each (function, skeleton->tree.functions) {
        skeleton->has_kernel |= function->is_kernel && !function->name->is_unlikely;
        sketch_emit(s, SpvOpFunction, ID_UINT, id_of(skeleton, function), 0, ID_UINT);
        sketch_parameters(s, function->parameters, s->next_id++);
        add_statements(s, function->body, &(struct targets){0});
        sketch_emit(s, SpvOpReturnValue, ID_ZERO);
        sketch_words(s, SpvOpFunctionEnd, NULL, 0);
        scopes_keep(&s->variables, 0);
        scopes_keep(&s->labels, 0);
    }
    if (!*skeleton->failed)
        skeleton->words.items[3] = s->next_id;
}

static bool make(struct skeleton *skeleton, struct edits *edits, bool memory_varies)
{
    struct arena *arena = &edits->survey->arena;
    *skeleton = (struct skeleton){.failed = &arena->failed, .memory_varies = memory_varies};
    arena->failed |= !program_tree_make(&skeleton->tree, edits->survey);
    skeleton->labels = arena_new(arena, spv_id, skeleton->tree.statements.count + 1);
    struct sketch *s = arena_new(arena, struct sketch, 1);
    if (arena->failed)
        return false;
    s->skeleton = skeleton;
    s->next_id = ID_FIRST_FUNCTION + (spv_id)skeleton->tree.functions.count;
    add_module(s);
    list_free(s->variables.bindings);
    list_free(s->labels.bindings);
    if (arena->failed)
        return false;
    if (skeleton->tree.is_too_deep ||
        spv_module_open(&skeleton->module, skeleton->words.items, skeleton->words.count * sizeof(uint32_t))) {
        edits->problem = "it is too large, or its statements are nested too deeply";
        return false;
    }
    spv_builder_init(&skeleton->b, &skeleton->module, 0);
    arena->failed |= !shape_finder_start(&skeleton->finder, &skeleton->b);
    return !arena->failed;
}

bool skeleton_make(struct skeleton *skeleton, struct edits *edits)
{
    return make(skeleton, edits, false);
}

bool skeleton_make_wary_of_memory(struct skeleton *skeleton, struct edits *edits)
{
    return make(skeleton, edits, true);
}

void skeleton_free(struct skeleton *skeleton)
{
    spv_builder_free(&skeleton->b);
    list_free(skeleton->words);
    program_tree_free(&skeleton->tree);
}

struct shapes skeleton_shapes(struct skeleton *skeleton, const struct function *function)
{
    if (function->name->is_unlikely || (skeleton->has_kernel && !function->is_kernel))
        return (struct shapes){0};
    struct shapes shapes = shapes_of(&skeleton->finder, id_of(skeleton, function));
    *skeleton->failed |= spv_failed(&skeleton->b);
    return shapes;
}

bool skeleton_can_return(struct skeleton *skeleton, const struct function *function)
{
    return function_can_return(&skeleton->finder, id_of(skeleton, function));
}

enum spv_divergence skeleton_divergence(const struct skeleton *skeleton, const struct statement *statement)
{
    spv_id label = skeleton->labels[statement->index];
    return label ? spv_block_divergence(skeleton->finder.uniformity, label) : SPV_TOGETHER;
}

void suspect_function(struct edits *edits, const struct function *function)
{
    const char *name = arena_printf(&edits->survey->arena, "%.*s", SPAN_ARGS(function->name->text));
    if (name)
        words_add_once(&edits->suspects, name);
}
