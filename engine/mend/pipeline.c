#include "engine/mend/pipeline.h"

#include "engine/mend/marker.h"

#include <stdio.h>
#include <string.h>

struct pipeline {
    const struct spv_module *module; /* the input, or `latest` */
    struct spv_module latest;
    uint32_t *code;
    size_t size;
    uint32_t features; /* the device's, less the types that a pass has taken out of the module */
    const char *already_done;
    struct job *jobs;
    size_t count;
    bool must_restart;
    bool visits_apart; /* their edits clashed in one walk */
};

static bool is_wanted(const struct pipeline *p, const struct job *job)
{
    return !job->failed && !words_contain(p->already_done, job->patch->name);
}

/* The other patches start again from the input, without this one. */
static void fail_job(struct pipeline *p, struct job *job, const char *problem)
{
    job->failed = true;
    snprintf(job->problem, sizeof(job->problem), "%s", problem);
    p->must_restart = true;
}

static void fail_all(struct pipeline *p, const char *problem)
{
    for (size_t i = 0; i < p->count; i++)
        if (is_wanted(p, &p->jobs[i]))
            fail_job(p, &p->jobs[i], problem);
}

static bool start_stage(struct pipeline *p, struct spv_builder *b)
{
    if (p->must_restart)
        return false;
    spv_builder_init(b, p->module, p->features);
    return true;
}

/* Any stage may turn out to be the last that changes something, so each names all the patches. */
static void write_marker(const struct pipeline *p, struct spv_builder *b)
{
    AUTO_TEXT struct text names = {0};
    text_add(&names, p->already_done + strspn(p->already_done, " "));
    for (size_t i = 0; i < p->count; i++)
        if (is_wanted(p, &p->jobs[i]))
            text_join(&names, " ", p->jobs[i].patch->name);
    if (names.failed)
        spv_fail_memory(b);
    marker_write(b, text_string(&names));
}

/* `culprit` is the job that an error belongs to, if that is known. False after an error that is nobody's. */
static bool finish_stage(struct pipeline *p, struct spv_builder *b, struct job *culprit)
{
    size_t size = 0;
    uint32_t *code = NULL;
    if (spv_changed(b)) {
        write_marker(p, b);
        code = spv_finish(b, &size);
    }
    if (spv_failed(b) && culprit)
        fail_job(p, culprit, b->error);

    if (code) {
        spv_describe_output(b, code, &p->latest);
        free(p->code);
        p->code = code;
        p->size = size;
        p->module = &p->latest;
    }
    return culprit || !spv_failed(b);
}

static bool visits(const struct pass *pass, uint32_t opcode)
{
    for (const uint16_t *wanted = pass->opcodes; *wanted; wanted++)
        if (*wanted == opcode)
            return true;
    return false;
}

static bool has_work(const struct pass *pass, const struct spv_module *module)
{
    bool has_opcode = !pass->opcodes;
    for (const uint16_t *opcode = pass->opcodes; opcode && *opcode; opcode++)
        has_opcode |= spv_has_opcode(module, *opcode);
    return has_opcode && (!pass->applies || pass->applies(module));
}

bool pipeline_may_change(const struct patch *patch, const struct spv_module *module)
{
    return (patch->pass && has_work(patch->pass, module)) ||
           (patch->rules && rules_may_match(patch->rules, module));
}

struct visitor {
    struct job *job;
    void *state;
};

struct walk {
    struct spv_builder *b;
    const struct visitor *visitors, *end;
    struct job *culprit;
};

static void visit(void *context, struct spv_inst inst)
{
    struct walk *walk = context;
    for (const struct visitor *each = walk->visitors; each < walk->end && !walk->culprit; each++) {
        const struct pass *pass = each->job->patch->pass;
        if (visits(pass, spv_opcode(inst)))
            each->job->changed |= pass->visit(walk->b, inst, each->state);
        walk->culprit = spv_failed(walk->b) ? each->job : NULL;
    }
}

/* Returns the job that failed, if one did. */
static struct job *walk(struct spv_builder *b, const struct visitor *visitors, size_t count)
{
    struct spv_opcodes opcodes = {0};
    for (size_t i = 0; i < count; i++)
        for (const uint16_t *opcode = visitors[i].job->patch->pass->opcodes; *opcode; opcode++)
            opcodes.has[spv_opcode_slot(*opcode)] = true;
    struct walk walk = {b, visitors, visitors + count, NULL};
    spv_visit(b, &opcodes, visit, &walk);
    return walk.culprit;
}

static bool has_visits(const struct pipeline *p, const struct job *job)
{
    const struct pass *pass = job->patch->pass;
    return pass && pass->visit && has_work(pass, p->module) && is_wanted(p, job);
}

static void run_visitors_among(struct pipeline *p, struct job *first, const struct job *end)
{
    while (first < end && !has_visits(p, first))
        first++;
    struct spv_builder b;
    if (first == end || !start_stage(p, &b))
        return;
    struct visitor *visitors = spv_alloc(&b, p->count, sizeof(*visitors));
    size_t count = 0;
    for (struct job *job = first; visitors && job < end; job++)
        if (job == first || has_visits(p, job))
            visitors[count++] = (struct visitor){job, spv_alloc(&b, 1, job->patch->pass->state_size)};
    struct job *culprit = spv_failed(&b) ? NULL : walk(&b, visitors, count);
    if (!finish_stage(p, &b, count > 1 ? culprit : first))
        p->visits_apart = p->must_restart = true;
    spv_builder_free(&b);
}

static void run_visitors(struct pipeline *p)
{
    size_t step = p->visits_apart ? 1 : p->count;
    for (size_t i = 0; i < p->count; i += step)
        run_visitors_among(p, p->jobs + i, p->jobs + i + step);
}

/* One walk with the rules. */
struct sweep {
    bool only_outlines;
    /* If not NULL, the rules get only these ranges, which this job's pass has just sweep. */
    const struct job *author;
    const struct spv_range *ranges;
    size_t count;
};

static bool has_rules_to_run(const struct pipeline *p, const struct job *job, struct sweep sweep)
{
    return job->patch->rules && job != sweep.author && is_wanted(p, job);
}

static bool may_match(const struct pipeline *p, struct sweep sweep)
{
    for (const struct job *job = p->jobs; job < p->jobs + p->count; job++)
        if (job->patch->rules && rules_may_match(job->patch->rules, p->module) &&
            has_rules_to_run(p, job, sweep))
            return true;
    return false;
}

static void run_rules(struct pipeline *p, struct sweep sweep)
{
    struct spv_builder b;
    if (!may_match(p, sweep) || !start_stage(p, &b))
        return;
    struct rule_use *uses = spv_alloc(&b, p->count, sizeof(*uses));
    size_t count = 0;
    for (size_t i = 0; uses && i < p->count; i++)
        if (has_rules_to_run(p, &p->jobs[i], sweep))
            uses[count++].set = p->jobs[i].patch->rules;
    if (sweep.only_outlines)
        rules_outline(&b, uses, count);
    else if (sweep.author)
        rules_apply_within(&b, uses, count, sweep.ranges, sweep.count);
    else
        rules_apply(&b, uses, count);

    struct job *culprit = NULL;
    for (struct job *job = p->jobs; uses && job < p->jobs + p->count; job++) {
        if (!has_rules_to_run(p, job, sweep))
            continue;
        job->changed |= uses->changes > 0;
        if (uses->skipped[0])
            snprintf(job->problem, sizeof(job->problem), "%s", uses->skipped);
        culprit = uses++->failed ? job : culprit;
    }
    if (!finish_stage(p, &b, culprit))
        fail_all(p, b.error);
    spv_builder_free(&b);
}

static void run_whole_module_pass(struct pipeline *p, struct job *job)
{
    struct spv_builder b;
    if (!start_stage(p, &b))
        return;
    job->patch->pass->run(&b);
    if (b.suspects.length)
        snprintf(job->suspects, sizeof(job->suspects), "%s", b.suspects.data);
    if (!spv_changed(&b)) {
        finish_stage(p, &b, job);
        spv_builder_free(&b);
        return;
    }

    uint32_t types_before = spv_declared_features(p->module);
    job->changed = true;
    finish_stage(p, &b, job);
    /* No rule may bring back a type that the pass was there to remove. */
    p->features &= ~types_before | spv_declared_features(p->module);
    struct sweep sweep = {.author = job};
    sweep.ranges = p->must_restart ? NULL : spv_written_ranges(&b, &sweep.count);
    if (sweep.ranges)
        run_rules(p, sweep);
    else if (!p->must_restart)
        fail_job(p, job, b.error);
    spv_builder_free(&b);
}

static void run_whole_module_passes(struct pipeline *p)
{
    for (struct job *job = p->jobs; job < p->jobs + p->count; job++) {
        const struct pass *pass = job->patch->pass;
        if (pass && pass->run && has_work(pass, p->module) && is_wanted(p, job))
            run_whole_module_pass(p, job);
    }
}

static uint32_t *run_round(const struct spv_module *module, uint32_t features, struct job *jobs, size_t count,
                           size_t *size)
{
    struct pipeline p; /* `latest` is large, and is not read before it is opened */
    p.code = NULL;
    p.size = 0;
    p.already_done = marker_patches(module);
    p.jobs = jobs;
    p.count = count;
    p.visits_apart = false;
    do {
        free(p.code);
        p.code = NULL;
        p.module = module;
        p.features = features;
        p.must_restart = false;
        for (size_t i = 0; i < count; i++)
            jobs[i].changed = jobs[i].changed && words_contain(p.already_done, jobs[i].patch->name);

        run_visitors(&p);
        /* A shader's compiler inlines every call anyway. */
        if (module->is_kernel)
            run_rules(&p, (struct sweep){.only_outlines = true});
        run_rules(&p, (struct sweep){0});
        run_whole_module_passes(&p);
    } while (p.must_restart);
    *size = p.size;
    return p.code;
}

static bool has_failed_job(const struct job *jobs, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (jobs[i].failed)
            return true;
    return false;
}

/* The others may have removed what a patch failed on. If it did not try again now, a second rewrite would
 * change the module. */
uint32_t *pipeline_run(const struct spv_module *module, uint32_t features, struct job *jobs, size_t count,
                       size_t *size)
{
    uint32_t *code = run_round(module, features, jobs, count, size);
    for (size_t round = 1; code && round < count && has_failed_job(jobs, count); round++) {
        struct spv_module mended;
        if (spv_module_open(&mended, code, *size))
            break;
        for (size_t i = 0; i < count; i++)
            if (jobs[i].failed)
                jobs[i] = (struct job){.patch = jobs[i].patch};
        size_t later_size;
        uint32_t *later = run_round(&mended, features, jobs, count, &later_size);
        if (!later)
            break;
        free(code);
        code = later;
        *size = later_size;
    }
    return code;
}
