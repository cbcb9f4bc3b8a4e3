/* An expression's value is the sum of all that it names, and goes to every variable that it assigns. */
#include "patches/barriers/sketch.h"

enum {
    ARGUMENT_LIMIT = 64, /* later parameters count as divergent */
    OVERLOAD_LIMIT = 16, /* definitions of one name that a call may mean */
};

static bool starts_with(const struct token *name, const char *prefixes)
{
    for_each_word (prefix, prefixes, " ")
        if (name->text.length >= prefix.length && memcmp(name->text.start, prefix.start, prefix.length) == 0)
            return true;
    return false;
}

enum meeting meeting_of_name(const struct token *name)
{
    if (token_is_among(name, "barrier wait_group_events") || starts_with(name, "work_group_"))
        return MEETS_GROUP;
    return starts_with(name, "sub_group_ intel_sub_group_") &&
                   !starts_with(name,
                                "intel_sub_group_block_ sub_group_ballot_ sub_group_inverse_ sub_group_elect")
               ? MEETS_SUBGROUP
               : MEETS_NOBODY;
}

bool source_meets(const struct survey *survey, enum meeting meeting)
{
    list_for_each (token, survey->code)
        if (token->kind == TOKEN_NAME && meeting_of_name(token) == meeting)
            return true;
    return false;
}

static bool gives_each_its_own(const struct token *name)
{
    return token_is_among(name, "get_local_id get_global_id get_local_linear_id get_global_linear_id "
                                "get_sub_group_id get_sub_group_local_id") ||
           starts_with(name, "atom_ atomic_ sub_group_ intel_sub_group_ work_group_scan_");
}

static spv_id load(struct sketch *s, spv_id variable)
{
    sketch_emit(s, SpvOpLoad, ID_UINT, s->next_id, variable);
    return s->next_id++;
}

static spv_id add(struct sketch *s, spv_id a, spv_id b)
{
    sketch_emit(s, SpvOpIAdd, ID_UINT, s->next_id, a, b);
    return s->next_id++;
}

static void store(struct sketch *s, spv_id variable, spv_id value)
{
    sketch_emit(s, SpvOpStore, variable, value);
}

/* 0 unless this token names a private variable. A stretch never starts the program. */
static spv_id variable_at(const struct sketch *s, const struct token *token)
{
    if (token->kind != TOKEN_NAME || token_is_among(token - 1, ". ->"))
        return 0;
    const struct binding *binding = scopes_find(&s->variables, token->text);
    return binding ? binding->id : 0;
}

static struct stretch next_item(struct stretch *list)
{
    struct stretch item = {list->first, stretch_find(*list, ",")};
    list->first = item.end + (item.end < list->end);
    return item;
}

static bool is_prefix(const struct token *token, const char *signs)
{
    if (!token_is_among(token, signs))
        return false;
    if (token_is(token - 1, ")"))
        return token_is(token - 2, "*"); /* a cast */
    return token[-1].kind == TOKEN_SIGN ? !token_is(token - 1, "]")
                                        : token_is_among(token - 1, "return else do");
}

static bool reads_memory(const struct token *at)
{
    return token_is_among(at, "[ ->") || is_prefix(at, "*") || starts_with(at, "vload read_image");
}

static spv_id read_value(struct sketch *s, struct stretch expression);

static spv_id call_function(struct sketch *s, const struct function *callee, const struct function *end,
                            struct stretch arguments)
{
    uint32_t words[3 + ARGUMENT_LIMIT] = {ID_UINT}, count = 3;
    while (arguments.first < arguments.end && count < COUNT_OF(words))
        words[count++] = read_value(s, next_item(&arguments));
    spv_id value = read_value(s, arguments);
    for (int left = OVERLOAD_LIMIT; callee < end && left; callee++) {
        if (callee->name->is_unlikely)
            continue;
        words[1] = s->next_id++;
        words[2] = ID_FIRST_FUNCTION + (spv_id)(callee - s->skeleton->tree.functions.items);
        sketch_words(s, SpvOpFunctionCall, words, count);
        value = add(s, value, words[1]);
        left--;
    }
    return value;
}

static spv_id call_meeting(struct sketch *s, const struct token *name, struct stretch arguments)
{
    read_value(s, arguments);
    spv_id scope = meeting_of_name(name) == MEETS_GROUP ? ID_GROUP_SCOPE : ID_SUBGROUP_SCOPE;
    sketch_emit(s, SpvOpControlBarrier, scope, scope, ID_ZERO);
    return gives_each_its_own(name) ? load(s, ID_LANE) : ID_ZERO;
}

/* `condition` is 0 for a call that is always made. Returns 0 for a name that needs no such care. */
static spv_id read_call(struct sketch *s, const struct token *name, const struct token *end, spv_id condition)
{
    const struct function *last, *callee = functions_called(&s->skeleton->tree, name, end, &last);
    while (callee < last && callee->name->is_unlikely)
        callee++;
    if (callee == last && !meeting_of_name(name))
        return 0;
    spv_id taken = s->next_id++, after = s->next_id++;
    if (condition)
        sketch_branch(s, condition, taken, after, taken);
    struct stretch arguments = {name + 2, tokens_after_group(name + 1, end) - 1};
    spv_id value =
        callee < last ? call_function(s, callee, last, arguments) : call_meeting(s, name, arguments);
    if (condition)
        sketch_jump(s, after, after);
    return value;
}

static spv_id read_value(struct sketch *s, struct stretch expression)
{
    if (s->depth == SKETCH_DEPTH_LIMIT)
        return load(s, ID_LANE);
    s->depth++;
    spv_id value = ID_ZERO, condition = 0;
    for (const struct token *at = expression.first; at < expression.end; at++) {
        if (at->kind == TOKEN_SIGN && token_is_among(at, "? && ||"))
            condition = value;
        if (s->skeleton->memory_varies && reads_memory(at))
            value = add(s, value, load(s, ID_LANE));
        if (at->kind != TOKEN_NAME || at->is_unlikely)
            continue;
        bool is_call = at + 1 < expression.end && token_is(at + 1, "(");
        spv_id result = is_call ? read_call(s, at, expression.end, condition) : 0;
        spv_id variable = !is_call ? variable_at(s, at) : gives_each_its_own(at) ? ID_LANE : 0;
        if (result)
            at = tokens_after_group(at + 1, expression.end) - 1;
        if (result || variable)
            value = add(s, value, result ? result : load(s, variable));
    }
    s->depth--;
    return value;
}

/* As in `x += y` and `x = x + y`. */
static bool builds_on_itself(const struct token *name, const struct token *end)
{
    return !token_is_among(name + 1, "= .") || (name + 2 < end && span_equal(name[2].text, name->text));
}

static bool is_stepped_by_one(const struct token *name, const struct token *end)
{
    ptrdiff_t length = end - name;
    if (token_is(name - 1, "++") || (length > 1 && token_is(name + 1, "++")))
        return true;
    bool adds = (length == 3 && token_is(name + 1, "+=")) ||
                (length == 5 && token_is(name + 1, "=") && span_equal(name[2].text, name->text) &&
                 token_is(name + 3, "+"));
    return adds && token_is_among(end - 1, "1 1u 1U");
}

static void write_variables(struct sketch *s, struct stretch expression, spv_id value)
{
    static const char ASSIGNMENTS[] = "= += -= *= /= %= &= |= ^= <<= >>=";
    for (const struct token *at = expression.first; at < expression.end; at++) {
        spv_id variable = variable_at(s, at);
        if (!variable)
            continue;
        const struct token *next = at + 1 < expression.end ? at + 1 : at;
        if (token_is_among(next, "[ ->"))
            continue;
        if (is_prefix(at - 1, "&"))
            store(s, variable, load(s, ID_LANE));
        else if (is_stepped_by_one(at, expression.end))
            store(s, variable, add(s, load(s, variable), ID_ONE));
        else if (token_is(next, "--") || token_is(at - 1, "--"))
            store(s, variable, add(s, load(s, variable), ID_ZERO));
        else if (token_is_among(next, ASSIGNMENTS) ? !is_prefix(at - 1, "*")
                                                   : at == expression.first && token_is(next, "."))
            store(s, variable,
                  builds_on_itself(at, expression.end) ? add(s, load(s, variable), value) : value);
    }
}

spv_id sketch_expression(struct sketch *s, struct stretch expression)
{
    spv_id value = ID_ZERO;
    while (expression.first < expression.end) {
        struct stretch item = next_item(&expression);
        value = read_value(s, item);
        write_variables(s, item, value);
    }
    return value;
}

/* `value` is 0 without an initialiser. Nothing is known of what a private array holds. */
static void declare(struct sketch *s, struct stretch declarator, bool is_shared, spv_id value)
{
    const struct token *name = NULL, *at = declarator.first;
    for (; at < declarator.end && !token_is(at, "["); at++) {
        if (token_is_among(at, "__attribute__ {"))
            at = tokens_after_group(at + !token_is(at, "{"), declarator.end) - 1;
        else if (at->kind == TOKEN_NAME)
            name = at;
        is_shared &= !token_is(at, "*");
    }
    if (!name)
        return;
    spv_id variable = is_shared ? 0 : s->next_id++;
    scopes_bind(s, &s->variables, name->text, variable);
    if (variable)
        sketch_emit(s, SpvOpVariable, ID_PRIVATE_POINTER, variable, SpvStorageClassFunction);
    if (variable && (value || at < declarator.end))
        store(s, variable, at < declarator.end ? load(s, ID_LANE) : value);
}

static bool is_declaration(const struct sketch *s, struct stretch statement)
{
    const struct token *first = statement.first;
    return statement.end - first > 1 && first->kind == TOKEN_NAME &&
           !scopes_find(&s->variables, first->text) &&
           (first[1].kind == TOKEN_NAME || token_is_among(first + 1, "* {"));
}

void sketch_simple_statement(struct sketch *s, struct stretch statement)
{
    if (!is_declaration(s, statement)) {
        if (statement.first < statement.end)
            add(s, sketch_expression(s, statement), ID_ZERO);
        return;
    }
    bool is_shared = names_shared_memory((struct stretch){statement.first, stretch_find(statement, "= ,")});
    while (statement.first < statement.end) {
        struct stretch item = next_item(&statement);
        const struct token *equals = stretch_find(item, "=");
        spv_id value = equals < item.end ? sketch_expression(s, (struct stretch){equals + 1, item.end}) : 0;
        declare(s, (struct stretch){item.first, equals}, is_shared, value);
    }
}

void sketch_parameters(struct sketch *s, struct stretch parameters, spv_id entry)
{
    spv_id value = s->next_id;
    for (struct stretch rest = parameters; rest.first < rest.end && s->next_id < value + ARGUMENT_LIMIT;
         next_item(&rest))
        sketch_emit(s, SpvOpFunctionParameter, ID_UINT, s->next_id++);
    sketch_emit(s, SpvOpLabel, s->block = entry);
    for (spv_id end = s->next_id; parameters.first < parameters.end; value++) {
        struct stretch item = next_item(&parameters);
        declare(s, item, names_shared_memory(item), value < end ? value : load(s, ID_LANE));
    }
}
