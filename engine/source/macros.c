#include "engine/source/macros.h"

/* A macro's arguments, one after the other. */
struct call {
    const struct macro *macro;
    struct tokens tokens;
    LIST(size_t) ends;
};

struct range {
    const struct token *first, *end;
};

struct macro macro_parse(const struct token *name, const struct token *end)
{
    bool has_parameters = name + 1 < end && token_is(name + 1, "(") && !name[1].follows_space;
    return has_parameters ? (struct macro){name + 2, tokens_after_group(name + 1, end), end}
                          : (struct macro){NULL, name + 1, end};
}

int macro_parameter(const struct macro *macro, const struct token *token)
{
    int index = 0;
    for (const struct token *at = macro->parameters; at && token->kind == TOKEN_NAME && at < macro->body;
         at++) {
        if (token_is(at, "...") ? token_is(token, "__VA_ARGS__") : span_equal(at->text, token->text))
            return index;
        index += token_is(at, ",");
    }
    return -1;
}

static void spend(struct expander *x, size_t work)
{
    x->work += work;
    x->is_cut |= x->work > EXPANSION_WORK_LIMIT || x->files->arena->failed;
}

static void add_token(struct expander *x, struct tokens *tokens, struct token token)
{
    x->files->arena->failed |= !list_push(*tokens, token);
    spend(x, 1);
}

static void push_frame(struct expander *x, struct frame frame)
{
    if (!list_push(x->frames, frame)) {
        x->files->arena->failed = true;
        free(frame.owned);
    } else if (frame.macro) {
        frame.macro->is_expanding = true;
    }
}

static void pop_frame(struct expander *x)
{
    struct frame *frame = &x->frames.items[--x->frames.count];
    if (frame->macro)
        frame->macro->is_expanding = false;
    free(frame->owned);
}

void expander_push_file(struct expander *x, const struct source_file *file)
{
    const struct token *first = file->tokens.items;
    spend(x, file->tokens.count);
    if (first)
        push_frame(x, (struct frame){.at = first, .end = first + file->tokens.count, .is_file = true});
}

/* The frame above `floor` that has the next token. */
static struct frame *next_frame(struct expander *x, size_t floor)
{
    for (; x->frames.count > floor; pop_frame(x)) {
        struct frame *frame = &x->frames.items[x->frames.count - 1];
        if (frame->at < frame->end)
            return frame;
    }
    return NULL;
}

static bool take_raw(struct expander *x, size_t floor, struct token *token)
{
    for (struct frame *frame; (frame = next_frame(x, floor));) {
        const struct token *at = frame->at;
        if (!frame->is_file || !at->in_directive) {
            *token = *frame->at++;
            return true;
        }
        frame->at = tokens_next_line(at, frame->end);
        x->on_directive(x, at, frame->at);
    }
    return false;
}

static void take_arguments(struct expander *x, size_t floor, struct call *call)
{
    /* The commas in `...` are part of it. */
    size_t commas = 0;
    for (const struct token *at = call->macro->parameters; at < call->macro->body; at++)
        commas += token_is(at, ",");

    struct token token;
    take_raw(x, floor, &token);
    for (size_t depth = 1; depth && take_raw(x, floor, &token);) {
        depth = depth + token_is(&token, "(") - token_is(&token, ")");
        if (!depth || (depth == 1 && token_is(&token, ",") && call->ends.count < commas))
            x->files->arena->failed |= !list_push(call->ends, call->tokens.count);
        else
            add_token(x, &call->tokens, token);
    }
}

/* What a token of the body stands for. */
static struct range operand_of(const struct call *call, const struct token *token)
{
    int index = macro_parameter(call->macro, token);
    if (index < 0)
        return (struct range){token, token + 1};
    if ((size_t)index >= call->ends.count || !call->tokens.items)
        return (struct range){token, token};
    const struct token *tokens = call->tokens.items;
    return (struct range){tokens + (index ? call->ends.items[index - 1] : 0),
                          tokens + call->ends.items[index]};
}

static void mark_quoted(struct expander *x, const struct token *token)
{
    struct token *spelling = files_spelling(x->files, token);
    if (spelling)
        spelling->is_quoted = true;
    struct name *name = token->is_scanned ? names_find(x->files->names, token->text) : NULL;
    if (name)
        name->is_quoted_late = true;
}

static void respell(struct expander *x, struct token *token, const struct text *text)
{
    const char *copy = arena_copy(x->files->arena, text_string(text), text->length + 1);
    x->files->arena->failed |= text->failed;
    spend(x, text->length);
    if (copy && !text->failed)
        token->text = (struct span){copy, text->length};
    token->is_made = true;
    token->is_spent = token->is_scanned = false;
}

/* Only #include reads the string, so nothing in it is escaped. */
static struct token stringify(struct expander *x, struct token hash, struct range operand)
{
    AUTO_TEXT struct text inside = {0}, text = {0};
    for (const struct token *token = operand.first; token < operand.end; token++)
        mark_quoted(x, token);
    tokens_write(&inside, operand.first, operand.end);
    text_printf(&text, "\"%s\"", text_string(&inside));
    text.failed |= inside.failed;
    hash.kind = TOKEN_LITERAL;
    respell(x, &hash, &text);
    return hash;
}

static void paste(struct expander *x, struct token *left, const struct token *right)
{
    AUTO_TEXT struct text text = {0};
    mark_quoted(x, left);
    mark_quoted(x, right);
    text_printf(&text, "%.*s%.*s", SPAN_ARGS(left->text), SPAN_ARGS(right->text));
    respell(x, left, &text);
    struct name *name =
        left->kind == TOKEN_NAME ? names_add(x->files->names, x->files->arena, left->text) : NULL;
    if (name)
        name->is_spelled = true;
}

static void substitute(struct expander *x, const struct call *call, struct tokens *out)
{
    const struct macro *macro = call->macro;
    size_t run = 0; /* where the operands that '##' joins begin */
    for (const struct token *at = macro->body; at < macro->end && !x->is_cut; at++) {
        bool is_joined = token_is(at, "##") && at + 1 < macro->end;
        at += is_joined;
        run = is_joined ? run : out->count;
        if (macro->parameters && token_is(at, "#") && at + 1 < macro->end) {
            add_token(x, out, stringify(x, *at, operand_of(call, at + 1)));
            at++;
            continue;
        }
        struct range operand = operand_of(call, at);
        if (is_joined && out->count > run && operand.first < operand.end &&
            !token_is(&out->items[out->count - 1], ","))
            paste(x, &out->items[out->count - 1], operand.first++);
        size_t start = out->count;
        if (!is_joined && operand.first != at && !(at + 1 < macro->end && token_is(at + 1, "##")))
            expand_tokens(x, operand.first, operand.end, out);
        else
            for (const struct token *token = operand.first; token < operand.end; token++)
                add_token(x, out, *token);
        if (!is_joined && out->count > start)
            out->items[start].follows_space = at->follows_space;
    }
}

static bool start_macro(struct expander *x, size_t floor, struct name *name, const struct token *use)
{
    struct call call = {.macro = name->macro};
    if (call.macro->parameters) {
        const struct frame *frame = next_frame(x, floor);
        if (!frame || !token_is(frame->at, "("))
            return false;
        take_arguments(x, floor, &call);
    }
    struct tokens body = {0};
    spend(x, 1 + (size_t)(call.macro->end - call.macro->body));
    substitute(x, &call, &body);
    list_free(call.tokens);
    list_free(call.ends);
    if (body.count) {
        body.items[0].follows_space = use->follows_space;
        push_frame(x, (struct frame){body.items, body.items + body.count, name, body.items, false});
    }
    return true;
}

static bool take_expanded(struct expander *x, size_t floor, struct token *token)
{
    while (take_raw(x, floor, token)) {
        bool may_expand = token->kind == TOKEN_NAME && !token->is_spent && !x->is_cut;
        struct name *name = may_expand ? names_find(x->files->names, token->text) : NULL;
        token->is_scanned = true;
        token->is_spent |= name && name->is_expanding;
        if (!name || !name->macro || token->is_spent || !start_macro(x, floor, name, token))
            return true;
    }
    return false;
}

bool expander_next(struct expander *x, struct token *token)
{
    return !x->files->arena->failed && take_expanded(x, 0, token);
}

void expand_tokens(struct expander *x, const struct token *first, const struct token *end, struct tokens *out)
{
    size_t floor = x->frames.count;
    x->is_cut |= ++x->depth > EXPANSION_DEPTH_LIMIT;
    push_frame(x, (struct frame){.at = first, .end = end});
    for (struct token token; take_expanded(x, floor, &token);)
        add_token(x, out, token);
    x->depth--;
}

void expander_free(struct expander *x)
{
    while (x->frames.count)
        pop_frame(x);
    list_free(x->frames);
}
