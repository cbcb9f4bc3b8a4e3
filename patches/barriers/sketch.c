#include "patches/barriers/sketch.h"

static uint32_t bucket_of(struct span name)
{
    return hash_bytes(0, name.start, name.length) % SKETCH_BUCKETS;
}

const struct binding *scopes_find(const struct scopes *scopes, struct span name)
{
    for (uint32_t at = scopes->latest[bucket_of(name)]; at; at = scopes->bindings.items[at - 1].earlier)
        if (span_equal(scopes->bindings.items[at - 1].name, name))
            return &scopes->bindings.items[at - 1];
    return NULL;
}

void scopes_bind(struct sketch *s, struct scopes *scopes, struct span name, spv_id id)
{
    uint32_t *latest = &scopes->latest[bucket_of(name)];
    if (list_push(scopes->bindings, (struct binding){name, id, *latest}))
        *latest = (uint32_t)scopes->bindings.count;
    else
        *s->skeleton->failed = true;
}

void scopes_keep(struct scopes *scopes, size_t count)
{
    while (scopes->bindings.count > count) {
        const struct binding *last = &scopes->bindings.items[--scopes->bindings.count];
        scopes->latest[bucket_of(last->name)] = last->earlier;
    }
}

void sketch_words(struct sketch *s, uint32_t opcode, const uint32_t *words, uint32_t count)
{
    *s->skeleton->failed |= !list_push(s->skeleton->words, (count + 1) << SpvWordCountShift | opcode);
    for (uint32_t i = 0; i < count; i++)
        *s->skeleton->failed |= !list_push(s->skeleton->words, words[i]);
}

void sketch_jump(struct sketch *s, spv_id target, spv_id next)
{
    sketch_emit(s, SpvOpBranch, target);
    sketch_emit(s, SpvOpLabel, s->block = next);
}

void sketch_branch(struct sketch *s, spv_id condition, spv_id yes, spv_id no, spv_id next)
{
    sketch_emit(s, SpvOpBranchConditional, condition, yes, no);
    sketch_emit(s, SpvOpLabel, s->block = next);
}
