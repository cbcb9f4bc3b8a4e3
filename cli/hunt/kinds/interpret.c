#include "cli/hunt/kinds/memory.h"

#include <math.h>
#include <string.h>

enum {
    STEP_LIMIT = 4000
};

// NOLINTBEGIN(bugprone-macro-parentheses): `item` is a name being declared
#define for_each_item(item, mask)             \
    for (uint64_t item##_rest = (mask), item; \
         item##_rest && (item = (uint64_t)__builtin_ctzll(item##_rest), 1); item##_rest &= item##_rest - 1)
// NOLINTEND(bugprone-macro-parentheses)

struct lanes {
    struct answer of[ITEM_LIMIT];
};

struct frame {
    struct lanes variables[VARIABLE_COUNT], private_words[PRIVATE_WORDS];
    uint64_t broke, continued;
};

struct machine {
    const struct kernel *kernel;
    struct memory global, local;
    struct frame *frame;
    unsigned group, subgroup_size, steps;
    uint64_t all;
    /* Work-items that parted at a continue or a return need not meet again. */
    bool has_parted_in_loop, has_parted;
    bool is_ill_defined;
};

static void evaluate(struct machine *m, const struct term *term, uint64_t active, struct lanes *result);
static uint64_t run(struct machine *m, const struct action *actions, uint64_t active);

struct answer identity_of(enum combiner combiner, struct spv_shape type)
{
    uint64_t ones = spv_low_bits(UINT64_MAX, type.bits), top = type.is_signed ? ones - (ones >> 1) : 0;
    if (type.kind == SPV_FLOAT && combiner != COMBINE_ADD)
        return exactly(float_bits(combiner == COMBINE_MIN ? INFINITY : -INFINITY, type.bits));
    return exactly(combiner == COMBINE_MIN   ? ones ^ top
                   : combiner == COMBINE_MAX ? top
                   : combiner == COMBINE_AND ? ones
                                             : 0);
}

struct answer combine(enum combiner combiner, enum dialect dialect, struct spv_shape type, struct answer a,
                      struct answer b)
{
    static const char *const NAMES[][3] = {{"IAdd", "IAdd", "FAdd"},
                                           {"OpenCL.u_min", "OpenCL.s_min", "OpenCL.fmin"},
                                           {"OpenCL.u_max", "OpenCL.s_max", "OpenCL.fmax"},
                                           {"BitwiseAnd", "BitwiseAnd"},
                                           {"BitwiseOr", "BitwiseOr"},
                                           {"BitwiseXor", "BitwiseXor"}};
    static const struct instruction *found[COUNT_OF(NAMES)][3];
    unsigned sort = type.kind == SPV_FLOAT ? 2 : type.is_signed;
    if (!found[combiner][sort])
        found[combiner][sort] = instruction_named(NAMES[combiner][sort], 0);
    struct answer result;
    compute(
        &(struct call){found[combiner][sort], dialect, .result = type, .operands = {type, type}, .count = 2},
        (const struct answer *[]){&a, &b}, &result, 1);
    return result;
}

/* Never NULL: a bad access marks the program, and goes nowhere. */
static struct answer *reach(struct machine *m, const struct term *place, uint64_t index, enum access access,
                            uint64_t item)
{
    static struct answer nowhere;
    struct answer *found;
    if (place->kind == TERM_VARIABLE)
        found = &m->frame->variables[place->number].of[item];
    else if (place->space == SPACE_WILD)
        found = NULL;
    else if (place->space == SPACE_PRIVATE)
        found = index < PRIVATE_WORDS ? &m->frame->private_words[index].of[item] : NULL;
    else
        found = memory_use(place->space == SPACE_GLOBAL ? &m->global : &m->local,
                           place->number + index * element_stride(m->kernel->dialect, place->type, false),
                           place->type, access, m->group, (unsigned)item);
    m->is_ill_defined |= !found;
    return found ? found : &nowhere;
}

static void evaluate_index(struct machine *m, const struct term *place, uint64_t active, struct lanes *index)
{
    if (place->count)
        evaluate(m, place->args[0], active, index);
    else
        memset(index, 0, sizeof(*index));
}

static void meet(struct machine *m, uint64_t active)
{
    m->is_ill_defined |= active != m->all || m->has_parted || m->has_parted_in_loop;
}

static uint64_t id_of(const struct machine *m, enum id id, uint64_t item)
{
    uint64_t items = m->kernel->items, size = m->subgroup_size, left = items - item / size * size;
    const uint64_t IDS[ID_COUNT] = {
        m->group * items + item,  item, m->group, item % size, item % size == 0, left < size ? left : size,
        (items + size - 1) / size};
    return IDS[id];
}

static struct answer group_result(struct machine *m, const struct term *term, const struct lanes *args,
                                  uint64_t item)
{
    uint64_t size = term->is_in_subgroup ? m->subgroup_size : ITEM_LIMIT, first = item / size * size;
    uint64_t end = first + size < m->kernel->items ? first + size : m->kernel->items, yes = 0;
    const struct answer *values = args[0].of;
    if (term->form == GROUP_BROADCAST || term->form == GROUP_SHUFFLE) {
        uint64_t source = first + args[1].of[item].bits;
        bool is_uneven = term->form == GROUP_BROADCAST && args[1].of[item].bits != args[1].of[first].bits;
        return source < end && !is_uneven ? values[source] : undefined();
    }
    if (term->form >= GROUP_ALL) {
        for (uint64_t i = first; i < end; i++)
            yes += values[i].bits != 0;
        return exactly(term->form == GROUP_ALL ? yes == end - first : yes > 0);
    }
    end = term->form == GROUP_REDUCE ? end : item + (term->form == GROUP_INCLUSIVE);
    struct answer sum = end > first ? values[first] : identity_of(term->combiner, term->type);
    for (uint64_t i = first + 1; i < end; i++)
        sum = combine(term->combiner, m->kernel->dialect, term->type, sum, values[i]);
    return sum;
}

static void run_atomic(struct machine *m, const struct term *term, uint64_t active, struct lanes *old)
{
    struct lanes args[3];
    evaluate_index(m, term->args[0], active, &args[0]);
    for (unsigned i = 1; i < term->count; i++)
        evaluate(m, term->args[i], active, &args[i]);
    enum combiner combiner = term->combiner;
    bool subtracts = combiner == COMBINE_SUB || combiner == COMBINE_DEC;
    enum combiner sort = combiner >= COMBINE_SUB ? COMBINE_ADD : combiner;
    /* The old value, and the last one after exchanges, depend on the order. */
    enum access access = old || combiner >= COMBINE_EXCHANGE ? ACCESS_WRITE : ACCESS_ATOMIC + sort;
    for_each_item(item, active)
    {
        struct answer *cell = reach(m, term->args[0], args[0].of[item].bits, access, item), before = *cell;
        uint64_t given = term->count > 1 ? args[term->count - 1].of[item].bits : 1;
        if (combiner < COMBINE_EXCHANGE)
            *cell = combine(sort, m->kernel->dialect, term->type, before,
                            exactly(spv_low_bits(subtracts ? -given : given, term->type.bits)));
        else if (combiner == COMBINE_EXCHANGE || before.bits == args[1].of[item].bits)
            *cell = exactly(given);
        m->is_ill_defined |= !is_promised(&before) || !is_promised(cell);
        if (old)
            old->of[item] = before;
    }
}

static void call_function(struct machine *m, const struct lanes *args, uint64_t active, struct lanes *result)
{
    struct frame *caller = m->frame, frame = {0};
    frame.variables[VARIABLE_VARYING] = args[0];
    frame.variables[VARIABLE_UNIFORM] = args[1];
    m->frame = &frame;
    run(m, m->kernel->function, active);
    m->frame = caller;
    *result = frame.variables[VARIABLE_VARYING];
}

static void evaluate(struct machine *m, const struct term *term, uint64_t active, struct lanes *result)
{
    struct lanes args[3];
    if (term->kind == TERM_MEMORY || term->kind == TERM_VARIABLE)
        evaluate_index(m, term, active, &args[0]);
    else if (term->kind != TERM_ATOMIC)
        for (unsigned i = 0; i < term->count; i++)
            evaluate(m, term->args[i], active, &args[i]);
    if (term->kind == TERM_GROUP)
        meet(m, active);
    if (m->is_ill_defined) {
        memset(result, 0, sizeof(*result));
    } else if (term->kind == TERM_ATOMIC) {
        run_atomic(m, term, active, result);
    } else if (term->kind == TERM_FUNCTION) {
        call_function(m, args, active, result);
    } else {
        for_each_item(item, active)
        {
            struct answer *answer = &result->of[item];
            if (term->kind == TERM_CALL)
                compute(&term->call,
                        (const struct answer *[]){&args[0].of[item], &args[1].of[item], &args[2].of[item]},
                        answer, 1);
            else if (term->kind == TERM_GROUP)
                *answer = group_result(m, term, args, item);
            else if (term->kind == TERM_CONSTANT || term->kind == TERM_ID)
                *answer = exactly(term->kind == TERM_ID ? id_of(m, term->number, item) : term->bits[0]);
            else
                *answer = *reach(m, term, args[0].of[item].bits, ACCESS_READ, item);
            m->is_ill_defined |= !is_promised(answer);
        }
    }
}

static void run_assignment(struct machine *m, const struct action *action, uint64_t active)
{
    struct lanes value, index;
    if (!action->target && action->value->kind == TERM_ATOMIC)
        run_atomic(m, action->value, active, NULL);
    else
        evaluate(m, action->value, active, &value);
    if (!action->target)
        return;
    evaluate_index(m, action->target, active, &index);
    for_each_item(item, active) * reach(m, action->target, index.of[item].bits, ACCESS_WRITE, item) =
        value.of[item];
}

static uint64_t run_loop(struct machine *m, const struct action *action, uint64_t active)
{
    struct frame *frame = m->frame;
    struct lanes limit;
    evaluate(m, action->value, active, &limit);
    uint64_t outer_broke = frame->broke, outer_continued = frame->continued, done = 0;
    bool had_parted = m->has_parted_in_loop;
    for (uint64_t turn = 0; active && !m->is_ill_defined; turn++) {
        for_each_item(item, active)
        {
            frame->variables[VARIABLE_COUNTER + action->number].of[item] = exactly(turn);
            done |= (uint64_t)(turn >= limit.of[item].bits) << item;
        }
        frame->broke = frame->continued = 0;
        m->is_ill_defined |= ++m->steps > STEP_LIMIT;
        active = run(m, action->body, active & ~done);
        active |= frame->continued;
        done |= frame->broke;
    }
    frame->broke = outer_broke;
    frame->continued = outer_continued;
    m->has_parted_in_loop = had_parted;
    return done;
}

/* Returns the work-items that reach the end. */
static uint64_t run(struct machine *m, const struct action *actions, uint64_t active)
{
    for (const struct action *action = actions; action && active && !m->is_ill_defined;
         action = action->next) {
        struct lanes condition;
        uint64_t taken = 0;
        switch (action->kind) {
        case DO_ASSIGN:
            run_assignment(m, action, active);
            break;
        case DO_IF:
            evaluate(m, action->value, active, &condition);
            for_each_item(item, active) taken |= condition.of[item].bits << item;
            active = run(m, action->otherwise, active & ~taken);
            active |= run(m, action->body, taken);
            break;
        case DO_LOOP:
            active = run_loop(m, action, active);
            break;
        case DO_BARRIER:
            meet(m, active);
            m->local.epoch += action->number & FENCE_LOCAL;
            m->global.epoch += action->number & FENCE_GLOBAL;
            break;
        default:
            m->frame->broke |= action->kind == DO_BREAK ? active : 0;
            m->frame->continued |= action->kind == DO_CONTINUE ? active : 0;
            m->has_parted_in_loop |= action->kind == DO_CONTINUE && active != m->all;
            m->has_parted |= action->kind == DO_RETURN && active != m->all;
            return 0;
        }
    }
    return active;
}

static bool has_stray_jump(const struct action *actions)
{
    for (const struct action *action = actions; action; action = action->next)
        if (action->kind == DO_BREAK || action->kind == DO_CONTINUE ||
            (action->kind == DO_IF && (has_stray_jump(action->body) || has_stray_jump(action->otherwise))))
            return true;
    return false;
}

static struct cells run_kernel(struct arena *arena, const struct kernel *kernel, struct span input,
                               unsigned subgroup_size)
{
    AUTO_ARENA struct arena scratch = {0};
    struct machine m = {kernel, memory_open(&scratch, (uint32_t)input.length, input.start),
                        .subgroup_size = subgroup_size, .all = spv_low_bits(UINT64_MAX, kernel->items)};
    for (; m.group < kernel->groups; m.group++, m.global.epoch++) {
        m.local = memory_open(&scratch, ITEM_LIMIT * 4, NULL);
        m.frame = make(&scratch, 1, sizeof(*m.frame));
        m.has_parted = false;
        run(&m, kernel->body, m.all);
    }
    return m.is_ill_defined ? (struct cells){0} : memory_cells(arena, &m.global);
}

struct cells interpret(struct arena *arena, const struct kernel *kernel, struct span input)
{
    static const unsigned OTHER_SIZES[] = {1, 3, 4, 8, 16, 32};
    if (has_stray_jump(kernel->body) || has_stray_jump(kernel->function) ||
        (!kernel->function && kernel_usage(kernel).calls_function))
        return (struct cells){0};
    struct cells cells = run_kernel(arena, kernel, input, ITEM_LIMIT);
    for (size_t i = 0;
         i < COUNT_OF(OTHER_SIZES) && cells.count && kernel_usage(kernel).features & SPV_FEATURE_SUBGROUPS;
         i++) {
        AUTO_ARENA struct arena scratch = {0};
        struct cells other = run_kernel(&scratch, kernel, input, OTHER_SIZES[i]);
        /* Which cells of a table are read depends on the size, and so does how they are cut into values. */
        for (size_t a = 0, b = 0; other.count && a < cells.count; a++) {
            while (b + 1 < other.count && other.items[b].offset < cells.items[a].offset)
                b++;
            const struct cell *own = &cells.items[a], *its = &other.items[b];
            if (own->offset == its->offset && own->type.bits == its->type.bits &&
                own->answer.bits != its->answer.bits)
                other.count = 0;
        }
        cells.count = other.count ? cells.count : 0;
    }
    return cells;
}
