/* PoCL adds barriers of its own, and copies the code after a barrier once for each edge that leaves the part
 * which the barrier dominates. It then lets one work-item choose the next barrier for all. That is wrong
 * wherever work-items can reach different barriers, or different copies of one. */
#include "patches/barriers/shapes.h"

#include "patches/barriers/paths.h"

struct place {
    uint32_t loop;      /* the header of the last loop that was found to hold this step */
    uint32_t stop;      /* the nearest stop that dominates it, which may be itself; else 0 */
    bool seems_uniform; /* to PoCL */
    bool is_stop;       /* a barrier, or the header of a loop that PoCL gives one */
    bool is_on_trunk;   /* under no branch but loops' tests and guards */
    bool leaves_loop;
    bool is_proved_uniform;
};

struct judge {
    const struct paths *p;
    const struct step *steps;
    struct place *places;
    uint32_t *members; /* of the loop at hand */
    int64_t *budget;
    struct shapes shapes;
};

struct loop {
    uint32_t size, exits, varying_exits;
    bool has_barrier;
    bool has_quiet_round; /* one that meets no barrier */
};

static bool dominates(struct judge *j, uint32_t upper, uint32_t lower)
{
    while (j->p->depth[lower] > j->p->depth[upper] && --*j->budget >= 0)
        lower = j->p->dominator[lower];
    return lower == upper;
}

static void add_member(struct judge *j, struct loop *loop, uint32_t header, uint32_t step)
{
    if (j->places[step].loop != header) {
        j->places[step].loop = header;
        j->members[loop->size++] = step;
    }
}

static bool always_meets(struct judge *j, uint32_t header, uint32_t latch)
{
    while (latch != header && !j->steps[latch].meeting && --*j->budget >= 0)
        latch = j->p->dominator[latch];
    return latch != header;
}

/* Its size is 0 if `header` starts none. */
static struct loop find_loop(struct judge *j, uint32_t header)
{
    struct loop loop = {0};
    for_each_edge(source, j->p->previous, header)
    {
        if (j->steps[*source].rank < j->steps[header].rank)
            continue;
        /* PoCL recurses without end on a cycle that has two ways in. */
        if (!dominates(j, header, *source)) {
            j->shapes.is_tangled |= j->shapes.has_barrier;
            continue;
        }
        loop.has_quiet_round |= !always_meets(j, header, *source);
        add_member(j, &loop, header, header);
        add_member(j, &loop, header, *source);
    }
    for (uint32_t i = 1; i < loop.size; i++)
        for_each_edge(source, j->p->previous, j->members[i]) add_member(j, &loop, header, *source);
    for (uint32_t i = 0; i < loop.size; i++) {
        const struct step *step = &j->steps[j->members[i]];
        loop.has_barrier |= step->meeting != MEETS_NOBODY;
        *j->budget -= edge_count(&j->p->next, j->members[i]);
        for_each_edge(target, j->p->next, j->members[i])
        {
            j->places[j->members[i]].leaves_loop |= j->places[*target].loop != header;
            loop.exits += j->places[*target].loop != header;
            loop.varying_exits += j->places[*target].loop != header && step->varies;
        }
    }
    return loop;
}

/* PoCL takes a block as uniform if one uniform branch leads to it, whatever else does. */
static void pass_on_uniformity(struct judge *j, uint32_t step, bool starts_loop)
{
    j->places[j->p->post_dominator[step]].seems_uniform = true;
    /* The optimiser may prove that a loop is entered, and so move its test to the end. */
    if (!j->steps[step].varies || starts_loop)
        for_each_edge(target, j->p->next, step) j->places[*target].seems_uniform = true;
}

static bool ends_at_once(struct judge *j, uint32_t step)
{
    while (step && edge_count(&j->p->next, step) == 1 && !j->steps[step].works && !j->steps[step].meeting &&
           --*j->budget >= 0)
        step = j->p->next.targets[j->p->next.starts[step]];
    return !step;
}

/* The first step from this one on that is `end`, or has a barrier, a branch or a join. */
static uint32_t run_from(struct judge *j, uint32_t step, uint32_t end)
{
    while (step != end && edge_count(&j->p->next, step) == 1 && edge_count(&j->p->previous, step) == 1 &&
           !j->steps[step].meeting && --*j->budget >= 0)
        step = j->p->next.targets[j->p->next.starts[step]];
    return step;
}

/* An optimiser makes `if (test) do ... while (test)` of a `for` loop, as PoCL's own does. */
static bool only_skips_loop(struct judge *j, uint32_t branch)
{
    uint32_t join = j->p->post_dominator[branch], skips = 0, loops = 0;
    for_each_edge(target, j->p->next, branch)
    {
        uint32_t header = run_from(j, *target, join);
        skips += header == join;
        for_each_edge(latch, j->p->previous,
                      header) if (header != join && j->steps[*latch].rank >= j->steps[header].rank)
            for_each_edge(exit, j->p->next, *latch) loops +=
            *exit != header && run_from(j, *exit, join) == join;
    }
    return skips == 1 && loops == 1;
}

static void extend_trunk(struct judge *j, uint32_t step)
{
    bool goes_on =
        j->places[step].leaves_loop || (edge_count(&j->p->next, step) == 2 && only_skips_loop(j, step));
    for_each_edge(target, j->p->next, step) goes_on |=
        edge_count(&j->p->next, step) == 2 && ends_at_once(j, *target);
    for_each_edge(target, j->p->next, step) j->places[*target].is_on_trunk |= goes_on;
    j->places[j->p->post_dominator[step]].is_on_trunk = true;
}

/* Returns whether there are any. */
static bool find_stops(struct judge *j)
{
    bool has_stop = false;
    j->places[j->p->order[j->p->reached > 1]] = (struct place){.seems_uniform = true, .is_on_trunk = true};
    for (uint32_t rank = 1; rank < j->p->reached && *j->budget >= 0; rank++) {
        uint32_t step = j->p->order[rank];
        struct place *place = &j->places[step];
        struct loop loop = find_loop(j, step);
        if (place->seems_uniform)
            pass_on_uniformity(j, step, loop.size);
        if (place->is_on_trunk)
            extend_trunk(j, step);
        bool gets_barrier = loop.exits && !loop.has_barrier && !loop.varying_exits && place->seems_uniform;
        place->is_stop = gets_barrier || j->steps[step].meeting;
        place->stop = place->is_stop ? step : j->places[j->p->dominator[step]].stop;
        has_stop |= place->is_stop;
        j->shapes.has_steered_barrier |= loop.has_barrier;
        j->shapes.has_divergent_barrier_loop |= loop.has_barrier && j->steps[step].divergence;
        j->shapes.has_uneven_loop |=
            loop.has_barrier && loop.has_quiet_round && loop.exits && loop.varying_exits == loop.exits;
        j->shapes.is_tangled |= (loop.has_barrier && loop.exits != 1) ||
                                (j->steps[step].meeting && !place->is_on_trunk) ||
                                (place->is_stop && j->steps[step].divergence == SPV_DIVERGENT);
    }
    return has_stop;
}

static bool is_under(struct judge *j, uint32_t stop, uint32_t step)
{
    uint32_t above = j->places[step].stop;
    while (j->steps[above].rank > j->steps[stop].rank && --*j->budget >= 0)
        above = j->places[j->p->dominator[above]].stop;
    return above == stop;
}

/* PoCL does join the sides of a lone branch that ends the kernel. */
static bool is_last_branch(struct judge *j, uint32_t stop, uint32_t branch)
{
    for_each_edge(
        target, j->p->next,
        branch) for (uint32_t step = *target; step;
                     step = j->p->next.targets[j->p->next.starts[step]]) if (--*j->budget < 0 ||
                                                                             edge_count(&j->p->next, step) !=
                                                                                 1 ||
                                                                             j->steps[step].meeting ||
                                                                             (j->steps[step].works &&
                                                                              !is_under(j, stop,
                                                                                        step))) return false;
    return true;
}

/* Its sides must join for good before they leave the part that the last stop dominates. A join with only
 * plain code after it does not count, as the optimiser may move that code away. */
static void judge_branch(struct judge *j, uint32_t branch)
{
    uint32_t stop = j->places[branch].stop, step = branch;
    do
        step = j->p->post_dominator[step];
    while (step && is_under(j, stop, step) && !j->places[step].is_stop && !j->steps[step].diverges &&
           --*j->budget >= 0);
    if (!step || is_under(j, stop, step))
        return;
    if (dominates(j, step, stop))
        j->shapes.has_open_loop = true;
    else
        j->shapes.is_tangled |= !is_last_branch(j, stop, branch);
}

/* All work-items reach a barrier, and so all that lies on every way to it or from it. */
static void prove_uniform_around(struct judge *j, uint32_t barrier)
{
    const uint32_t *trees[] = {j->p->dominator, j->p->post_dominator};
    for (size_t i = 0; i < COUNT_OF(trees); i++)
        for (uint32_t step = trees[i][barrier];
             step && j->steps[step].meeting != MEETS_GROUP && --*j->budget >= 0; step = trees[i][step])
            j->places[step].is_proved_uniform |= !j->places[step].loop;
}

static void judge_meetings(struct judge *j)
{
    uint32_t unsteered = 0, count = 0;
    for (uint32_t step = j->p->order[j->p->reached > 1]; step; step = j->p->post_dominator[step])
        unsteered += j->steps[step].meeting != MEETS_NOBODY;
    for (uint32_t rank = 1; rank < j->p->reached; rank++)
        if (j->steps[j->p->order[rank]].meeting == MEETS_GROUP)
            prove_uniform_around(j, j->p->order[rank]);
    for (uint32_t rank = 1; rank < j->p->reached; rank++) {
        const struct step *step = &j->steps[j->p->order[rank]];
        count += step->meeting != MEETS_NOBODY;
        j->shapes.has_divergent_subgroup_call |= step->meeting == MEETS_SUBGROUP && step->divergence &&
                                                 !j->places[j->p->order[rank]].is_proved_uniform;
    }
    j->shapes.has_steered_barrier |= count != unsteered;
}

static void judge_kernel(struct judge *j)
{
    list_for_each (step, j->p->steps)
        j->shapes.has_barrier |= step->is_reached && step->meeting;
    bool has_stop = find_stops(j);
    for (uint32_t rank = 1; has_stop && rank < j->p->reached; rank++) {
        uint32_t step = j->p->order[rank];
        /* PoCL keeps one copy of a loop's counter for the whole group. */
        j->shapes.is_tangled |= !j->steps[step].can_finish || j->steps[step].reads_counter;
        if (j->steps[step].diverges && j->places[step].stop && !j->shapes.is_tangled)
            judge_branch(j, step);
    }
    judge_meetings(j);
}

bool shape_finder_start(struct shape_finder *finder, struct spv_builder *b)
{
    *finder = (struct shape_finder){b, spv_analyse_work_group(b), SHAPES_WORK_LIMIT,
                                    module_meets(b, MEETS_SUBGROUP)};
    return finder->uniformity;
}

struct shapes shapes_of(struct shape_finder *finder, spv_id kernel)
{
    struct paths paths;
    struct judge j = {.p = &paths, .budget = &finder->budget};
    bool is_made = paths_make(&paths, finder->b, finder->uniformity, kernel, &finder->budget);
    if (is_made) {
        j.steps = paths.steps.items;
        j.places = spv_alloc(&paths.memory, paths.steps.count, sizeof(*j.places));
        j.members = spv_alloc(&paths.memory, paths.steps.count, sizeof(*j.members));
        if (j.members)
            judge_kernel(&j);
        else
            spv_fail_memory(finder->b);
    }
    paths_free(&paths);
    if (is_made && finder->budget >= 0)
        return j.shapes;
    return (struct shapes){.has_barrier = true,
                           .has_steered_barrier = true,
                           .has_divergent_barrier_loop = true,
                           .is_tangled = true,
                           .has_divergent_subgroup_call = finder->has_subgroup_calls};
}

bool function_can_return(struct shape_finder *finder, spv_id function)
{
    struct paths paths;
    bool can_return = !paths_make(&paths, finder->b, finder->uniformity, function, &finder->budget) ||
                      paths.reached == 1 || paths.steps.items[paths.order[1]].can_finish;
    paths_free(&paths);
    return can_return;
}
