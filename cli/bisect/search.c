#include "cli/bisect/search.h"

#include "cli/common/cli.h"

#include <string.h>

static bool passes_with_first(const struct search *search, const bool *needed, const size_t *open,
                              size_t count)
{
    bool *chosen = memcpy(allocate(search->count, sizeof(bool)), needed, search->count * sizeof(bool));
    for (size_t i = 0; i < count; i++)
        chosen[open[i]] = true;
    return search->passes(search->context, chosen);
}

void shrink(const struct search *search, bool *chosen)
{
    size_t *open = allocate(search->count, sizeof(*open)), open_count = 0;
    for (size_t i = 0; i < search->count; i++) {
        if (chosen[i])
            open[open_count++] = i;
        chosen[i] = false;
    }
    /* The last item of the shortest run that passes is needed. Then the same goes for the items before it. */
    while (open_count) {
        size_t fails = 0, passes = open_count;
        while (passes - fails > 1) {
            size_t middle = (fails + passes) / 2;
            *(passes_with_first(search, chosen, open, middle) ? &passes : &fails) = middle;
        }
        chosen[open[passes - 1]] = true;
        open_count = passes - 1;
        if (open_count && passes_with_first(search, chosen, open, 0))
            return;
    }
}
