#include "engine/mend/source_route.h"

#include "engine/mend/front.h"
#include "engine/rules/print.h"
#include "engine/source/edits.h"
#include "engine/source/macros.h"

#include <stdio.h>

bool patch_takes_source(const struct patch *patch)
{
    return patch->prelude || patch_edits_tokens(patch) ||
           (patch->rules && rules_concern_builtins(patch->rules));
}

static void respell_line(struct edits *edits, const struct prelude *prelude, const struct token *at,
                         const struct token *end)
{
    struct macro macro = {.body = at};
    if (at->in_directive && (end - at < 3 || !token_is(at + 1, "define")))
        return;
    if (at->in_directive)
        macro = macro_parse(at + 2, end);
    for (const struct token *token = macro.body; token < end; token++) {
        bool is_pasted =
            (token > at && token_is(token - 1, "##")) || (token + 1 < end && token_is(token + 1, "##"));
        list_for_each (respelling, prelude->respellings)
            if (token_is(token, respelling->word) && !is_pasted && macro_parameter(&macro, token) < 0)
                edit_replace(edits, token, respelling->text);
    }
}

static void respell(struct edits *edits, const struct prelude *prelude)
{
    list_for_each (file, edits->survey->files) {
        const struct token *at = (*file)->tokens.items, *end = at ? at + (*file)->tokens.count : NULL;
        for (const struct token *next; at < end; at = next)
            respell_line(edits, prelude, at, next = tokens_next_line(at, end));
    }
    list_for_each (token, edits->survey->code)
        list_for_each (respelling, prelude->respellings)
            if (token_is(token, respelling->word) && !edit_can_reach(edits, token))
                edits->problem = "a word that it must respell is made or taken by '#' or '##'";
}

static void run_edits(struct edits *edits, struct job *job)
{
    const struct patch *patch = job->patch;
    size_t count_before = edits->list.count;
    edits->needs_prelude = false;
    edits->problem = edits->survey->is_cut ? edits->survey->blind_spot : NULL;
    text_truncate(&edits->suspects, 0);
    if (patch->pass && patch->pass->edit)
        patch->pass->edit(edits);
    if (patch->prelude && patch->prelude->respellings.count)
        respell(edits, patch->prelude);
    job->changed = edits->needs_prelude || edits->list.count > count_before;
    snprintf(job->problem, sizeof(job->problem), "%s", edits->problem ? edits->problem : "");
    snprintf(job->suspects, sizeof(job->suspects), "%s", text_string(&edits->suspects));
    edits->survey->arena.failed |= edits->suspects.failed;
}

static char *fail_all(struct job *jobs, size_t count, const char *problem)
{
    for (struct job *job = jobs; job < jobs + count; job++) {
        *job = (struct job){.patch = job->patch, .failed = true};
        snprintf(job->problem, sizeof(job->problem), "%s", problem);
    }
    return NULL;
}

char *source_route_run(struct survey *survey, uint32_t features, struct job *jobs, size_t count, size_t *size)
{
    if (survey->arena.failed || survey->files.count <= FILE_OF_PROGRAM)
        return fail_all(jobs, count, survey->arena.failed ? "out of memory" : survey->blind_spot);
    if (!count)
        return NULL;
    struct edits edits = {.survey = survey};
    for (struct job *job = jobs; job < jobs + count; job++) {
        *job = (struct job){.patch = job->patch};
        if (patch_edits_tokens(job->patch))
            run_edits(&edits, job);
    }

    struct text mended = {0};
    struct front front = {.survey = survey,
                          .features = features,
                          .jobs = jobs,
                          .job_count = count,
                          .passes_code = text_string(&edits.code)};
    mended.failed = !outline_make(&front.outline, survey) || edits.code.failed;
    front_write(&front, &mended);
    if (mended.length)
        edits_write(&edits, &mended);
    list_free(front.outline);
    list_free(edits.list);
    text_free(&edits.suspects);
    text_free(&edits.code);
    if (mended.failed) {
        text_free(&mended);
        return fail_all(jobs, count, "out of memory");
    }
    *size = mended.length;
    return mended.data;
}

bool source_is_mended(struct span source)
{
    size_t length = strlen(MENDED_SOURCE_MARK);
    return source.length >= length && memcmp(source.start, MENDED_SOURCE_MARK, length) == 0;
}

void survey_add_kernels(struct survey *survey, struct text *kernels)
{
    struct outline outline;
    struct names listed = {0};
    kernels->failed |= !outline_make(&outline, survey);
    list_for_each (declaration, outline) {
        if (!declaration->is_kernel || names_find(&listed, declaration->name->text))
            continue;
        kernels->failed |= !names_add(&listed, &survey->arena, declaration->name->text);
        text_printf(kernels, kernels->length ? " %.*s" : "%.*s", SPAN_ARGS(declaration->name->text));
    }
    list_free(outline);
}

bool source_may_need(struct span source, const struct patch *patch)
{
    AUTO_SURVEY struct survey survey;
    struct job job = {.patch = patch};
    const struct source_input input = {.text = source};
    survey_make(&survey, &input);
    free(source_route_run(&survey, SPV_ALL_FEATURES, &job, 1, &(size_t){0}));
    return job.changed;
}
