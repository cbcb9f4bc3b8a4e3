#include "cli/hunt/kinds/formula.h"

#include <math.h>
#include <string.h>

enum {
    ATTEMPTS = 24,
    WHOLE_SAMPLES = 64,
    LANE_STEP = 37, /* so that a row's components are unlike each other */
};

const struct term *term_operand(struct arena *arena, unsigned number, struct spv_shape type,
                                struct purpose purpose)
{
    return term_new(arena,
                    (struct term){.kind = TERM_OPERAND, .type = type, .number = number, .purpose = purpose});
}

const struct term *storable(struct arena *arena, enum dialect dialect, const struct term *formula)
{
    static const struct instruction TRUTH_VALUE = {
        .source = "%0", .signature = "M:B", .types = NUMBERS, .meaning = TRUTH};
    if (formula->type.kind != SPV_BOOL)
        return formula;
    struct spv_shape words = {SPV_INT, 32, formula->type.lanes, false};
    if (dialect != DIALECT_SOURCE)
        return term_apply(arena, dialect, "Select", formula, term_constant(arena, words, 1),
                          term_constant(arena, words, 0));
    struct term *truth = term_call(arena, dialect, &TRUTH_VALUE, formula->type, formula->type);
    truth->args[0] = formula;
    return truth;
}

const struct term *term_replace(struct arena *arena, const struct term *term, const struct term *old,
                                const struct term *replacement)
{
    if (term == old)
        return replacement;
    struct term copy = *term;
    for (unsigned i = 0; i < term->count; i++)
        copy.args[i] = term_replace(arena, term->args[i], old, replacement);
    return memcmp(copy.args, term->args, sizeof(copy.args)) == 0 ? term : term_new(arena, copy);
}

static void find_operands(const struct term *term, struct operands *operands)
{
    if (term->kind == TERM_OPERAND)
        operands->terms[term->number] = term;
    for (unsigned i = 0; i < term->count; i++)
        find_operands(term->args[i], operands);
}

struct operands operands_of(const struct term *formula)
{
    struct operands operands = {0};
    find_operands(formula, &operands);
    return operands;
}

static void evaluate(const struct term *term, uint64_t *const *values, struct answer *result, unsigned lanes)
{
    unsigned count = term->type.lanes < lanes ? term->type.lanes : lanes;
    if (term->kind != TERM_CALL) {
        for (unsigned lane = 0; lane < count; lane++)
            result[lane] = exactly((term->kind == TERM_CONSTANT ? term->bits : values[term->number])[lane]);
        return;
    }
    struct answer args[MAX_OPERANDS][SPV_MAX_LANES];
    for (unsigned i = 0; i < term->count; i++)
        evaluate(term->args[i], values, args[i], lanes);
    compute(&term->call, (const struct answer *[]){args[0], args[1], args[2], args[3]}, result, count);
}

bool evaluate_formula(const struct term *formula, uint64_t *const *values, struct answer *result,
                      unsigned lanes)
{
    evaluate(formula, values, result, lanes);
    for (unsigned lane = 0; lane < lanes && lane < formula->type.lanes; lane++)
        if (!is_promised(&result[lane]))
            return false;
    return true;
}

static bool is_by_lane(const struct term *term, unsigned lanes)
{
    bool is_even =
        term->type.lanes == lanes && (term->kind != TERM_CALL || is_elementwise(term->call.instruction) ||
                                      (term->call.instruction->meaning == BITCAST && lanes == 1));
    for (unsigned lane = 1; term->kind == TERM_CONSTANT && lane < term->type.lanes; lane++)
        is_even &= term->bits[lane] == term->bits[0];
    for (unsigned i = 0; i < term->count; i++)
        is_even &= is_by_lane(term->args[i], lanes);
    return is_even;
}

static enum oddity oddity_of(const struct term *term, uint64_t *const *values, unsigned lanes)
{
    enum oddity worst = ODDITY_NONE, next;
    for (unsigned i = 0; i < term->count; i++)
        worst = (next = oddity_of(term->args[i], values, lanes)) > worst ? next : worst;
    for (unsigned lane = 0;
         !term->count && term->type.kind == SPV_FLOAT && lane < lanes && lane < term->type.lanes; lane++) {
        double size = fabs(float_value(
            (term->kind == TERM_CONSTANT ? term->bits : values[term->number])[lane], term->type.bits));
        bool is_extreme =
            size > 0x1p20 || (size > 0 && size < 0x1p-20) || is_subnormal(size, term->type.bits);
        next = isnan(size)   ? ODDITY_NAN
               : isinf(size) ? ODDITY_INFINITE
               : is_extreme  ? ODDITY_EXTREME
                             : ODDITY_NONE;
        worst = next > worst ? next : worst;
    }
    return worst;
}

/* The first samples are every combination of so many edge values. */
static unsigned crossed_edges(const struct rows *rows, unsigned *combinations)
{
    unsigned operands = 0, edges = 1;
    for (unsigned i = 0; i < OPERAND_LIMIT; i++)
        operands += rows->operands.terms[i] != NULL;
    while (operands && edges < 64 && pow(edges + 1, operands) <= (operands == 1 ? 1 : 0.85) * rows->count)
        edges++;
    *combinations = (unsigned)pow(edges, operands);
    return edges;
}

struct drawing {
    struct random random;
    unsigned edges, shifts[OPERAND_LIMIT];
};

/* `combination` is negative for random values. */
static void draw(struct drawing *drawing, const struct rows *rows, struct sample *sample, int combination,
                 unsigned attempt)
{
    unsigned rest = (unsigned)combination;
    for (unsigned i = 0; i < OPERAND_LIMIT; i++) {
        const struct term *operand = rows->operands.terms[i];
        for (unsigned lane = 0; operand && lane < (rows->is_by_lane ? 1u : operand->type.lanes); lane++)
            sample->operands[i][lane] =
                combination >= 0 && !lane
                    ? edge_value(operand->type, operand->purpose, drawing->shifts[i] + rest % drawing->edges)
                    : random_value(&drawing->random, operand->type, operand->purpose, attempt);
        rest /= operand ? drawing->edges : 1;
    }
}

struct rows sample_rows(struct arena *arena, const struct test *test)
{
    const struct term *formula = test->formula;
    struct rows rows = {operands_of(formula), .count = test->kernel.items * test->kernel.groups,
                        .is_by_lane = is_by_lane(formula, formula->type.lanes)};
    unsigned lanes = rows.is_by_lane ? 1 : SPV_MAX_LANES, crossed, kept = 0;
    if (!rows.is_by_lane && rows.count > WHOLE_SAMPLES)
        rows.count = WHOLE_SAMPLES;
    struct drawing drawing = {test->random, crossed_edges(&rows, &crossed), {0}};
    for (unsigned i = 0; i < OPERAND_LIMIT && !test->is_first_pass; i++)
        drawing.shifts[i] = one_in(&drawing.random, 2) ? 0 : random_below(&drawing.random, 64);

    rows.samples = make(arena, rows.count, sizeof(*rows.samples));
    uint64_t *values = make(arena, (size_t)rows.count * OPERAND_LIMIT * lanes, sizeof(*values));
    struct answer *answers = make(arena, (size_t)rows.count * lanes, sizeof(*answers));
    for (unsigned n = 0; n < rows.count && (kept || n < 16); n++) {
        struct sample *sample = &rows.samples[kept];
        sample->answers = answers + (size_t)kept * lanes;
        for (unsigned i = 0; i < OPERAND_LIMIT; i++)
            sample->operands[i] = values + ((size_t)kept * OPERAND_LIMIT + i) * lanes;
        for (unsigned attempt = 0; attempt < ATTEMPTS; attempt++) {
            draw(&drawing, &rows, sample, n < crossed && !attempt ? (int)n : -1, attempt);
            if (evaluate_formula(formula, sample->operands, sample->answers, lanes)) {
                sample->oddity = oddity_of(formula, sample->operands, lanes);
                kept++;
                break;
            }
        }
    }
    rows.count = kept;
    return rows;
}

const struct sample *sample_at(const struct rows *rows, uint32_t row, unsigned *lane)
{
    if (rows->is_by_lane) {
        row += *lane * LANE_STEP;
        *lane = 0;
    }
    return &rows->samples[row % rows->count];
}
