#include "engine/source/statements.h"

struct parser {
    struct program_tree *tree;
    const struct token *at, *end;
    unsigned depth;
};

bool token_is_among(const struct token *token, const char *words)
{
    for (const char *word = words; *word;) {
        size_t length = strcspn(word, " ");
        if (span_equal(token->text, (struct span){word, length}))
            return true;
        word += length + (word[length] == ' ');
    }
    return false;
}

const struct token *stretch_find(struct stretch stretch, const char *signs)
{
    const struct token *at = stretch.first;
    while (at < stretch.end && !(at->kind == TOKEN_SIGN && token_is_among(at, signs)))
        at = tokens_after_group(at, stretch.end);
    return at;
}

bool names_shared_memory(struct stretch type)
{
    for (const struct token *at = type.first; at < type.end; at++)
        if (token_is_among(at, "local __local constant __constant global __global"))
            return true;
    return false;
}

int stretch_truth(struct stretch condition)
{
    while (condition.end - condition.first > 2 && token_is(condition.first, "(") &&
           token_is(condition.end - 1, ")"))
        condition = (struct stretch){condition.first + 1, condition.end - 1};
    if (condition.end - condition.first != 1)
        return condition.first == condition.end ? 1 : -1;
    return token_is_among(condition.first, "1 true")    ? 1
           : token_is_among(condition.first, "0 false") ? 0
                                                        : -1;
}

static bool take(struct parser *p, const char *words)
{
    bool is_there = p->at < p->end && token_is_among(p->at, words);
    p->at += is_there;
    return is_there;
}

static struct stretch take_brackets(struct parser *p)
{
    const struct token *open = p->at;
    if (open == p->end || !token_is(open, "("))
        return (struct stretch){open, open};
    p->at = tokens_after_group(open, p->end);
    return (struct stretch){open + 1, p->at > open + 1 ? p->at - 1 : p->at};
}

/* Takes the sign too, unless it is the bracket that closes the block. */
static struct stretch take_until(struct parser *p, const char *signs)
{
    struct stretch taken = {p->at, stretch_find((struct stretch){p->at, p->end}, signs)};
    p->at = taken.end + (taken.end < p->end && !token_is(taken.end, "}"));
    return taken;
}

static struct statement *parse_statement(struct parser *p, bool is_in_block);

/* One statement, with the labels before it. */
static struct statement *parse_body(struct parser *p)
{
    struct statement *first = parse_statement(p, false);
    for (struct statement *last = first;
         last && (last->kind == STATEMENT_CASE || last->kind == STATEMENT_LABEL);)
        last = last->next = parse_statement(p, false);
    return first;
}

static void parse_loop_head(struct parser *p, struct statement *loop)
{
    struct stretch head = loop->value = take_brackets(p);
    const struct token *first = stretch_find(head, ";");
    if (first == head.end)
        return;
    const struct token *second = stretch_find((struct stretch){first + 1, head.end}, ";");
    loop->start = (struct stretch){head.first, first};
    loop->value = (struct stretch){first + 1, second};
    loop->step = (struct stretch){second + (second < head.end), head.end};
}

static enum statement_kind parse_parts(struct parser *p, struct statement *s)
{
    if (take(p, "{")) {
        for (struct statement **link = &s->body; (*link = parse_statement(p, true));)
            link = &(*link)->next;
        take(p, "}");
        return STATEMENT_BLOCK;
    }
    if (take(p, "if switch")) {
        bool is_if = token_is(s->all.first, "if");
        s->value = take_brackets(p);
        s->body = parse_body(p);
        s->other = is_if && take(p, "else") ? parse_body(p) : NULL;
        return is_if ? STATEMENT_IF : STATEMENT_SWITCH;
    }
    if (take(p, "for while")) {
        parse_loop_head(p, s);
        s->body = parse_body(p);
        return STATEMENT_LOOP;
    }
    if (take(p, "do")) {
        s->body = parse_body(p);
        take(p, "while");
        s->value = take_brackets(p);
        take(p, ";");
        return STATEMENT_DO;
    }
    bool is_case = take(p, "case default");
    if (is_case || (p->at->kind == TOKEN_NAME && p->at + 1 < p->end && token_is(p->at + 1, ":"))) {
        s->value = take_until(p, ": ; }");
        return is_case ? STATEMENT_CASE : STATEMENT_LABEL;
    }
    bool is_jump = take(p, "return break continue goto");
    s->value = take_until(p, "; }");
    return is_jump ? STATEMENT_JUMP : STATEMENT_SIMPLE;
}

/* NULL at the end of a block. */
static struct statement *parse_statement(struct parser *p, bool is_in_block)
{
    /* An `else` is left over where two sides of an #if each have one. */
    while (take(p, "_Pragma __attribute__ else"))
        if (!token_is(p->at - 1, "else"))
            take_brackets(p);
    p->tree->is_too_deep |= p->depth == STATEMENT_DEPTH_LIMIT;
    if (p->at == p->end || token_is(p->at, "}") || p->tree->is_too_deep)
        return NULL;
    struct statement *s = arena_new(&p->tree->arena, struct statement, 1);
    if (!s || !list_push(p->tree->statements, s)) {
        p->tree->arena.failed = true;
        return NULL;
    }
    *s = (struct statement){.index = (uint32_t)p->tree->statements.count - 1, .is_in_block = is_in_block};
    s->all.first = p->at;
    p->depth++;
    s->kind = parse_parts(p, s);
    p->depth--;
    s->all.end = p->at;
    return s;
}

/* The last name with brackets after it, as an #if may leave several heads before one body. */
static struct function read_head(struct stretch head)
{
    struct function function = {.head = head};
    for (const struct token *at = head.first; at < head.end; at = tokens_after_group(at, head.end)) {
        if (token_is(at, "="))
            return (struct function){0};
        function.is_kernel |= token_is_among(at, "kernel __kernel __kernel_exec kernel_exec");
        if (at->kind != TOKEN_NAME || at + 1 == head.end || !token_is(at + 1, "(") ||
            token_is_among(at, "__attribute__ __attribute _Pragma"))
            continue;
        struct parser brackets = {.at = at + 1, .end = head.end};
        function.name = at;
        function.parameters = take_brackets(&brackets);
    }
    return function;
}

static int compare_names(struct span a, struct span b)
{
    return a.length != b.length ? (a.length > b.length) - (a.length < b.length)
                                : memcmp(a.start, b.start, a.length);
}

static int compare_functions(const void *left, const void *right)
{
    const struct function *a = left, *b = right;
    int order = compare_names(a->name->text, b->name->text);
    return order ? order : (a->name > b->name) - (a->name < b->name);
}

bool program_tree_make(struct program_tree *tree, const struct survey *survey)
{
    *tree = (struct program_tree){0};
    const struct token *at = survey->code.items, *end = at ? at + survey->code.count : NULL;
    while (at < end) {
        struct stretch head = {at, stretch_find((struct stretch){at, end}, "; {")};
        if (head.end == end)
            break;
        at = tokens_after_group(head.end, end);
        struct function function = token_is(head.end, "{") ? read_head(head) : (struct function){0};
        struct parser p = {tree, head.end, at, 0};
        if (!function.name || !(function.body = parse_statement(&p, false)))
            continue;
        function.end = (uint32_t)tree->statements.count;
        tree->arena.failed |= !list_push(tree->functions, function);
    }
    if (tree->functions.count)
        qsort(tree->functions.items, tree->functions.count, sizeof(struct function), compare_functions);
    return !tree->arena.failed;
}

void program_tree_free(struct program_tree *tree)
{
    list_free(tree->functions);
    list_free(tree->statements);
    arena_free(&tree->arena);
}

const struct function *functions_called(const struct program_tree *tree, const struct token *name,
                                        const struct token *limit, const struct function **end)
{
    const struct function *all = *end = tree->functions.items;
    if (!all || name->kind != TOKEN_NAME || name + 1 >= limit || !token_is(name + 1, "("))
        return all;
    size_t low = 0, high = tree->functions.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (compare_names(all[middle].name->text, name->text) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    while (high < tree->functions.count && span_equal(all[high].name->text, name->text))
        high++;
    *end = all + high;
    return all + low;
}
