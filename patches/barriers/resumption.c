#include "patches/barriers/resumption.h"

/* Functions mostly call those before them, so few rounds are needed. */
void spread_marks(struct resumption *r, uint8_t mark, enum direction directions)
{
    bool grew = true;
    for (int round = 0; grew && round < PATHS_DEPTH_LIMIT; round++) {
        grew = false;
        list_for_each (call, r->calls) {
            uint8_t *caller = &r->marks[call->from], *callee = &r->marks[call->to];
            bool goes_up = (directions & TO_CALLERS) && (*callee & mark) && !(*caller & mark);
            bool goes_down =
                (directions & TO_CALLEES) && (*caller & mark) && (*callee & (MEETS | mark)) == MEETS;
            *caller |= goes_up ? mark : 0;
            *callee |= goes_down ? mark : 0;
            grew |= goes_up || goes_down;
        }
    }
}

const struct token *find_meeting(const struct resumption *r, struct stretch code, uint8_t mark)
{
    for (const struct token *at = code.first; at && at + 1 < code.end; at++) {
        if (at->kind != TOKEN_NAME || !token_is(at + 1, "("))
            continue;
        const struct function *end, *callee = functions_called(&r->skeleton.tree, at, code.end, &end);
        if (callee == end && meeting_of_name(at))
            return at;
        for (; callee < end; callee++)
            if (*marks_of(r, callee) & mark)
                return at;
    }
    return NULL;
}

static void find_loose_barriers(struct resumption *r, struct stretch body)
{
    for (const struct token *at = body.first + 1; at + 1 < body.end; at++) {
        if (!at->in_directive || !token_is_among(at, "barrier work_group_barrier"))
            continue;
        const struct token *after = tokens_after_group(at + 1, body.end);
        bool is_known =
            after < body.end && token_is(after, ";") && token_is_among(at - 1, "; { } ) : else do");
        list_for_each (loose, r->loose_barriers)
            is_known |= is_same_spelling(*loose, at);
        *r->skeleton.failed |= !is_known && !list_push(r->loose_barriers, at);
    }
}

bool is_plain_barrier(const struct resumption *r, const struct statement *statement)
{
    struct stretch call = statement->value;
    const struct function *end;
    list_for_each (loose, r->loose_barriers)
        if (is_same_spelling(*loose, statement->all.first))
            return false;
    return statement->kind == STATEMENT_SIMPLE && call.end - call.first > 2 &&
           token_is_among(call.first, "barrier work_group_barrier") &&
           tokens_after_group(call.first + 1, call.end) == call.end &&
           functions_called(&r->skeleton.tree, call.first, call.end, &end) == end;
}

/* Whether whoever evaluates this waits at a barrier. */
static bool surely_meets(const struct resumption *r, struct stretch expression)
{
    const struct token *meeting = find_meeting(r, expression, ALWAYS_MEETS);
    for (const struct token *at = expression.first; meeting && at < meeting; at++)
        if (token_is_among(at, "? && || if"))
            return false;
    return meeting;
}

enum course {
    GOES_ON,
    HAS_MET,
    MAY_LEAVE,
};

static enum course follow(const struct resumption *r, const struct statement *first)
{
    for (const struct statement *each = first; each; each = each->next) {
        if (!r->skeleton.labels[each->index])
            continue;
        if (surely_meets(r, each->value))
            return HAS_MET;
        if (token_is_among(each->all.first, "return goto"))
            return MAY_LEAVE;
        if (each->kind == STATEMENT_JUMP)
            return GOES_ON;
        enum course body = follow(r, each->body), other = follow(r, each->other);
        if (body == MAY_LEAVE || other == MAY_LEAVE)
            return MAY_LEAVE;
        if (body == HAS_MET && each->kind != STATEMENT_SWITCH &&
            (each->kind != STATEMENT_IF || other == HAS_MET))
            return HAS_MET;
    }
    return GOES_ON;
}

bool all_meet_at(const struct resumption *r, const struct statement *statement)
{
    if (!find_meeting(r, statement->value, MEETS))
        return false;
    bool is_loop = statement->kind == STATEMENT_LOOP || statement->kind == STATEMENT_DO;
    const struct statement *place = is_loop ? statement->body : statement;
    return surely_meets(r, statement->value) || (place && !skeleton_divergence(&r->skeleton, place)) ||
           (!is_loop && follow(r, statement->next) == HAS_MET);
}

static void mark_those_that_always_meet(struct resumption *r)
{
    bool grew = true;
    for (int round = 0; grew && round < PATHS_DEPTH_LIMIT; round++) {
        grew = false;
        list_for_each (function, r->skeleton.tree.functions) {
            uint8_t *marks = marks_of(r, function);
            if ((*marks & (MEETS | ALWAYS_MEETS)) == MEETS && follow(r, function->body) == HAS_MET) {
                *marks |= ALWAYS_MEETS;
                grew = true;
            }
        }
    }
}

static void list_calls(struct resumption *r, const struct function *caller)
{
    const struct program_tree *tree = &r->skeleton.tree;
    struct stretch body = caller->body->all;
    for (const struct token *at = body.first; at < body.end; at++) {
        const struct function *end, *callee = functions_called(tree, at, body.end, &end);
        for (; callee < end; callee++)
            *r->skeleton.failed |=
                !list_push(r->calls, (struct spv_edge){(uint32_t)(caller - tree->functions.items),
                                                       (uint32_t)(callee - tree->functions.items)});
    }
}

bool resumption_start(struct resumption *r, struct edits *edits)
{
    *r = (struct resumption){.edits = edits};
    if (!skeleton_make(&r->skeleton, edits))
        return false;
    r->marks = arena_new(&edits->survey->arena, uint8_t, r->skeleton.tree.functions.count + 1);
    if (!r->marks)
        return false;
    list_for_each (function, r->skeleton.tree.functions) {
        list_calls(r, function);
        find_loose_barriers(r, function->body->all);
        *marks_of(r, function) = find_meeting(r, function->body->all, 0) ? MEETS : 0;
    }
    spread_marks(r, MEETS, TO_CALLERS);
    mark_those_that_always_meet(r);
    return !*r->skeleton.failed;
}

void resumption_free(struct resumption *r)
{
    list_free(r->calls);
    list_free(r->loose_barriers);
    skeleton_free(&r->skeleton);
}
