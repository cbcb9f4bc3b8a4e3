/* Finds a small subset that passes a costly test, in few tries. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct search {
    size_t count; /* of items, the most wanted first */
    bool (*passes)(void *context, const bool *chosen);
    void *context;
};

/* `chosen` holds items that pass together, and no item at all is known to fail. Afterwards it holds a subset
 * that passes and needs each of its items, at a cost of about log2(count) tries for each. */
void shrink(const struct search *search, bool *chosen);
