/* Every function that meets gets the same edits, as a macro's text may be in several. Only the word after its
 * first brace says whether they do anything. */
#include "patches/barriers/resumption.h"

static const struct token *line_of(const struct resumption *r, const struct token *token)
{
    const struct token *spelling = files_spelling(&r->edits->survey->files, token);
    while (spelling && !spelling->starts_line)
        spelling--;
    return spelling;
}

struct gap {
    const struct token *token; /* NULL for nowhere */
    bool is_after;
};

static bool is_outside_macros(const struct resumption *r, const struct token *token)
{
    return !token->in_directive && edit_can_reach(r->edits, token);
}

static bool is_in_macro_of(const struct resumption *r, const struct token *token, const struct token *owner)
{
    return token->in_directive && edit_can_reach(r->edits, token) && line_of(r, token) == line_of(r, owner);
}

/* Between two neighbours, at the first of them that no macro spells. */
static struct gap outer_gap(const struct resumption *r, const struct token *near, const struct token *far)
{
    if (is_outside_macros(r, near))
        return (struct gap){near, near < far};
    /* A #pragma may stand just before a loop. */
    bool is_free = near->branch == far->branch && is_outside_macros(r, far) &&
                   !(far > near && token_is_among(far, "for while do"));
    return (struct gap){is_free ? far : NULL, far < near};
}

/* A #pragma must stay next to its loop. */
static struct gap before_pragmas(const struct resumption *r, const struct token *token)
{
    const struct token *first = r->edits->survey->files.items[token->file]->tokens.items;
    const struct token *spelling = files_spelling(&r->edits->survey->files, token), *at = spelling;
    while (at > first && at[-1].in_directive && token_is(line_of(r, at - 1) + 1, "pragma"))
        at = line_of(r, at - 1);
    return at < spelling && at > first && !at[-1].in_directive ? (struct gap){at - 1, true}
                                                               : (struct gap){token, false};
}

static bool fill(struct resumption *r, struct gap gap, const char *text)
{
    r->places++;
    return gap.token && (gap.is_after ? edit_after : edit_before)(r->edits, gap.token, text);
}

/* Text in a macro goes wherever that is used, so the macro that spells the call must spell both of the code's
 * neighbours too. If it does not, the code's first token may be an argument that it uses twice. */
static void surround(struct resumption *r, struct stretch code, const struct token *call, const char *before,
                     const char *after)
{
    struct gap start = {code.first - 1, true}, end = {code.end, false};
    if (!is_in_macro_of(r, start.token, call) || !is_in_macro_of(r, end.token, call)) {
        bool may_be_argument = call->in_directive && !is_outside_macros(r, start.token);
        start = call->in_directive && start.token->branch == code.first->branch
                    ? start
                    : outer_gap(r, code.first, start.token);
        end = outer_gap(r, code.end - 1, code.end);
        if (may_be_argument || !start.token || !end.token || start.token->branch != end.token->branch)
            return;
    }
    fill(r, start, before);
    fill(r, end, after);
}

/* The callee keeps a barrier of its own, so all must come to it together, and leave it one way. */
static void set_call_apart(struct resumption *r, const struct statement *statement)
{
    const struct token *call = find_meeting(r, statement->value, MEETS);
    if (statement->kind == STATEMENT_JUMP)
        surround(r, statement->all, call, "{ SPVMEND_ENTER", "}");
    else if (statement->kind == STATEMENT_SIMPLE && statement->is_in_block)
        surround(r, statement->all, call, "SPVMEND_ENTER", "SPVMEND_LEAVE");
    else if (statement->kind == STATEMENT_SIMPLE)
        surround(r, statement->all, call, "{ SPVMEND_ENTER", "SPVMEND_LEAVE }");
    else
        surround(r, statement->value, call,
                 statement->kind == STATEMENT_SWITCH ? "({ SPVMEND_ENTER __auto_type spvmend_answer = ("
                                                     : "({ SPVMEND_ENTER spvmend_answer = !!(",
                 "); SPVMEND_LEAVE spvmend_answer; })");
}

/* A jump into a loop would give it a second way in. So each round of it starts from the top as well, without
 * the barrier, which also lets work-items go round it for as long as each needs. */
static bool turn_in(struct resumption *r, const struct statement *loop)
{
    const struct token *keyword = loop->all.first;
    const struct token *first =
        loop->kind == STATEMENT_DO ? keyword + 1 : tokens_after_group(keyword + 1, loop->body->all.first);
    if (!keyword->in_directive)
        return fill(r, outer_gap(r, first - 1, first), "SPVMEND_TURN");
    /* A macro for a loop's head may serve other loops too. */
    if (is_outside_macros(r, first))
        return fill(r, before_pragmas(r, first), "SPVMEND_TURN");
    return is_in_macro_of(r, first - 1, keyword) && fill(r, (struct gap){first - 1, true}, "SPVMEND_TURN");
}

static bool edit_statement(struct resumption *r, const struct statement *statement)
{
    const struct token *word = statement->all.first;
    if (is_plain_barrier(r, statement))
        return fill(r, (struct gap){word, false}, "SPVMEND_WAIT");
    if (all_meet_at(r, statement))
        set_call_apart(r, statement);
    if (statement->kind == STATEMENT_LABEL)
        return fill(r, (struct gap){statement->all.end - 1, true}, "SPVMEND_TURN");
    bool repeats = (statement->kind == STATEMENT_LOOP || statement->kind == STATEMENT_DO) &&
                   statement->body && stretch_truth(statement->value) != 0;
    return !repeats || !find_meeting(r, statement->all, MEETS) || turn_in(r, statement);
}

static bool edit_function(struct resumption *r, const struct function *function)
{
    struct stretch body = function->body->all;
    bool resumes = (*marks_of(r, function) & (RESUMES | IS_SPARED)) == RESUMES;
    bool is_whole =
        fill(r, (struct gap){body.first, true}, resumes ? "SPVMEND_START(1)" : "SPVMEND_START(0)");
    for (uint32_t i = function->body->index; i < function->end; i++)
        is_whole &= edit_statement(r, r->skeleton.tree.statements.items[i]);
    return is_whole && fill(r, (struct gap){body.end - 1, false}, "SPVMEND_FINISH");
}

static void spare_callees(struct resumption *r, const struct statement *statement)
{
    struct stretch code = statement->value;
    if (!find_meeting(r, code, MEETS) || all_meet_at(r, statement))
        return;
    for (const struct token *at = code.first; at < code.end; at++) {
        const struct function *end, *callee = functions_called(&r->skeleton.tree, at, code.end, &end);
        for (; callee < end; callee++)
            *marks_of(r, callee) |= (*marks_of(r, callee) & (MEETS | ALWAYS_MEETS)) == MEETS ? IS_SPARED : 0;
    }
}

/* A macro may define several functions with one brace. */
static void share_marks(struct resumption *r, uint8_t mark)
{
    list_for_each (marked, r->skeleton.tree.functions) {
        const struct token *brace = marked->body->all.first;
        if (!(*marks_of(r, marked) & mark) || !brace->in_directive)
            continue;
        list_for_each (other, r->skeleton.tree.functions)
            if (is_same_spelling(other->body->all.first, brace))
                *marks_of(r, other) |= MEETS | mark;
    }
}

const char *resumption_write(struct resumption *r)
{
    list_for_each (statement, r->skeleton.tree.statements)
        spare_callees(r, *statement);
    spread_marks(r, IS_SPARED, TO_CALLEES);
    spread_marks(r, RESUMES, TO_CALLERS | TO_CALLEES);
    share_marks(r, IS_SPARED);
    share_marks(r, RESUMES);
    list_for_each (function, r->skeleton.tree.functions) {
        uint8_t marks = *marks_of(r, function);
        if ((marks & MEETS) && !edit_function(r, function))
            return "a barrier, or a loop that holds one, is in text that cannot be changed";
        if ((marks & IS_SPARED) && (marks & RESUMES))
            r->edits->problem =
                "a function whose barrier may be skipped stays as it is, as only some work-items may call it";
    }
    /* The driver may take a side of an #if that uses a macro more often than the one that was read. */
    for (size_t place = 0; place < 2 * r->places + 64; place++)
        text_printf(&r->edits->code, "#define SPVMEND_AFTER_%zu %zu\n", place, place + 1);
    return NULL;
}
