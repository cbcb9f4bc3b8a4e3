/* The statements of a random program. */
#include "cli/hunt/kinds/author.h"
#include "cli/hunt/kinds/dealers.h"

enum {
    MAX_DEPTH = 3,
    NEVER = 0x12345677,
};

static const struct action *random_block(struct author *author, struct context context);

const struct term *global_word(struct author *author, uint32_t column, uint32_t word,
                               const struct term *index)
{
    return term_memory(author->arena, SPACE_GLOBAL, WORD,
                       4 * (column * author->items * author->groups + word), index);
}

const struct term *own_index(struct author *author)
{
    return term_id(author->arena, author->groups > 1 ? ID_GLOBAL : ID_LOCAL);
}

static const struct term *random_variable(struct author *author)
{
    return term_variable(author->arena, VARIABLE_VARYING + random_below(author->random, VARIABLE_UNIFORM));
}

static void add_update(struct author *author, struct actions *list, const struct term *target,
                       const struct term *value)
{
    unsigned choice = random_below(author->random, 3);
    actions_assign(author->arena, list, target,
                   choice ? author_apply(author, choice == 1 ? "IAdd" : "BitwiseXor", target, value) : value);
}

static void add_barrier(struct author *author, struct actions *list, uint32_t fence)
{
    actions_add(author->arena, list,
                (struct action){.kind = DO_BARRIER,
                                .number = one_in(author->random, 5) ? FENCE_LOCAL | FENCE_GLOBAL : fence});
}

static const struct term *random_neighbour(struct author *author, const struct context *context)
{
    const struct term *id = term_id(author->arena, ID_LOCAL), *items = author_number(author, author->items);
    unsigned choice = random_below(author->random, 3);
    if (!choice)
        return author_apply(author, "ISub", author_number(author, author->items - 1), id);
    return author_apply(author, "UMod",
                        choice == 1 ? author_apply(author, "IAdd", id, author_number(author, 1))
                                    : random_word(author, context, false, 1),
                        items);
}

/* Each work-item writes its own word, and after a barrier reads another's. */
static void add_exchange(struct author *author, const struct context *context, struct actions *list)
{
    struct arena *arena = author->arena;
    bool is_local = has_trait(author, TRAIT_LOCAL) && !one_in(author->random, 5);
    enum space space = has_trait(author, TRAIT_GENERIC) ? SPACE_GENERIC : SPACE_LOCAL;
    const struct term *id = term_id(arena, ID_LOCAL), *other = random_neighbour(author, context);
    if (!is_local && author->groups > 1)
        other = author_apply(author, "IAdd", author_apply(author, "ISub", own_index(author), id), other);
    actions_assign(arena, list,
                   is_local ? term_memory(arena, space, WORD, 0, id)
                            : global_word(author, 1, 0, own_index(author)),
                   random_word(author, context, false, 1));
    add_barrier(author, list, is_local ? FENCE_LOCAL : FENCE_GLOBAL);
    add_update(author, list, random_variable(author),
               is_local ? term_memory(arena, space, WORD, 0, other) : global_word(author, 1, 0, other));
    add_barrier(author, list, is_local ? FENCE_LOCAL : FENCE_GLOBAL);
}

static const struct term *group_call(struct author *author, enum group_form form, enum combiner combiner,
                                     bool is_in_subgroup, const struct term *value)
{
    const struct term *source = author_number(author, random_below(author->random, author->items));
    return term_new(author->arena, (struct term){TERM_GROUP,
                                                 WORD,
                                                 {value, source},
                                                 form == GROUP_BROADCAST ? 2 : 1,
                                                 .form = form,
                                                 .combiner = combiner,
                                                 .is_in_subgroup = is_in_subgroup});
}

/* Only in ways whose outcome no subgroup size changes. */
static void add_subgroup_use(struct author *author, const struct context *context, struct actions *list)
{
    struct arena *arena = author->arena;
    enum dialect dialect = author->abilities->dialect;
    enum combiner combiner = random_below(author->random, COMBINE_AND);
    const struct term *value = random_word(author, context, false, 1),
                      *s = term_variable(arena, VARIABLE_SUBGROUP);
    unsigned choice = random_below(author->random, dialect == DIALECT_SHADER ? 3 : 5);
    if (choice >= 3) {
        add_subgroup_count(arena, dialect, list, global_word(author, 2, UNIFORMS + COMBINE_ADD, NULL),
                           ID_SUBGROUP_SIZE + choice - 3);
    } else if (choice) {
        actions_assign(arena, list, s, group_call(author, GROUP_REDUCE, combiner, true, value));
        add_for_leader(arena, dialect, list,
                       term_atomic(arena, combiner, global_word(author, 2, UNIFORMS + combiner, NULL), s));
    } else {
        actions_assign(arena, list, s, group_call(author, GROUP_INCLUSIVE, COMBINE_ADD, true, value));
        const struct term *before = group_call(author, GROUP_EXCLUSIVE, COMBINE_ADD, true, value);
        add_update(author, list, random_variable(author), author_apply(author, "ISub", s, before));
    }
}

static void add_jump(struct author *author, const struct context *context, struct actions *list,
                     enum action_kind kind)
{
    bool may_part = kind == DO_RETURN ? !has_trait(author, TRAIT_BARRIER) : context->may_jump_apart;
    const struct term *condition = random_condition(author, context, !may_part);
    /* A return that no work-item takes may stand anywhere. */
    if (kind == DO_RETURN && !one_in(author->random, 4))
        condition = author_apply(
            author, "IEqual",
            author_apply(author, "IAdd", random_variable(author), term_id(author->arena, ID_LOCAL)),
            author_number(author, NEVER));
    else if (!may_part && !context->is_uniform)
        return;
    struct actions body = {0};
    actions_add(author->arena, &body, (struct action){.kind = kind});
    actions_add(author->arena, list, (struct action){.kind = DO_IF, .value = condition, .body = body.first});
}

static void add_structure(struct author *author, const struct context *context, struct actions *list,
                          bool is_loop)
{
    struct context inner = *context;
    inner.is_uniform &= one_in(author->random, 2);
    inner.depth++;
    struct action action = {.kind = is_loop ? DO_LOOP : DO_IF, .number = context->loops};
    if (is_loop) {
        action.value = author_apply(author, "UMod", random_word(author, context, inner.is_uniform, 1),
                                    author_number(author, 5));
        inner.uniform_loops += inner.is_uniform;
        inner.loops++;
        inner.may_jump_apart = !inner.is_uniform;
    } else {
        action.value = random_condition(author, context, inner.is_uniform);
    }
    action.body = random_block(author, inner);
    action.otherwise = !is_loop && one_in(author->random, 3) ? random_block(author, inner) : NULL;
    actions_add(author->arena, list, action);
}

/* A compiler must not make the load before it knows that the branch is taken. */
static void add_guarded_load(struct author *author, const struct context *context, struct actions *list)
{
    bool is_uniform = !one_in(author->random, 4);
    const struct term *address = author_apply(author, "IMul", random_word(author, context, is_uniform, 1),
                                              author_number(author, sizeof(uint32_t)));
    const struct term *condition = author_apply(author, "IEqual", random_word(author, context, is_uniform, 0),
                                                author_number(author, NEVER));
    struct actions body = {0};
    add_update(author, &body, random_variable(author),
               term_memory(author->arena, SPACE_WILD, WORD, 0, address));
    actions_add(author->arena, list, (struct action){.kind = DO_IF, .value = condition, .body = body.first});
}

/* Small values, which are the commonest, reach the innermost branches. */
static void add_chain(struct author *author, const struct context *context, struct actions *list)
{
    uint32_t length = SHORTEST_CHAIN + random_below(author->random, LONGEST_CHAIN - SHORTEST_CHAIN + 1);
    const struct term *choice = random_variable(author), *target = random_variable(author);
    actions_assign(
        author->arena, list, choice,
        author_apply(author, "UMod", random_word(author, context, false, 1), author_number(author, length)));
    struct actions inner = {0};
    for (uint32_t i = 0; i < length; i++) {
        struct actions body = {0}, outer = {0};
        actions_assign(author->arena, &body, target,
                       author_number(author, (uint32_t)random_next(author->random)));
        actions_add(author->arena, i + 1 < length ? &outer : list,
                    (struct action){.kind = DO_IF,
                                    .value = author_apply(author, "IEqual", choice, author_number(author, i)),
                                    .body = body.first,
                                    .otherwise = inner.first});
        inner = outer;
    }
    /* One is enough, and they are slow to build. */
    author->traits &= ~(1u << TRAIT_CHAIN);
}

static bool suits(const struct author *author, const struct context *context, enum trait trait)
{
    bool needs_all =
        trait == TRAIT_BARRIER || trait == TRAIT_LOCAL || trait == TRAIT_CALL || trait >= TRAIT_WORK_GROUP;
    return has_trait(author, trait) && (context->is_uniform || !needs_all) &&
           !((trait == TRAIT_LOOP || trait == TRAIT_BRANCH) && context->depth >= MAX_DEPTH) &&
           !(trait == TRAIT_BREAK && !context->loops) && !(trait == TRAIT_CALL && author->is_in_function);
}

static void add_plain(struct author *author, const struct context *context, struct actions *list)
{
    bool is_uniform = context->is_uniform && one_in(author->random, 5);
    const struct term *value = random_word(author, context, is_uniform, 2);
    if (is_uniform)
        add_update(author, list,
                   term_variable(author->arena, VARIABLE_UNIFORM + random_below(author->random, 2)), value);
    else
        add_update(author, list,
                   one_in(author->random, 4) ? global_word(author, 0, 0, own_index(author))
                                             : random_variable(author),
                   value);
}

static void add_statement(struct author *author, const struct context *context, struct actions *list,
                          enum trait trait)
{
    struct arena *arena = author->arena;
    enum combiner combiner = random_below(author->random, trait == TRAIT_ATOMIC ? COMBINE_SUB : COMBINE_AND);
    const struct term *value = random_word(author, context, false, 1);
    switch (trait) {
    case TRAIT_BARRIER:
    case TRAIT_LOCAL:
        if (one_in(author->random, 4))
            add_barrier(author, list, FENCE_LOCAL);
        else
            add_exchange(author, context, list);
        break;
    case TRAIT_LOOP:
    case TRAIT_BRANCH:
        add_structure(author, context, list, trait == TRAIT_LOOP);
        break;
    case TRAIT_BREAK:
    case TRAIT_RETURN:
        add_jump(author, context, list,
                 trait == TRAIT_RETURN       ? DO_RETURN
                 : one_in(author->random, 2) ? DO_BREAK
                                             : DO_CONTINUE);
        break;
    case TRAIT_CALL:
        value = term_new(
            arena,
            (struct term){TERM_FUNCTION, WORD, {value, random_word(author, context, true, 1)}, .count = 2});
        actions_assign(arena, list, random_variable(author), value);
        break;
    case TRAIT_PRIVATE:
        actions_assign(arena, list, random_private_place(author, context), value);
        break;
    case TRAIT_WILD:
        add_guarded_load(author, context, list);
        break;
    case TRAIT_CHAIN:
        add_chain(author, context, list);
        break;
    case TRAIT_FLOATS:
        value = random_float(author, context);
        actions_assign(arena, list, term_variable(arena, VARIABLE_FLOAT + random_below(author->random, 2)),
                       value);
        break;
    case TRAIT_ATOMIC:
        actions_assign(
            arena, list, NULL,
            term_atomic(arena, combiner, global_word(author, 2, UNIFORMS + combiner, NULL), value));
        break;
    case TRAIT_WORK_GROUP: {
        enum group_form form = random_below(author->random, GROUP_FORM_COUNT);
        value = group_call(author, form == GROUP_SHUFFLE ? GROUP_REDUCE : form, combiner, false, value);
        add_update(author, list, random_variable(author), value);
        break;
    }
    case TRAIT_SUBGROUP:
        add_subgroup_use(author, context, list);
        break;
    default:
        add_plain(author, context, list);
    }
}

void add_statements(struct author *author, const struct context *context, struct actions *list,
                    unsigned count)
{
    /* Structure is drawn twice as often as the rest. */
    static const enum trait FAVOURITES[] = {TRAIT_BRANCH,  TRAIT_BRANCH, TRAIT_LOOP,
                                            TRAIT_BARRIER, TRAIT_FLOATS, TRAIT_GENERIC};
    for (unsigned i = 0; i < count && (author->statements || !list->first);) {
        unsigned choice = random_below(author->random, TRAIT_COUNT + COUNT_OF(FAVOURITES));
        enum trait trait = choice < TRAIT_COUNT ? choice : FAVOURITES[choice - TRAIT_COUNT];
        /* No statement is about generic pointers, so that trait stands for a plain one. */
        if (trait != TRAIT_GENERIC && (!author->statements || !suits(author, context, trait)))
            continue;
        author->statements -= author->statements > 0;
        add_statement(author, context, list, trait);
        i++;
    }
}

static const struct action *random_block(struct author *author, struct context context)
{
    struct actions list = {0};
    add_statements(author, &context, &list, 1 + random_below(author->random, 3));
    return list.first;
}
