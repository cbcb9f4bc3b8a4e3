#include "cli/hunt/trial/shrink.h"

#include <string.h>

enum {
    CANDIDATE_LIMIT = 32
};

struct candidates {
    struct arena *arena;
    const struct test *test;
    const struct term *whole; /* without what makes it storable */
    const struct test *items[CANDIDATE_LIMIT];
    size_t count;
};

static unsigned size_of(const struct term *term)
{
    unsigned size = term->kind == TERM_CALL ? SPV_MAX_LANES + term->type.lanes : 0;
    for (unsigned i = 0; i < term->count; i++)
        size += size_of(term->args[i]);
    return size;
}

static void offer(struct candidates *candidates, const struct term *formula)
{
    struct test *test = make(candidates->arena, 1, sizeof(*test));
    *test = *candidates->test;
    test->formula = storable(candidates->arena, test->kernel.dialect, formula);
    if (candidates->count < CANDIDATE_LIMIT && size_of(test->formula) < size_of(candidates->test->formula))
        candidates->items[candidates->count++] = test;
}

static const struct term *as_scalar(struct arena *arena, const struct term *term, struct operands *scalars)
{
    if (term->kind == TERM_OPERAND && scalars->terms[term->number])
        return scalars->terms[term->number];
    struct term *copy = term_new(arena, *term);
    copy->type.lanes = copy->main.lanes = copy->call.result.lanes = 1;
    for (unsigned i = 0; i < term->count; i++) {
        copy->args[i] = as_scalar(arena, term->args[i], scalars);
        copy->call.operands[i].lanes = 1;
    }
    if (term->kind == TERM_OPERAND)
        scalars->terms[term->number] = copy;
    return copy;
}

/* Each inner call alone, and the whole with an operand in that call's place. */
static void offer_parts(struct candidates *candidates, const struct term *term)
{
    for (unsigned i = 0; i < term->count; i++) {
        const struct term *inner = term->args[i];
        if (inner->kind != TERM_CALL)
            continue;
        offer(candidates, inner);
        struct operands used = operands_of(candidates->whole);
        unsigned number = 0;
        while (number < OPERAND_LIMIT && used.terms[number])
            number++;
        if (number < OPERAND_LIMIT && inner->type.kind != SPV_BOOL)
            offer(candidates,
                  term_replace(candidates->arena, candidates->whole, inner,
                               term_operand(candidates->arena, number, inner->type, (struct purpose){0})));
        offer_parts(candidates, inner);
    }
}

/* All candidates of a round share a build. */
static bool shrink_once(struct bench *bench, struct culprit *culprit)
{
    const struct term *formula = culprit->test.formula;
    struct candidates candidates = {bench->arena, &culprit->test,
                                    .whole = formula->call.instruction->meaning == TRUTH ? formula->args[0]
                                                                                         : formula};
    offer_parts(&candidates, candidates.whole);
    offer(&candidates, as_scalar(bench->arena, candidates.whole, &(struct operands){0}));
    struct judgement judgements[CANDIDATE_LIMIT];
    if (candidates.count)
        bench_settle(bench, candidates.items, candidates.count, judgements);
    for (size_t i = 0; i < candidates.count; i++) {
        if (are_alike(judgements[i].symptom, culprit->judgement.symptom) &&
            size_of(candidates.items[i]->formula) < size_of(culprit->test.formula)) {
            culprit->test = *candidates.items[i];
            culprit->judgement = judgements[i];
        }
    }
    return culprit->test.formula != formula;
}

bool shrink_formula(struct bench *bench, struct culprit *culprit, bool is_expression)
{
    while (is_expression && shrink_once(bench, culprit))
        describe_test(&culprit->test, bench->arena);
    const struct kernel *kernel = &culprit->test.kernel;
    uint32_t row = culprit->judgement.row, items = kernel->items;
    /* One row; else its group, or two groups of one; else all. */
    const struct window windows[] = {{1, 1, row}, {items, items > 1 ? 1 : 2, row / items * items}, {0}};
    for (size_t i = 0; i < COUNT_OF(windows); i++) {
        struct judgement judgement;
        bench_run(bench, (const struct test *[]){&culprit->test}, 1, windows[i], &judgement);
        if (are_alike(judgement.symptom, culprit->judgement.symptom)) {
            culprit->window = windows[i];
            culprit->judgement.example = judgement.example;
            return true;
        }
    }
    return false;
}

static bool goes_wrong(struct bench *bench, const struct test **tests, size_t count,
                       struct judgement *judgement)
{
    struct judgement *all = make(bench->arena, count, sizeof(*all));
    bench_run(bench, tests, count, (struct window){0}, all);
    if (!are_alike(all[count - 1].symptom, judgement->symptom))
        return false;
    *judgement = all[count - 1];
    return true;
}

size_t shrink_company(struct bench *bench, const struct test **tests, size_t count,
                      struct judgement *judgement)
{
    if (count < 2 || !goes_wrong(bench, tests, count, judgement))
        return 0;
    const struct test **fewer = make(bench->arena, count, sizeof(*fewer));
    for (size_t step = count / 2; step; step /= 2) {
        for (size_t first = 0; first + step < count && count - step > 1;) {
            memcpy(fewer, tests, first * sizeof(*tests));
            memcpy(fewer + first, tests + first + step, (count - first - step) * sizeof(*tests));
            if (goes_wrong(bench, fewer, count - step, judgement))
                memcpy(tests, fewer, (count -= step) * sizeof(*tests));
            else
                first += step;
        }
    }
    return count;
}
