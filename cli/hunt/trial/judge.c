#include "cli/hunt/trial/trial.h"

#include <math.h>
#include <string.h>

bool are_alike(enum symptom a, enum symptom b)
{
    return is_fault(a) && is_fault(b) && (a == b || (a >= SYMPTOM_NO_RESULT && b >= SYMPTOM_NO_RESULT));
}

static uint64_t bits_at(const char *buffer, const struct check *check)
{
    uint64_t bits = 0;
    memcpy(&bits, buffer + check->offset, check->type.bits / 8u);
    return bits;
}

static enum symptom symptom_of(const struct check *check, uint64_t bits)
{
    static const enum symptom BY_ODDITY[] = {SYMPTOM_WRONG, SYMPTOM_EXTREME, SYMPTOM_INFINITE, SYMPTOM_NAN};
    if (check->type.kind == SPV_FLOAT && check->oddity <= ODDITY_EXTREME) {
        double found = float_value(bits, check->type.bits),
               right = float_value(check->answer->bits, check->type.bits);
        if (found == 0 && right == 0)
            return SYMPTOM_ZERO_SIGN;
        if (isfinite(right) && fabs(found - right) <= 0x1p-8 * fabs(right))
            return SYMPTOM_INEXACT;
    }
    return BY_ODDITY[check->oddity];
}

static void add_operands(struct text *text, const struct rows *rows, const struct check *check)
{
    for (unsigned i = 0; i < OPERAND_LIMIT; i++) {
        const struct term *operand = rows->operands.terms[i];
        if (!operand)
            continue;
        unsigned lanes = rows->is_by_lane ? 1 : operand->type.lanes, place = check->lane;
        const struct sample *sample = sample_at(rows, check->row, &place);
        text_printf(text, "%s%c = %s", text->length ? ", " : "with ", 'a' + i, lanes > 1 ? "(" : "");
        for (unsigned lane = 0; lane < lanes; lane++) {
            text_add(text, lane ? ", " : "");
            add_value_text(text, operand->type, sample->operands[i][lane]);
        }
        text_add(text, lanes > 1 ? ")" : "");
    }
    text_add(text, text->length ? ", " : "");
}

static const char *example_of(const struct trial *trial, const struct check *check, uint32_t base,
                              uint64_t bits, struct arena *arena)
{
    AUTO_TEXT struct text text = {0};
    const struct term *formula = trial->tests[check->test]->formula;
    if (formula)
        add_operands(&text, &trial->rows[check->test], check);
    if (!formula)
        text_printf(&text, "the %s at byte %u is ", type_text(check->type), check->offset - base);
    else if (formula->type.lanes > 1)
        text_printf(&text, "component %u is ", check->lane);
    else
        text_add(&text, "the result is ");
    add_value_text(&text, check->type, bits);
    text_add(&text, ", not ");
    add_answer_text(&text, check->type, check->answer);
    return make_text(arena, "%s", text_string(&text));
}

/* `first` to `end` are one test's checks. */
static struct judgement judge_test(const struct trial *trial, const struct check *first,
                                   const struct check *end, const char *buffer, struct arena *arena)
{
    struct judgement judgement = {.values = (uint32_t)(end - first)};
    const struct check *worst = NULL;
    uint32_t wrong = 0, changed = 0;
    for (const struct check *check = first; check < end; check++) {
        uint64_t bits = bits_at(buffer, check);
        changed += bits != bits_at(trial->buffer.data, check);
        if (answer_allows(check->answer, check->type, bits))
            continue;
        enum symptom symptom = symptom_of(check, bits);
        wrong += symptom == SYMPTOM_WRONG;
        if (!worst || symptom < judgement.symptom) {
            worst = check;
            judgement.symptom = symptom;
        }
    }
    if (!worst)
        return judgement;
    if (!changed)
        judgement.symptom = SYMPTOM_NO_RESULT;
    else if (trial->tests[first->test]->formula && 10 * wrong > 9 * judgement.values)
        judgement.symptom = SYMPTOM_MOSTLY_WRONG;
    judgement.row = worst->row;
    judgement.example = changed ? example_of(trial, worst, first->offset, bits_at(buffer, worst), arena)
                                : "the kernel stores nothing";
    return judgement;
}

void trial_judge(const struct trial *trial, struct span buffer, struct arena *arena,
                 struct judgement *judgements)
{
    const struct check *first = trial->checks.items, *all_end = first + trial->checks.count;
    for (uint32_t i = 0; i < trial->count; i++) {
        const struct check *end = first;
        while (end < all_end && end->test == i)
            end++;
        judgements[i] = end > first ? judge_test(trial, first, end, buffer.start, arena)
                                    : (struct judgement){.symptom = SYMPTOM_UNTRIED};
        first = end;
    }
}
