#include "engine/mend/ptx.h"

#include <stdio.h>
#include <string.h>

/* "// spvmend: 120 instructions; changed by: a b; also seen by: c" */
#define MARKER "// spvmend: "
#define CHANGED_BY " instructions; changed by: "
#define SEEN_BY "; also seen by: "

struct marker {
    struct span line; /* with its line end; where there is none, an empty span at its place */
    struct span changed, seen;
};

static struct marker find_marker(const struct ptx_module *module)
{
    const char *text = module->text.start, *next_token = text + module->after_version;
    /* It is the whole of the line before that token, and no part of another comment. */
    const char *end = next_token - 1,
               *line_before = *end == '\n' ? memrchr(text, '\n', (size_t)(end - text)) : NULL;
    struct span line =
        line_before ? (struct span){line_before + 1, (size_t)(end - line_before)} : span_of("");
    if (!span_take_prefix(&(struct span){line.start, line.length}, MARKER) ||
        memmem(line.start, line.length, "*/", 2))
        return (struct marker){{next_token, 0}, span_of(""), span_of("")};

    struct marker marker = {line, span_of(""), span_of("")};
    char opening[64];
    snprintf(opening, sizeof(opening), MARKER "%zu" CHANGED_BY, module->instructions.count);
    struct span rest = marker.line;
    const char *middle =
        span_take_prefix(&rest, opening) ? memmem(rest.start, rest.length, SEEN_BY, strlen(SEEN_BY)) : NULL;
    if (middle) {
        const char *seen = middle + strlen(SEEN_BY);
        marker.changed = (struct span){rest.start, (size_t)(middle - rest.start)};
        marker.seen = span_trim((struct span){seen, (size_t)(end - seen)});
    }
    return marker;
}

static void fail_job(struct job *job, const char *problem)
{
    job->changed = false;
    job->failed = true;
    snprintf(job->problem, sizeof(job->problem), "%s", problem);
}

static void fail_jobs(struct job *jobs, size_t count, const char *problem)
{
    for (size_t i = 0; i < count; i++)
        if (jobs[i].patch->ptx)
            fail_job(&jobs[i], problem);
}

struct draft {
    struct text text;
    struct ptx_module module;
};

static void draft_free(struct draft *draft)
{
    text_free(&draft->text);
    ptx_module_close(&draft->module);
}

/* `module` may be the draft's. */
static void run_job(struct job *job, const struct ptx_module *module, struct draft *draft)
{
    struct draft next = {0};
    job->changed = ptx_rules_apply(job->patch->ptx, module, &next.text);
    if (next.text.failed)
        fail_job(job, "memory ran out");
    const char *problem =
        job->changed ? ptx_module_open(&next.module, (struct span){next.text.data, next.text.length}) : NULL;
    if (problem) {
        fail_job(job, "");
        snprintf(job->problem, sizeof(job->problem), "its output cannot be read: %s", problem);
    }
    draft_free(job->changed ? draft : &next);
    if (job->changed)
        *draft = next;
}

static void add_marked(struct text *marked, const struct ptx_module *module, const char *changed,
                       const char *seen)
{
    struct span old = find_marker(module).line;
    const char *text = module->text.start, *rest = old.start + old.length;
    text_add_bytes(marked, text, (size_t)(old.start - text));
    text_printf(marked, "%s" MARKER "%zu" CHANGED_BY "%s" SEEN_BY "%s\n", old.start[-1] == '\n' ? "" : "\n",
                module->instructions.count, changed, seen);
    text_add_bytes(marked, rest, (size_t)(text + module->text.length - rest));
}

static char *mend_module(const struct ptx_module *module, struct span code, struct job *jobs, size_t count,
                         size_t *size, struct text *earlier)
{
    struct marker marker = find_marker(module);
    if (earlier)
        text_add_bytes(earlier, marker.changed.start, marker.changed.length);
    AUTO_TEXT struct text changed = {0}, seen = {0};
    text_add_bytes(&changed, marker.changed.start, marker.changed.length);
    text_add_bytes(&seen, marker.seen.start, marker.seen.length);

    struct draft draft = {0};
    for (struct job *job = jobs; job < jobs + count; job++) {
        const char *name = job->patch->name;
        if (!job->patch->ptx || words_contain(changed.data, name) || words_contain(seen.data, name))
            continue;
        run_job(job, draft.text.length ? &draft.module : module, &draft);
        if (!job->failed)
            words_add_once(job->changed ? &changed : &seen, name);
    }

    struct text marked = {0};
    if (draft.text.length) {
        add_marked(&marked, &draft.module, text_string(&changed), text_string(&seen));
        text_add_bytes(&marked, code.start + module->text.length, code.length - module->text.length);
    }
    draft_free(&draft);
    if (marked.failed || changed.failed || seen.failed) {
        fail_jobs(jobs, count, "memory ran out");
        text_free(&marked);
    }
    *size = marked.length;
    return marked.data;
}

char *ptx_mend(struct span code, struct job *jobs, size_t count, size_t *size, struct text *earlier)
{
    struct ptx_module module;
    const char *problem = ptx_module_open(&module, code);
    if (problem)
        fail_jobs(jobs, count, problem);
    char *mended = problem ? NULL : mend_module(&module, code, jobs, count, size, earlier);
    ptx_module_close(&module);
    return mended;
}
