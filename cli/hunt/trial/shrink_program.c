/* Deletes statements, opens blocks, and puts operands in the place of operations. The interpreter turns away
 * whatever is no longer well defined, so only the rest costs a build. */
#include "cli/hunt/kinds/interpret.h"
#include "cli/hunt/trial/shrink.h"

enum {
    BUILD_LIMIT = 80,
    HANG_LIMIT = 6, /* each takes seconds */
};

/* Statements and terms are counted in the order of the text. */
struct edit {
    struct arena *arena;
    enum {
        EDIT_DELETE,
        EDIT_OPEN,
        EDIT_SIMPLIFY,
        EDIT_SHORTEN, /* every chain, from its start */
    } kind;
    unsigned first, count; /* to open or simplify, the count says which block or operand stays */
    unsigned seen;
    bool is_made;
};

struct shrinker {
    struct bench *bench;
    struct culprit *culprit;
    unsigned builds, hangs;
    bool is_confirmed;
};

static const struct term *edit_term(struct edit *edit, const struct term *term)
{
    if (!term || edit->kind != EDIT_SIMPLIFY || !term->count)
        return term;
    if (term->kind != TERM_MEMORY && term->kind != TERM_ATOMIC && edit->seen++ == edit->first &&
        edit->count < term->count) {
        const struct term *kept = term->args[term->count - 1 - edit->count];
        if ((edit->is_made = kept->type.kind == term->type.kind))
            return kept;
    }
    struct term copy = *term;
    for (unsigned i = 0; i < term->count; i++)
        copy.args[i] = edit_term(edit, term->args[i]);
    return term_new(edit->arena, copy);
}

/* Its branches are all alike, so the other edits leave them. */
static struct action edit_chain(struct edit *edit, const struct action *chain)
{
    for (unsigned i = 0; edit->kind == EDIT_SHORTEN && i < edit->count && is_chain(chain); i++) {
        chain = chain->otherwise;
        edit->is_made = true;
    }
    return *chain;
}

static const struct action *add_edited(struct edit *edit, struct actions *list, const struct action *actions)
{
    for (const struct action *action = actions; action; action = action->next) {
        bool has_block = (action->kind == DO_IF || action->kind == DO_LOOP) && !is_chain(action);
        unsigned place =
            edit->kind == EDIT_DELETE || (edit->kind == EDIT_OPEN && has_block) ? edit->seen++ : ~0u;
        if (edit->kind == EDIT_OPEN && place == edit->first) {
            const struct action *kept = edit->count ? action->otherwise : action->body;
            edit->is_made = kept;
            add_edited(edit, list, kept);
            continue;
        }
        struct action copy = *action;
        if (is_chain(action)) {
            copy = edit_chain(edit, action);
        } else {
            copy.target = edit_term(edit, action->target);
            copy.value = edit_term(edit, action->value);
            copy.body = add_edited(edit, &(struct actions){0}, action->body);
            copy.otherwise = add_edited(edit, &(struct actions){0}, action->otherwise);
        }
        if (edit->kind == EDIT_DELETE && place >= edit->first && place < edit->first + edit->count)
            edit->is_made = true;
        else
            actions_add(edit->arena, list, copy);
    }
    return list->first;
}

static struct test edited(const struct test *test, struct edit *edit)
{
    struct test result = *test;
    result.kernel.function = add_edited(edit, &(struct actions){0}, test->kernel.function);
    result.kernel.body = add_edited(edit, &(struct actions){0}, test->kernel.body);
    if (!words_contain(
            trait_words(&(struct kernel){.body = result.kernel.body, .dialect = test->kernel.dialect},
                        edit->arena),
            TRAIT_NAMES[TRAIT_CALL]))
        result.kernel.function = NULL;
    return result;
}

static bool may_go_on(const struct shrinker *s)
{
    return s->builds < BUILD_LIMIT && s->hangs < HANG_LIMIT && bench_has_time(s->bench);
}

static bool keep_if_wrong(struct shrinker *s, const struct test *test)
{
    AUTO_ARENA struct arena scratch = {0};
    if (!may_go_on(s) || !test->kernel.body || !interpret(&scratch, &test->kernel, test->input).count)
        return false;
    struct judgement judgement;
    bench_run(s->bench, &test, 1, (struct window){0}, &judgement);
    s->builds++;
    s->hangs += judgement.symptom == SYMPTOM_HANG;
    if (!are_alike(judgement.symptom, s->culprit->judgement.symptom))
        return false;
    *s->culprit = (struct culprit){.test = *test, .judgement = judgement};
    return s->is_confirmed = true;
}

static bool try_edit(struct shrinker *s, struct edit edit)
{
    edit.arena = s->bench->arena;
    struct test test = edited(&s->culprit->test, &edit);
    return edit.is_made && keep_if_wrong(s, &test);
}

static unsigned count_places(struct shrinker *s, struct edit edit)
{
    edit.arena = s->bench->arena;
    edit.first = ~1u;
    edited(&s->culprit->test, &edit);
    return edit.seen;
}

static void delete_statements(struct shrinker *s, unsigned step)
{
    for (; step; step /= 2)
        for (unsigned first = 0; first < count_places(s, (struct edit){.kind = EDIT_DELETE}) && may_go_on(s);)
            first +=
                try_edit(s, (struct edit){.kind = EDIT_DELETE, .first = first, .count = step}) ? 0 : step;
}

static void keep_parts(struct shrinker *s, struct edit edit)
{
    while (edit.first < count_places(s, edit) && may_go_on(s)) {
        edit.count = 0;
        while (edit.count < 2 && !try_edit(s, edit))
            edit.count++;
        edit.first += edit.count == 2;
    }
}

/* With fewer variables in the last statement, more of the others can go. */
static void simplify_last(struct shrinker *s)
{
    struct test last = s->culprit->test;
    last.kernel.function = NULL;
    while (last.kernel.body->next)
        last.kernel.body = last.kernel.body->next;
    struct edit counter = {s->bench->arena, EDIT_SIMPLIFY, .first = ~1u};
    edited(&last, &counter);
    keep_parts(s,
               (struct edit){.kind = EDIT_SIMPLIFY,
                             .first = count_places(s, (struct edit){.kind = EDIT_SIMPLIFY}) - counter.seen});
}

bool shrink_program(struct bench *bench, struct culprit *culprit, bool is_random)
{
    struct shrinker s = {.bench = bench, .culprit = culprit};
    struct test test = culprit->test;
    if (is_random) {
        delete_statements(&s, count_places(&s, (struct edit){.kind = EDIT_DELETE}) / 4 + 1);
        keep_parts(&s, (struct edit){.kind = EDIT_OPEN});
        for (unsigned step = LONGEST_CHAIN; step; step /= 2)
            try_edit(&s, (struct edit){.kind = EDIT_SHORTEN, .count = step});
        simplify_last(&s);
        delete_statements(&s, 1);
        keep_parts(&s, (struct edit){.kind = EDIT_SIMPLIFY});
        describe_test(&culprit->test, bench->arena);
    } else {
        test.kernel.groups = 1;
        keep_if_wrong(&s, &test);
    }
    if (s.is_confirmed && culprit->judgement.symptom != SYMPTOM_HANG)
        return true;
    /* A slow build is no hang. */
    s = (struct shrinker){.bench = bench, .culprit = culprit};
    test = culprit->test;
    bench->is_patient = true;
    return keep_if_wrong(&s, &test);
}
