#include "cli/hunt/trial/trial.h"

#include "cli/common/cli.h"
#include "cli/hunt/code/print.h"
#include "cli/hunt/kinds/interpret.h"

#include <string.h>

static bool needs_cl_2(const struct test *test)
{
    struct usage usage = kernel_usage(&test->kernel);
    if (test->formula)
        add_term_usage(&usage, test->formula, test->kernel.dialect);
    return usage.needs_cl_2 && test->kernel.dialect == DIALECT_SOURCE;
}

bool tests_fit_together(const struct test *a, const struct test *b)
{
    return a->kernel.items == b->kernel.items && a->kernel.groups == b->kernel.groups &&
           a->kernel.subgroup_size == b->kernel.subgroup_size && a->kernel.is_strict == b->kernel.is_strict &&
           needs_cl_2(a) == needs_cl_2(b);
}

/* Returns the offset of new bytes. */
static uint32_t reserve(struct trial *trial, size_t size, size_t alignment, int filling)
{
    size_t step = 4;
    while (step < alignment)
        step *= 2;
    size_t end = trial->buffer.length, start = (end + step - 1) / step * step,
           added = start - end + (size + 3) / 4 * 4;
    char *bytes = text_extend(&trial->buffer, added);
    need_memory(bytes);
    memset(bytes, 0, added);
    memset(trial->buffer.data + start, filling, size);
    return (uint32_t)start;
}

static struct spv_shape component_type(struct spv_shape type)
{
    type.lanes = 1;
    return type;
}

/* A value of `type` for each row. */
static struct term *add_column(struct trial *trial, struct spv_shape type, bool is_unpadded, int filling)
{
    const struct kernel *kernel = &trial->kernel;
    uint32_t rows = kernel->items * kernel->groups,
             stride = element_stride(kernel->dialect, type, is_unpadded),
             step = component_stride(kernel->dialect, type);
    uint32_t offset = reserve(trial, (size_t)rows * stride, stride, filling);
    need_memory(
        list_push(trial->inputs, (struct region){offset, rows * stride / step, step, component_type(type)}));
    enum id id = kernel->items == 1 && kernel->dialect == DIALECT_SHADER ? ID_GROUP : ID_GLOBAL;
    struct term place =
        *term_memory(&trial->arena, SPACE_GLOBAL, type, offset, rows > 1 ? term_id(&trial->arena, id) : NULL);
    place.is_unpadded = is_unpadded;
    return term_new(&trial->arena, place);
}

static uint32_t offset_in(const struct trial *trial, const struct term *column, uint32_t row, unsigned lane)
{
    enum dialect dialect = trial->kernel.dialect;
    return column->number + row * element_stride(dialect, column->type, column->is_unpadded) +
           lane * component_stride(dialect, column->type);
}

static const struct term *add_operand(struct trial *trial, const struct rows *rows,
                                      const struct term *operand, bool is_unpadded)
{
    struct term *column = add_column(trial, operand->type, is_unpadded, 0);
    column->name = (char)('a' + operand->number);
    for (uint32_t row = 0; row < trial->kernel.items * trial->kernel.groups; row++) {
        for (unsigned lane = 0; lane < operand->type.lanes; lane++) {
            unsigned place = lane;
            const struct sample *sample = sample_at(rows, trial->window.first_row + row, &place);
            memcpy(trial->buffer.data + offset_in(trial, column, row, lane),
                   &sample->operands[operand->number][place], operand->type.bits / 8u);
        }
    }
    return column;
}

static void add_formula(struct trial *trial, uint32_t index, struct actions *body)
{
    const struct term *formula = trial->tests[index]->formula;
    struct rows *rows = &trial->rows[index];
    *rows = sample_rows(&trial->arena, trial->tests[index]);
    if (!rows->count)
        return;
    uint32_t flags = formula->kind == TERM_CALL ? formula->call.instruction->flags : 0;
    const struct term *result =
        add_column(trial, formula->type, flags & STORES && flags & UNPADDED, UNWRITTEN);
    for (uint32_t row = 0; row < trial->kernel.items * trial->kernel.groups; row++) {
        for (unsigned lane = 0; lane < formula->type.lanes; lane++) {
            unsigned place = lane;
            uint32_t own_row = trial->window.first_row + row;
            const struct sample *sample = sample_at(rows, own_row, &place);
            need_memory(list_push(trial->checks,
                                  (struct check){&sample->answers[place], offset_in(trial, result, row, lane),
                                                 index, (uint16_t)own_row, (uint8_t)lane,
                                                 (uint8_t)sample->oddity, component_type(formula->type)}));
        }
    }
    for (unsigned i = 0; i < OPERAND_LIMIT; i++)
        if (rows->operands.terms[i])
            formula = term_replace(
                &trial->arena, formula, rows->operands.terms[i],
                add_operand(trial, rows, rows->operands.terms[i], flags & LOADS && flags & UNPADDED));
    actions_assign(&trial->arena, body, result, formula);
}

static const struct term *moved_term(struct arena *arena, const struct term *term, uint32_t base)
{
    if (!term)
        return NULL;
    struct term copy = *term;
    copy.number += term->kind == TERM_MEMORY && term->space == SPACE_GLOBAL ? base : 0;
    for (unsigned i = 0; i < term->count; i++)
        copy.args[i] = moved_term(arena, term->args[i], base);
    return term_new(arena, copy);
}

/* Adds copies whose part of the buffer starts at `base`. Returns the start of the list. */
static const struct action *add_moved(struct arena *arena, struct actions *list, const struct action *actions,
                                      uint32_t base)
{
    for (const struct action *action = actions; action; action = action->next)
        actions_add(arena, list,
                    (struct action){action->kind, action->number, moved_term(arena, action->target, base),
                                    moved_term(arena, action->value, base),
                                    add_moved(arena, &(struct actions){0}, action->body, base),
                                    add_moved(arena, &(struct actions){0}, action->otherwise, base), NULL});
    return list->first;
}

static void add_program(struct trial *trial, uint32_t index, struct actions *body)
{
    const struct test *test = trial->tests[index];
    struct cells cells = interpret(&trial->arena, &test->kernel, test->input);
    if (!cells.count)
        return;
    uint32_t base = reserve(trial, test->input.length, sizeof(uint64_t), 0);
    memcpy(trial->buffer.data + base, test->input.start, test->input.length);
    add_moved(&trial->arena, body, test->kernel.body, base);
    trial->kernel.function = add_moved(&trial->arena, &(struct actions){0}, test->kernel.function, base);
    for (const struct cell *cell = cells.items; cell < cells.items + cells.count; cell++)
        need_memory(list_push(trial->inputs, (struct region){base + cell->offset, 1, 0, cell->type}) &&
                    list_push(trial->checks,
                              (struct check){&cell->answer, base + cell->offset, index, .type = cell->type}));
}

void trial_make(struct trial *trial, const struct abilities *abilities, const struct test *const *tests,
                size_t count, struct window window)
{
    *trial = (struct trial){.tests = tests,
                            .count = count,
                            .window = window,
                            .kernel = tests[0]->kernel,
                            .options = needs_cl_2(tests[0]) ? abilities->cl_2 : ""};
    trial->rows = make(&trial->arena, count, sizeof(*trial->rows));
    if (window.items) {
        trial->kernel.items = window.items;
        trial->kernel.groups = window.groups;
    }
    struct actions body = {0};
    for (uint32_t i = 0; i < count; i++)
        (tests[i]->formula ? add_formula : add_program)(trial, i, &body);
    trial->kernel.body = body.first;
    if (abilities->dialect == DIALECT_SOURCE)
        print_source(&trial->listing, &trial->kernel);
    else
        trial->spirv_minor = print_spirv(&trial->listing, &trial->kernel);
    need_memory(!trial->listing.failed);
}

void trial_free(struct trial *trial)
{
    arena_free(&trial->arena);
    text_free(&trial->buffer);
    text_free(&trial->listing);
    list_free(trial->inputs);
    list_free(trial->checks);
}
